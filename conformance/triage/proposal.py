"""The rule that is proposed for a new fault."""

import re
from collections.abc import Mapping

from conformance.spec.verdict import Status
from conformance.spec.window_features import GEOMETRY
from conformance.suite.op_fields import one_or_all
from conformance.suite.writer import to_yaml
from conformance.triage.grouping import Fault
from conformance.triage.symptoms import Symptom, gist_of

_ADVICE = "# Write a reason and check `when`, then pass this file with --known-issues.\n"
_RELEASE = re.compile(r"\d+(\.\d+)*(\.post\d+)?")


def proposed_rule(rule_id: str, family: str, fault: Fault, example: Mapping[str, object]) -> str:
    row = fault.row
    rule: dict[str, object] = {"id": rule_id, "backend": family}
    if _RELEASE.fullmatch(row.version):
        rule["versions"] = f"=={row.version}"
    patterns = {str(pattern): pattern for pattern in map(_pattern, fault.symptoms)}
    rule["when"] = one_or_all(_conditions(fault))
    rule["symptom"] = list(patterns.values())
    rule["reason"] = ""
    rule["example"] = {key: value for key, value in example.items() if key != "name"}
    return _ADVICE + to_yaml({"issues": [rule]})


def _conditions(fault: Fault) -> list[str]:
    """A rule that is too narrow lets a known fault show again. One too wide hides a new one."""
    if not fault.ways:
        return [", ".join(sorted(fault.case.features))]
    geometry = sorted(fault.shared & GEOMETRY.keys())
    return [
        ", ".join([way.condition.text, *(name for name in geometry if name not in way.causes)])
        for way in fault.ways
    ]


def _pattern(symptom: Symptom) -> dict[str, str]:
    fields = {
        "status": symptom.status,
        "kind": symptom.broad_kind,
        "stage": symptom.stage,
        "signal": symptom.signal,
    }
    if symptom.status == Status.ERROR:
        fields["message"] = max(gist_of(symptom.message).split("#"), key=len).strip()
    return {key: str(value) for key, value in fields.items() if value}
