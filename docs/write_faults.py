"""Writes faults.md from the shipped known issues."""

from collections import Counter
from itertools import groupby
from pathlib import Path

from conformance.backends.catalogue import ROUTES
from conformance.backends.choose import resolve
from conformance.records.fault_class import FaultClass
from conformance.suite.writer import case_fields, to_yaml
from conformance.triage.rule import Rule
from conformance.triage.rule_files import load_rules

PAGE = Path(__file__).with_name("faults.md")
FRAMEWORKS = {
    "iree": "IREE",
    "jax": "JAX and XLA",
    "onnx": "ONNX Runtime",
    "stablehlo": "StableHLO and MHLO",
    "tflite": "TFLite and LiteRT",
    "tvm": "TVM",
}
# The newest release of each distribution, on which each counted example was run.
CURRENT_RELEASES = {
    "ai-edge-litert": "2.5.1",
    "apache-tvm": "0.27.0.post1",
    "iree-base-compiler": "3.14.0",
    "jax": "0.12.2",
    "onnxruntime": "1.32.0",
    "tensorflow": "2.22.1",
}
SERIOUS = (FaultClass.WRONG_ANSWER, FaultClass.CRASH)
INTRODUCTION = """\
# Known faults

Current releases have **{headline}**. The table lists them, and those of older releases. Layers are
given in the [words for conditions](cases.md#conditions). Not every such layer goes wrong:
[`conformance check`](models.md) tells whether yours does.

{serious}
"Any" means every release that was tried. The current ones are {releases}.

## Refusals, leniency and intended behaviour

These are not counted above.

{others}
## How faults are classed

Each fault is a rule in `conformance/backends/*/known_issues.yaml`, from which `nox -s faults`
writes this page. Classes, owners and causes are model-labelled, from the symptoms, the minimal
cases and upstream source. So is the judgement that two faults are distinct. Each workaround has
been run.

| Class | Meaning | In current releases | In older ones only |
|---|---|--:|--:|
{classes}
A fault that shows in several ways has the class of its example. To get its reproducer and bug
report, run that example; add `==latest` to the backend to try the newest release:

```sh
conformance run -k known:tflite-nan-dropped -b tflite --out nan
cat nan/findings/tflite-nan-dropped/repro.py
```
"""
MEANINGS = {
    FaultClass.WRONG_ANSWER: "A valid op runs, and its values, shape or type are wrong",
    FaultClass.CRASH: "A valid op kills or hangs the process",
    FaultClass.REFUSAL: "A valid op ends in an error that the caller can catch",
    FaultClass.LENIENCY: "An invalid op is not refused",
    FaultClass.INTENDED: "The owner chose it, or the specification leaves it to convention",
}


def framework(rule: Rule) -> str:
    return FRAMEWORKS[Path(rule.example.place).parent.name]


def distribution(backend: str) -> str:
    installation = ROUTES[backend].installation
    assert installation
    return installation.distribution


def is_current(rule: Rule) -> bool:
    return any(
        rule.applies(resolve(name), CURRENT_RELEASES[distribution(name)]) for name in rule.backends
    )


def headline(rules: list[Rule]) -> str:
    counts = Counter(rule.fault_class for rule in rules if is_current(rule))
    return f"{counts[FaultClass.WRONG_ANSWER]} wrong answers and {counts[FaultClass.CRASH]} crashes"


def one_line(text: str) -> str:
    return " ".join(text.split())


def table_row(rule: Rule) -> str:
    whens = next(iter(rule.when.values()))
    releases = {distribution(name): versions for name, versions in rule.backends.items()}
    fixes = {distribution(name): rule.fixed_in(name) for name in rule.backends}
    cells = [
        framework(rule),
        f"[{rule.title}](#{rule.id})",
        str(rule.fault_class),
        "; or ".join(f"`{one_line(when.condition.text)}`" for when in whens),
        ", ".join(
            f"{name} `{versions}`" if versions else f"any {name}"
            for name, versions in releases.items()
        ),
        ", ".join(f"{name} {release}" for name, release in fixes.items() if release),
        one_line(rule.workaround),
    ]
    return f"| {' | '.join(cells)} |\n"


def table(rules: list[Rule]) -> str:
    classes = list(FaultClass)
    in_order = sorted(
        rules, key=lambda r: (framework(r), not is_current(r), classes.index(r.fault_class))
    )
    return (
        "| Framework | What goes wrong | Class | Layers | Releases | First without | Workaround |\n"
        + "|---|---|---|---|---|---|---|\n"
        + "".join(map(table_row, in_order))
    )


def class_rows(rules: list[Rule]) -> str:
    counts = Counter((rule.fault_class, is_current(rule)) for rule in rules)
    return "".join(
        f"| {name} | {meaning} | {counts[name, True]} | {counts[name, False]} |\n"
        for name, meaning in MEANINGS.items()
    )


def section(rule: Rule) -> str:
    backends = ", ".join(
        f"`{name} {versions}`" if versions else f"`{name}`"
        for name, versions in rule.backends.items()
    )
    statuses = dict.fromkeys(status for pattern in rule.patterns for status in pattern.status)
    example = case_fields(rule.example, PAGE.parent)
    fields = {key: value for key, value in example.items() if key not in ("name", "tags")}
    upstream = f" [Upstream report]({rule.upstream})." if rule.upstream else ""
    workaround = f"\n\nWorkaround: {one_line(rule.workaround)}" if rule.workaround else ""
    return (
        f"\n### {rule.id}\n\n{one_line(rule.reason)}{upstream}{workaround}"
        + f"\n\nClass: {rule.fault_class}. Owner: {rule.owner}."
        + f" Shows as {' or '.join(f'`{status}`' for status in statuses)} on {backends}.\n\n"
        + f"```yaml\n{to_yaml(fields)}```\n"
    )


def page() -> str:
    rules = load_rules()
    text = INTRODUCTION.format(
        headline=headline(rules),
        serious=table([rule for rule in rules if rule.fault_class in SERIOUS]),
        others=table([rule for rule in rules if rule.fault_class not in SERIOUS]),
        releases=", ".join(map(" ".join, CURRENT_RELEASES.items())),
        classes=class_rows(rules),
    )
    for name, in_file in groupby(rules, framework):
        text += f"\n## {name}\n" + "".join(map(section, in_file))
    return text


if __name__ == "__main__":
    PAGE.write_text(page())
