"""Plainer words than "wrong values" or "crash", where a fault leaves a mark of its own."""

import numpy as np

from conformance.backends.worker_side import FILLER
from conformance.records.row import Row
from conformance.runner.attempt import Ending
from conformance.runner.executor import Job
from conformance.runner.lane import Lane
from conformance.runner.wire import Reply
from conformance.spec.differences import Kind
from conformance.spec.dtypes import format_value
from conformance.spec.judge import Oracle
from conformance.spec.verdict import Status
from conformance.suite.case import Case
from conformance.triage.fault import Fault
from conformance.triage.likeness import is_narrowed
from conformance.triage.symptoms import is_one_off_mean

_ENOUGH_TO_BLAME_ROUNDING = 3  # failures; one may be off by one by chance


def likely_cause(fault: Fault, lane: Lane) -> str:
    """Empty if there is no such mark."""
    row = fault.row
    if row.status in (Status.CRASH, Status.ERROR):
        return "" if lane.backend.built_in else _misused_memory(fault, lane)
    if row.kind != Kind.VALUE or row.index is None or row.at_shape:
        return ""
    if _is_unwritten(fault.case, row):
        return "Part of the result is never written"
    if bits := _overflowing_bits(fault.case, row):
        return f"Sum overflows {bits} bits"
    if is_narrowed(fault.case, row, fault.triggers[0]):
        return "Result is no wider than the input's type"
    one_off = sum(is_one_off_mean(failure.case, failure.row) for failure in fault.failures)
    if one_off >= max(_ENOUGH_TO_BLAME_ROUNDING, 0.9 * len(fault.failures)):
        return "Wrong rounding"
    return ""


def _misused_memory(fault: Fault, lane: Lane) -> str:
    """A crash is the guard's doing if the call survives a guard that can be read."""
    backend = lane.backend.variant("overreading", may_overread=True)
    ((_, attempt),) = lane.executor.execute(backend, [Job([fault.case], isolated=True)])
    if fault.row.signal == "SIGSEGV" and attempt.ending != Ending.DIED:
        return "Read past the end of the input"
    if attempt.raised == Reply.BAD_RESULT:  # our own words, after the exception's name
        return attempt.detail.partition(": ")[2].partition(" (")[0].capitalize()
    return ""


def _is_unwritten(case: Case, row: Row) -> bool:
    dtype = case.layer.result_types[row.operand].dtype
    (filler,) = np.frombuffer(FILLER * dtype.itemsize, dtype.numpy)
    is_in_the_data = any((array == filler).any() for array in case.inputs())
    return dtype.family != "bool" and row.actual == format_value(filler) and not is_in_the_data


def _overflowing_bits(case: Case, row: Row) -> int | None:
    """The width of the accumulator that would wrap or saturate to this very result."""
    layer, index = case.layer, tuple(row.index or ())
    operand = layer.operands[row.operand]
    if operand.dtype.family != "integer" or operand.reducer.name != "add":
        return None
    total, divisor = int(row.expected), 1
    if layer.mean:
        summing, _ = layer.core.summing_layers
        values = layer.before.apply(case.inputs()[0]).astype(summing.operands[0].dtype.numpy)
        total = int(Oracle(summing, [values]).reference[0][index])
        divisor = max(1, int(layer.mean.divisors(layer.window).reshape(layer.result_shape)[index]))
    for name in ("int16", "uint16", "int8", "uint8"):
        limits = np.iinfo(name)
        is_possible = (
            limits.min <= operand.dtype.limits.min and operand.dtype.limits.max <= limits.max
        )
        if is_possible and not limits.min <= total <= limits.max:
            wrapped = (total - limits.min) % 2**limits.bits + limits.min
            saturated = min(max(total, limits.min), limits.max)
            if any(abs(int(row.actual) - kept / divisor) < 1 for kept in (wrapped, saturated)):
                return limits.bits
    return None
