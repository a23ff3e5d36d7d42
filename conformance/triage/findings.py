"""Findings: each fault of a run, with the files that a maintainer needs."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from conformance.backends.standalone import standalone_program
from conformance.runner.rows import Row, blamed_case, what_happened
from conformance.spec.features import GEOMETRY
from conformance.suite.case import Case, one_or_all
from conformance.suite.writer import case_fields, file_stem, to_yaml
from conformance.triage.bench import Bench
from conformance.triage.grouping import Failure, Fault, group
from conformance.triage.known import Rule
from conformance.triage.moves import SMALL
from conformance.triage.reproducer import QUIET_EXIT, reproducer
from conformance.triage.symptoms import Symptom, gist_of, symptoms

Finding = dict[str, Any]
_TITLES = {
    "value": "Wrong values",
    "nan": "Wrong NaN handling",
    "zero_sign": "Wrong sign of zero",
    "shape": "Wrong result shape",
    "dtype": "Wrong result type",
    "error": "Error",
    "crash": "Crash",
    "timeout": "Hang",
    "accepted_invalid": "Invalid op accepted",
}


def triage(
    bench: Bench, failing: Iterable[tuple[Case, Row]], audit: Callable[[Rule], bool], seconds: float
) -> tuple[list[Fault], list[Rule]]:
    """One backend's faults; and its stale rules, of those that were used or that `audit` names."""
    new: list[Failure] = []
    covered: dict[Rule, list[tuple[Case, Row]]] = defaultdict(list)
    for reported, row in failing:
        case = blamed_case(reported, row)
        used, left = bench.known.explain(case, row)
        if left:
            new.append(Failure(case, row, left[0]))
        for rule in used:
            covered[rule].append((case, row))
    faults, stale = group(bench, new, seconds), []
    for rule in bench.known.rules:
        if rule not in covered and not audit(rule):
            continue
        case, row = rule.example, bench.row(rule.example, fresh=True)
        if row["status"] in ("pass", "divergent"):
            stale.append(rule)
        if rule in covered:
            if not any(map(rule.expects, symptoms(row))):
                case, row = min(covered[rule], key=lambda pair: math.prod(pair[0].op.shape))
            faults.append(Fault(case, row, [own.name for own, _ in covered[rule]], rule=rule))
    return faults, stale


def _title(fault: Fault) -> str:
    if fault.rule:
        return re.split(r"(?<=\.)\s", fault.rule.reason)[0].rstrip(".")
    title = _TITLES[fault.row.get("kind") or fault.row["status"]]
    if fault.shows != "alone":
        return f"{title}, only {fault.shows}"
    if not fault.trigger:
        return f"{title}; not fully shrunk"
    needs = str(fault.trigger)
    return f"{title}; needs {needs}" if needs else f"{title}, even on the plainest op"


def _proposed_rule(finding: Finding, fault: Fault, example: dict[str, Any]) -> str:
    def pattern(symptom: Symptom) -> dict[str, str]:
        fields = symptom._replace(expected="", actual="", message="")._asdict()
        del fields["operand"]
        if symptom.status == "error":
            fields["message"] = max(gist_of(symptom.message).split("#"), key=len).strip()
        return {key: value for key, value in fields.items() if value}

    # A rule that is too narrow lets a known fault show again. One too wide hides a new one.
    shapes = sorted(fault.shared & GEOMETRY.keys())
    when = [
        ", ".join([way.condition.text, *(name for name in shapes if name not in way.causes)])
        for way in fault.ways
    ] or [", ".join(sorted(fault.case.features))]
    patterns = {str(own): own for own in map(pattern, fault.symptoms)}
    release = re.fullmatch(r"\d+(\.\d+)*(\.post\d+)?", finding["version"])
    rule = {
        "id": finding["id"],
        "backend": finding["backend"].partition(",")[0],
        **({"versions": f"=={finding['version']}"} if release else {}),
        "when": one_or_all(when),
        "symptom": list(patterns.values()),
        "reason": "",
        "example": {key: value for key, value in example.items() if key != "name"},
    }
    advice = "# Write a reason and check `when`, then pass this file with --known-issues.\n"
    return advice + to_yaml({"issues": [rule]})


def _script_shows(bench: Bench, script: str, row: Row) -> bool:
    """Whether the script fails, and in the way that the case does."""
    outcome = bench.executor.run_script(bench.lane.backend, script)
    if row["status"] in ("crash", "timeout") and row["detail"] != QUIET_EXIT:
        # On its own, a script has no memory limit to run into.
        return outcome.status in ("crash", "timeout") and "memory limit" not in outcome.detail
    if row["status"] == "error":
        return gist_of(outcome.detail) == gist_of(row["detail"])
    return outcome.detail.startswith("AssertionError")


def hand_over(root: Path, bench: Bench, fault: Fault, timeout: float) -> Finding:
    """Write the fault's files below `root`, and return its entry for findings.json."""
    backend, row, rule = bench.lane.backend, fault.row, fault.rule
    what = rule.id if rule else f"{row.get('kind') or row['status']}-{fault.case.id[:8]}"
    name = file_stem(what if what.startswith(f"{backend.label}-") else f"{backend.label}-{what}")
    folder = root / "findings" / name
    folder.mkdir(parents=True, exist_ok=True)

    def save(file: str, content: str | bytes) -> str:
        (folder / file).write_bytes(content.encode() if isinstance(content, str) else content)
        return f"findings/{name}/{file}"

    case = replace(fault.case, name=name, tags=())
    if math.prod(case.op.shape) <= SMALL and not case.invalid:
        case = replace(case, data=tuple(case.inputs()), seed=0)
    fields = case_fields(case, folder)
    program, script = backend.generate(case.op), reproducer(backend, case, row, timeout)
    offered = fault.shows != "in company" and any(
        _script_shows(bench, script, row) for _ in range(1 if fault.shows == "alone" else 8)
    )
    finding = {
        "id": name,
        **{key: row[key] for key in ("backend", "target", "version", "status")},
        "kind": row.get("kind"),
        "title": _title(fault),
        "happened": what_happened(row),
        "known_issue": rule.id if rule else None,
        "reason": rule.reason if rule else None,
        "upstream": rule.upstream if rule else None,
        "trigger": str(fault.trigger or "")
        if not rule
        else "; or ".join(c.text for c in rule.when[backend.family]),
        "shows": fault.shows,
        "cases": fault.cases,
        "minimal": save("minimal.yaml", to_yaml({"cases": [fields]})),
        "repro": save("repro.py", script) if offered else None,
        "program": save(f"program{program.suffix}", standalone_program(program.source)),
        "report": f"findings/{name}/report.md",
        "rule": None,
        "results": [row],
    }
    if not rule:
        finding["rule"] = f"findings/{name}/known_issue.yaml"
        if not (root / finding["rule"]).exists():  # before a resume, the user may have filled it in
            save("known_issue.yaml", _proposed_rule(finding, fault, fields))
    return finding
