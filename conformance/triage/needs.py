"""Finding out by trial what a shrunk case needs in order to fail.

A need is stated only if a case without it ran and passed. So what a backend merely cannot do
without, such as a layout or a type, is never called the cause of its fault.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from conformance.spec.differences import Kind
from conformance.spec.dtypes import DTYPES
from conformance.spec.features import DATA_WORDS, MEASURES
from conformance.spec.mean import can_average
from conformance.spec.reducers import REDUCERS
from conformance.spec.window import Axis
from conformance.suite.case import Case
from conformance.triage.causes import CAUSES
from conformance.triage.moves import tiny_geometries
from conformance.triage.shrink import STRUCTURAL_MOVES, size_of
from conformance.triage.trials import Trials
from conformance.triage.trigger import Need
from conformance.triage.variants import averaged, if_valid, resized, retyped

_FAMILIES = ("float", "integer", "complex")
_CONTROLS = 8  # simpler cases that are run for one need
_CONTROLS_OFFERED = 200  # a narrow kernel declines most


class _Number(NamedTuple):
    ordinary: int  # up to here, a value is no more than what any fault needs
    at_least: str
    field: str = ""  # of an axis, if one exact value can have a path of its own


_NUMBERS = {
    "rank": _Number(1, "rank {:,} or more"),
    "window_size": _Number(3, "a window of {:,} elements or more", "window"),
    "stride": _Number(2, "a stride of {:,} or more", "stride"),
    "padding": _Number(3, "padding of {:,} or more"),
    "base_dilation": _Number(3, "a base dilation of {:,} or more"),
    "window_dilation": _Number(3, "a window dilation of {:,} or more"),
}


def _passes_without(trials: Trials, case: Case, lacks_it: Callable[[Case], bool]) -> bool:
    simpler = (
        candidate
        for move in (*STRUCTURAL_MOVES, tiny_geometries)
        for candidate in move(case, None)
        if candidate and size_of(candidate) < size_of(case) and lacks_it(candidate)
    )
    outcomes = map(trials.fails, islice(simpler, _CONTROLS_OFFERED))
    return False in islice((fails for fails in outcomes if fails is not None), _CONTROLS)


def feature_needs(trials: Trials, case: Case) -> list[Need]:
    """Features of the op and of its data, and numbers of the op other than its sizes."""
    found = {name: _number_need(trials, case, name, number) for name, number in _NUMBERS.items()}
    numbers = {name: need for name, need in found.items() if need}

    def is_needed(name: str) -> bool:
        if name in DATA_WORDS:  # shrinking has run the same op on data without it
            return True
        return _passes_without(trials, case, lambda other: name not in other.features)

    names = [name for name in CAUSES if name in case.features and name not in numbers]
    needs = [Need(name, name, _in_words(name, case) if is_needed(name) else "") for name in names]
    if _needs_uneven_edges(trials, case, {need.topic for need in needs if need.words}):
        clause = "uneven_padding or negative_padding"
        needs.append(Need("uneven", clause, "different amounts at the two ends"))
    return [*needs, *numbers.values()]


def _in_words(cause: str, case: Case) -> str:
    if cause == "several_operands" and case.layer.joint:
        return f"a joint reducer such as {case.layer.reducer_names[0]}"
    return CAUSES[cause]


def _needs_uneven_edges(trials: Trials, case: Case, topics: set[str]) -> bool:
    """Whether it passes with the low edge at both ends, and also with the high one."""
    axes = case.layer.window.axes
    if topics.isdisjoint({"padding", "negative_padding"}) or all(a.low == a.high for a in axes):
        return False

    def even(edge: Callable[[Axis], int]) -> Case | None:
        sizes = [a.size + max(0, a.low + a.high - 2 * edge(a)) for a in axes]
        evened = (a._replace(low=edge(a), high=edge(a), overhang=0) for a in axes)
        return resized(case, [a._replace(size=n) for a, n in zip(evened, sizes, strict=True)])

    return trials.passes(even(lambda a: a.low)) and trials.passes(even(lambda a: a.high))


def _number_need(trials: Trials, case: Case, name: str, number: _Number) -> Need | None:
    measure = MEASURES[name]
    value = measure(case.layer)
    is_fast_path = bool(number.field) and 1 < value <= 25 and case.layer.window.rank > 2
    if value <= number.ordinary and not is_fast_path:
        return None
    if not _passes_without(trials, case, lambda other: measure(other.layer) < value):
        return None
    if is_fast_path and all(trials.passes(_raised(case, number.field, by)) for by in (1, 2)):
        window = "x".join(str(a.window) for a in case.layer.window.moving_axes.values())
        words = f"a window of {window}" if name == "window_size" else f"a stride of {value}"
        return Need(f"{name} {value}", f"{name} == {value}", words)
    if value <= number.ordinary:
        return None
    return Need(name, f"{name} >= {value}", number.at_least.format(value))


def _raised(case: Case, field: str, by: int) -> Case | None:
    """With more of it along each axis that has some, and as many windows as before."""

    def raised(axis: Axis) -> Axis:
        if getattr(axis, field) == 1:
            return axis
        grown = axis._replace(**{field: getattr(axis, field) + by})
        more = grown.span - axis.span + max(0, axis.windows - 1) * (grown.stride - axis.stride)
        return grown._replace(size=axis.size + more)

    return resized(case, list(map(raised, case.layer.window.axes)))


def type_and_reducer_needs(trials: Trials, case: Case, others: list[Need]) -> list[Need]:
    """`others` are the case's other needs."""
    layer = case.layer
    dtype, reducer = layer.operands[0].dtype, layer.operands[0].reducer
    other_types = {
        name: if_valid(retyped, case, other, reducer)
        for name, other in DTYPES.items()
        if other.family in reducer.families and (can_average(other) or not layer.mean)
    }
    other_reducers = {
        name: if_valid(retyped, case, dtype, other)
        for name, other in REDUCERS.items()
        if dtype.family in other.families
        and (other.is_joint, other.indexed) == (reducer.is_joint, reducer.indexed)
    }
    other_reducers["mean"] = if_valid(averaged, case)
    if layer.mean:
        other_reducers["add"] = replace(case, op=layer.without_mean)
    needs = []
    is_arithmetic = all(need.topic in DATA_WORDS for need in others)
    if types := _failing(trials, case, dtype.name, other_types, is_arithmetic):
        needs.append(_one_of("type", _by_family(types), types))
    if any(need.topic == "mean" and need.words for need in others):
        return needs
    if reducers := _failing(trials, case, layer.reducer_names[0], other_reducers, is_arithmetic):
        needs.append(_one_of("reducer", reducers, reducers))
    return needs


