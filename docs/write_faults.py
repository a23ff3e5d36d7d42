"""Writes faults.md from the shipped known issues."""

from itertools import groupby
from pathlib import Path

from conformance.report.render import markdown
from conformance.suite.writer import case_fields, to_yaml
from conformance.triage.rule import Rule
from conformance.triage.rule_files import load_rules

PAGE = Path(__file__).with_name("faults.md")
TITLES = {
    "iree": "IREE",
    "jax": "JAX and XLA",
    "onnx": "ONNX Runtime",
    "stablehlo": "StableHLO and MHLO",
    "tflite": "TFLite and LiteRT",
    "tvm": "TVM",
}
INTRODUCTION = """\
# Known faults

{count} faults, one for each rule in the files `conformance/backends/*/known_issues.yaml`.
`nox -s faults` writes this page from the rules. A backend with no range has the fault in every
release that was tried. The reasons were written by a model, from the symptoms and the
minimal cases.

For a fault's reproducer and bug report, run its example:

```sh
conformance run -k known:tflite-nan-dropped -b tflite --out nan
cat nan/findings/tflite-nan-dropped/repro.py
```
"""


def section(rule: Rule) -> str:
    backends = ", ".join(
        f"`{name} {versions}`" if versions else f"`{name}`"
        for name, versions in rule.backends.items()
    )
    statuses = dict.fromkeys(status for pattern in rule.patterns for status in pattern.status)
    example = case_fields(rule.example, PAGE.parent)
    fields = {key: value for key, value in example.items() if key not in ("name", "tags")}
    upstream = f" [Upstream report]({rule.upstream})." if rule.upstream else ""
    workaround = f"\n\nWorkaround: {rule.workaround}" if rule.workaround else ""
    return (
        f"\n### {rule.id}\n\n{markdown(rule.reason)}{upstream}{workaround}"
        + f"\n\nShows as {' or '.join(f'`{status}`' for status in statuses)} on {backends}.\n\n"
        + f"```yaml\n{to_yaml(fields)}```\n"
    )


def page() -> str:
    rules = load_rules()
    text = INTRODUCTION.format(count=len(rules))
    for framework, in_file in groupby(rules, lambda rule: Path(rule.example.place).parent.name):
        text += f"\n## {TITLES[framework]}\n" + "".join(map(section, in_file))
    return text


if __name__ == "__main__":
    PAGE.write_text(page())
