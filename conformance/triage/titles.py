"""A finding's title: what goes wrong, and what that needs."""

from conformance.records.finding import Shows
from conformance.runner.lane import Lane
from conformance.spec.differences import Kind
from conformance.spec.verdict import Status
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
    calls = "an earlier call" if len(fault.earlier) == 1 else f"{len(fault.earlier)} earlier calls"
    if needs := str(fault.earlier_trigger or ""):
        return f"{calls} {'with' if len(fault.earlier) == 1 else 'of which the first has'} {needs}"
    return calls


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
