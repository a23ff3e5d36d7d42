"""A finding's title: what goes wrong, and what that needs."""

from conformance.records.finding import Shows
from conformance.runner.lane import Lane
from conformance.spec.differences import Kind
from conformance.spec.verdict import Status
from conformance.suite.op_fields import full_fields
from conformance.triage.fault import Fault
from conformance.triage.likely_cause import likely_cause

_WHAT: dict[Kind | Status, str] = {
    Kind.VALUE: "Wrong values",
    Kind.NAN: "Wrong NaN handling",
    Kind.ZERO_SIGN: "Wrong sign of zero",
    Kind.INFINITY: "A finite limit for an infinity",
    Kind.INIT: "Init left out",
    Kind.SHAPE: "Wrong result shape",
    Kind.DTYPE: "Wrong result type",
    Status.ERROR: "Error",
    Status.CRASH: "Crash",
    Status.TIMEOUT: "Hang",
    Status.ACCEPTED_INVALID: "Invalid op accepted",
}


def trigger_in_words(fault: Fault) -> str:
    if not fault.earlier:
        return "; or ".join(filter(None, map(str, fault.triggers)))
    first, *others = fault.earlier
    needs = str(fault.earlier_trigger or "")
    if others:
        calls = f"{len(fault.earlier)} earlier calls"
        return f"{calls}, the first with {needs}" if needs else calls
    if fault.earlier_trigger:
        return f"an earlier call with {needs}" if needs else "an earlier call"
    before, after = full_fields(first.op), full_fields(fault.case.op)
    keys = [key for key in {**before, **after} if before.get(key) != after.get(key)]
    if not keys:
        return "an earlier call of the same op"
    return f"an earlier call that differs only in {', '.join(keys)}"


def title(fault: Fault, lane: Lane) -> str:
    if fault.rule:
        return fault.rule.title
    if fault.row.status == Status.DIVERGENT:
        return f"Divergent: {fault.row.detail}"
    what = _WHAT[fault.row.kind or fault.row.status]
    if fault.earlier:
        return f"{what} from state kept between calls; needs {trigger_in_words(fault)}"
    if fault.shows != Shows.ALONE:
        return f"{what}, only {fault.shows}"
    if not fault.triggers:
        return f"{what}; not fully shrunk"
    what = likely_cause(fault, lane) or what
    if needs := str(fault.triggers[0]):
        return f"{what}; needs {needs}"
    return f"{what}, even on the plainest op"
