"""What grouping compares of two failures."""

from conformance.records.row import Row
from conformance.spec.differences import Kind
from conformance.spec.dtypes import DTYPES
from conformance.spec.reducers import REDUCERS
from conformance.suite.case import Case
from conformance.triage.causes import CAUSES, TIES
from conformance.triage.fault import Failure
from conformance.triage.symptoms import Gist, has_only_the_inputs_range, is_slightly_off_mean
from conformance.triage.trigger import Trigger

# Many a fault shows only on such data, in some type or with some reducer.
_ORDINARY_DATA = {"negative", "extreme", "subnormal", "infinity", "custom_init"}
_ORDINARY_DATA |= {"quantized", "zero_point", *TIES}
_TELLING = frozenset({*CAUSES, *DTYPES, *REDUCERS})


def look(failure: Failure) -> tuple[Kind | None, bool]:
    """Finer than the manner. Two faults that meet on a case may still differ in this."""
    return failure.symptom.kind, is_slightly_off(failure)


def is_slightly_off(failure: Failure) -> bool:
    return is_slightly_off_mean(failure.case, failure.row)


def is_rounding(small: Failure, trigger: Trigger) -> bool:
    needs = trigger.topics - _ORDINARY_DATA
    return is_slightly_off(small) and needs <= {"type", "reducer", "mean", "window_size"}


def is_narrowed(case: Case, row: Row, trigger: Trigger) -> bool:
    """A result that should be wider than the input shows in many ways that it is not."""
    needs_widening = not trigger.topics.isdisjoint({"accumulator", "convert"})
    return needs_widening and has_only_the_inputs_range(case, row)


def are_one_fault(
    small: Failure, trigger: Trigger, other: Failure, others_trigger: Trigger
) -> bool:
    if is_narrowed(small.case, small.row, trigger) and is_narrowed(
        other.case, other.row, others_trigger
    ):
        return True
    differing = _essentials(small, trigger) ^ _essentials(other, others_trigger)
    if "extreme" in trigger.topics | others_trigger.topics:
        differing -= {"window_size"}  # many terms are one more way to reach a large total
    return (
        not differing
        and _manner_of(small) == _manner_of(other)
        and trigger.shares_a_type_and_reducer(others_trigger)
    )


def traits(failure: Failure) -> set[object]:
    """A failure with one that no shrunk failure had may have another cause."""
    return {*(failure.case.features & _TELLING), failure.symptom.gist, look(failure)}


def _essentials(small: Failure, trigger: Trigger) -> set[str]:
    """The things that two failures must both need, to be one fault."""
    topics = trigger.topics - _ORDINARY_DATA - {"type", "reducer"}
    if len(topics) > 1 and "negative_padding" in topics:  # the rest says that it is one attribute
        topics = topics - {"negative_padding"} | {"padding"}
    # Many needs may not fit on one axis, or on one that is padded evenly.
    if len(topics) > 2 and small.case.layer.window.rank <= 2:
        topics -= {"uneven", "rank"}
    if is_rounding(small, trigger):
        return {"rounding"}
    if not topics and (small.symptom.kind == Kind.INIT or _manner_of(small).kind == Kind.INFINITY):
        return {str(small.symptom.kind)}
    if topics <= {"several_operands"}:
        return topics | trigger.topics & TIES
    return topics


def _manner_of(small: Failure) -> Gist:
    """A NaN made of ordinary numbers, or a limit made of extreme ones, is one more wrong value."""
    manner, features = small.symptom.manner, small.case.features
    is_made_up = manner.kind == Kind.NAN and features.isdisjoint({"nan", "infinity"})
    is_overflow = manner.kind == Kind.INFINITY and "extreme" in features
    return manner._replace(kind=Kind.VALUE) if is_made_up or is_overflow else manner


def form(small: Failure) -> object:
    """Shrunk failures of one form need no trials to be compared."""
    causes = small.case.features & CAUSES.keys() - (_ORDINARY_DATA - TIES)
    return small.case.layer.window, frozenset(causes), small.symptom.manner, look(small)
