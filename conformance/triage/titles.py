"""A finding's title: what goes wrong, and what that needs."""

import re

import numpy as np

from conformance.backends.variant import variant
from conformance.records.finding import Shows
from conformance.runner.attempt import Ending
from conformance.runner.executor import Job
from conformance.runner.lane import Lane
from conformance.spec.differences import Kind
from conformance.spec.judge import Oracle
from conformance.spec.verdict import Status
from conformance.triage.fault import Fault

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
        first_sentence = re.split(r"(?<=\.)\s", fault.rule.reason)[0]
        return first_sentence.rstrip(".")
    if fault.row.status == Status.DIVERGENT:
        return f"Divergent: {fault.row.detail}"
    what = _WHAT[fault.row.kind or fault.row.status]
    if fault.earlier:
        return f"{what} from state kept between calls; needs {trigger_in_words(fault)}"
    if fault.shows != Shows.ALONE:
        return f"{what}, only {fault.shows}"
    if not fault.triggers:
        return f"{what}; not fully shrunk"
    what = _overread(fault, lane) or _integer_arithmetic(fault) or what
    if needs := str(fault.triggers[0]):
        return f"{what}; needs {needs}"
    return f"{what}, even on the plainest op"


def _overread(fault: Fault, lane: Lane) -> str:
    """The crash is the guard's doing if the call survives a guard that can be read."""
    if fault.row.signal != "SIGSEGV" or lane.backend.built_in:
        return ""
    backend = variant(lane.backend, "overreading", may_overread=True)
    ((_, attempt),) = lane.executor.execute(backend, [Job([fault.case], isolated=True)])
    return "" if attempt.ending == Ending.DIED else "Read past the end of the input"


def _integer_arithmetic(fault: Fault) -> str:
    """Words for a wrong sum or mean of integers, if its very value tells the cause."""
    layer, row = fault.case.layer, fault.row
    operand = layer.operands[0]
    is_sum = operand.dtype.family == "integer" and operand.reducer.name == "add"
    if not is_sum or row.kind != Kind.VALUE or row.index is None or row.operand or row.at_shape:
        return ""
    actual, total, divisor = int(row.actual), int(row.expected), 1
    if layer.mean:
        values = layer.before.apply(fault.case.inputs()[0])
        summing, _ = layer.core.summing_layers
        totals = Oracle(summing, [values.astype(summing.operands[0].dtype.numpy)]).reference[0]
        total = int(totals[tuple(row.index)])
        divisors = layer.mean.divisors(layer.window).reshape(layer.result_shape)
        divisor = max(1, int(divisors[tuple(row.index)]))
    for name in ("int16", "uint16", "int8", "uint8"):
        limits = np.iinfo(name)
        if limits.min <= total <= limits.max or limits.bits < operand.dtype.limits.bits:
            continue
        wrapped = (total - limits.min) % 2**limits.bits + limits.min
        if abs(actual - wrapped / divisor) < 1:
            return f"Sum overflows {limits.bits} bits"
    if layer.mean and total % divisor and abs(actual - total / divisor) < 1:
        return "Wrong rounding"
    return ""
