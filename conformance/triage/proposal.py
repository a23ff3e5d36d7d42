"""The rule that is proposed for a new fault, and the check that a rule is not too wide."""

import re
from collections import Counter
from collections.abc import Mapping

from conformance.spec.differences import Kind
from conformance.spec.features import COUNTED, VOCABULARY
from conformance.spec.verdict import Status
from conformance.suite.case import Case
from conformance.suite.op_fields import one_or_all
from conformance.suite.writer import to_yaml
from conformance.triage.fault import Fault
from conformance.triage.rule import Rule
from conformance.triage.sample import Sample
from conformance.triage.symptoms import Symptom, gist_of, symptoms
from conformance.triage.trigger import Trigger

_ADVICE = "# Write a reason and check `when`, then pass this file with --known-issues.\n"
_RELEASE = re.compile(r"\d+(\.\d+)*(\.post\d+)?")
_LEAST_GAIN = 0.15  # the share of passing cases that a further clause must leave out
_ENOUGH_TO_WARN = 10  # passing cases


def proposed_rule(
    rule_id: str, family: str, fault: Fault, example: Mapping[str, object], sample: Sample
) -> str:
    row = fault.row
    rule: dict[str, object] = {"id": rule_id, "backend": family}
    if _RELEASE.fullmatch(row.version):
        rule["versions"] = f"=={row.version}"
    rule["when"] = one_or_all(_conditions(fault, sample))
    rule["symptom"] = _patterns(fault)
    rule["reason"] = ""
    rule["example"] = {key: value for key, value in example.items() if key != "name"}
    return _ADVICE + to_yaml({"issues": [rule]})


def _conditions(fault: Fault, sample: Sample) -> list[str]:
    """A rule that is too narrow lets a known fault show again. One too wide hides a new one."""
    cases = [fault.case, *(failure.case for failure in fault.failures)]
    if not fault.triggers:  # nothing was tried, so nothing may be left open
        in_all = frozenset.intersection(*(case.features for case in cases)) & VOCABULARY
        return [", ".join(sorted(in_all)) or "rank >= 0"]
    conditions = []
    for trigger in fault.triggers:
        conditions.append(_narrowed(trigger, list(filter(trigger.holds, cases)), sample))
        cases = [case for case in cases if not trigger.holds(case)]
    return conditions


def _narrowed(trigger: Trigger, cases: list[Case], sample: Sample) -> str:
    """The trigger, with each clause that all the cases meet and many passing ones do not."""
    members = [case.features for case in cases]
    in_all = frozenset.intersection(*members) & VOCABULARY
    in_none = COUNTED.difference(*members)
    passing = [case.features for case in sample.passing if _holds(trigger, case)]
    clauses = [need.clause for need in trigger.needs]
    while len(passing) > len(members) * sample.share / 4:
        counts = Counter(name for features in passing for name in features)
        gains = {name: len(passing) - counts[name] for name in sorted(in_all)}
        gains |= {name: counts[name] for name in sorted(in_none)}
        best = max(gains, key=gains.__getitem__)
        if gains[best] < _LEAST_GAIN * len(passing):
            break
        clauses.append(best if best in in_all else f"not {best}")
        passing = [features for features in passing if (best in features) == (best in in_all)]
    return ", ".join(clauses) or "not invalid"


def _holds(trigger: Trigger, case: Case) -> bool:
    """The op alone rules most cases out, and their data need not be made."""
    return trigger.condition.may_hold_for_op(case.op) and trigger.holds(case)


def _patterns(fault: Fault) -> list[dict[str, str]]:
    rows = [fault.row, *(failure.row for failure in fault.failures)]
    patterns = [_pattern(symptom) for row in rows for symptom in symptoms(row)]
    return list({str(pattern): pattern for pattern in patterns}.values())


def _pattern(symptom: Symptom) -> dict[str, str]:
    fields = {
        "status": symptom.status,
        "kind": symptom.kind,
        "stage": symptom.stage,
        "signal": symptom.signal,
    }
    if symptom.kind == Kind.NAN:  # to drop a NaN is one thing, and to make one up another
        fields["expected" if symptom.expected == "nan" else "actual"] = "nan"
    if symptom.status == Status.ERROR:
        fields["message"] = max(gist_of(symptom.message).split("#"), key=len).strip()
    return {key: str(value) for key, value in fields.items() if value}


def too_wide(rule: Rule, family: str, sample: Sample) -> str:
    """A warning, if the rule holds mostly for cases that pass."""
    passing, failing = (
        sum(rule.holds(family, case) for case in cases)
        for cases in (sample.passing, sample.failing)
    )
    if passing < _ENOUGH_TO_WARN or passing <= failing:
        return ""
    return (
        f"the known issue {rule.id!r} may hide other faults: on {family}, "
        f"{passing / (passing + failing):.0%} of the cases that meet its `when` pass"
    )