def _one_of(topic: str, words: list[str], names: list[str]) -> Need:
    return Need(topic, " or ".join(words), "/".join(words), frozenset(names))


def _failing(
    trials: Trials,
    case: Case,
    original: str,
    variants: Mapping[str, Case | None],
    is_arithmetic: bool,
) -> list[str]:
    """The names of the variants that fail. None if no variant passes, as none is needed then."""
    outcomes = {
        name: name == original or _fails_with_some_init(trials, variant)
        for name, variant in variants.items()
    }
    # With two values only, bool hides many a fault that it has.
    passing = [name for name, fails in outcomes.items() if fails is False and name != "bool"]
    failing = [name for name, fails in outcomes.items() if fails]
    # Each type and reducer has arithmetic of its own. If few fail, each may have its own fault.
    if is_arithmetic and len(failing) <= len(passing):
        wrong = _wrong_number(trials, case)
        return [n for n in failing if n == original or _wrong_number(trials, variants[n]) == wrong]
    return failing if passing else []


def _wrong_number(trials: Trials, case: Case | None) -> str | None:
    """Spelled alike in every type, with a type's limits as one. None if the case passes."""
    assert case
    row = trials.bench.row(case)
    if not row.failed:
        return None
    if row.differences and row.differences[0].actual == "limit":
        return "limit"
    number = row.actual.removesuffix("+0.0j").removesuffix(".0")
    return {"true": "1", "false": "0"}.get(number, number)


def _fails_with_some_init(trials: Trials, case: Case | None) -> bool | None:
    """Like the data, init may hide a fault: zeros in the padding change no sum from zero."""
    fails = trials.fails(case)
    if case is None or fails is not False or case.layer.mean:
        return fails
    first, *others = case.layer.operands
    other = replace(case, op=case.layer.with_operands([first.with_init(3), *others]))
    if not trials.fails(other, refill=False):
        return False
    # Leaving init out would be another fault.
    return (trials.bench.row(other).kind == Kind.INIT) == (trials.symptom.kind == Kind.INIT)


def _by_family(names: list[str]) -> list[str]:
    for family in _FAMILIES:
        members = [name for name, dtype in DTYPES.items() if dtype.family == family]
        if set(names) >= set(members):
            names = [family, *(name for name in names if name not in members)]
    return names
