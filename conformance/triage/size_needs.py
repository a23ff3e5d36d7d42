"""Finding out by trial which sizes a fault needs: beyond what length, and with what remainder."""

from collections.abc import Iterator
from typing import NamedTuple

from conformance.errors import counted
from conformance.spec.axis_measures import NUMBERED_AXES, pool_axes
from conformance.spec.window import Axis
from conformance.suite.case import Case
from conformance.triage.trials import Trials
from conformance.triage.trigger import Need, Trigger
from conformance.triage.variants import resized, stretched, with_axes_swapped

_ORDINARY_ELEMENTS = 6  # any fault may need a few, to show at all
_ORDINARY_WINDOWS = 3
# Each plausible vector or tile size divides one of these.
_MULTIPLES = (48, 64, 560, 768, 198)
_LONGEST_SWEEP = 300
_LONGEST_STEP_DOWN = 64

Outcomes = dict[int, bool]  # whether it fails, by the length of an axis


class _Name(NamedTuple):
    """An axis in conditions and in words."""

    measures: tuple[str, ...]  # any one of them
    noun: str
    after_noun: str = ""

    def of_result(self) -> "_Name":
        measures = tuple(f"output_{measure}" for measure in self.measures)
        return self._replace(measures=measures, noun=f"output {self.noun}")

    def need(self, test: str, words: str) -> Need:
        clause = " or ".join(f"{measure} {test}" for measure in self.measures)
        topic = self.measures[0].removeprefix("output_")
        return Need(f"{topic} {test}" if "%" in test else topic, clause, words + self.after_noun)


def size_needs(trials: Trials, case: Case, channels_last: bool) -> list[Need]:
    """`channels_last` is for a pool that fits both layouts."""
    layer = case.layer
    if layer.steps:  # the window's sizes follow from those of the input
        return [_elements(case)] if layer.input_size > 4 * max(layer.window.size, 4) else []
    is_pool = f"channels_{'last' if channels_last else 'first'}" in case.features
    named = pool_axes(layer.window.rank, channels_last) if is_pool else {}
    roles = {at: role for role, at in named.items()}
    needs: dict[Need, None] = {}
    for at in range(layer.window.rank):
        sweep = _Sweep(trials, case, at)
        is_long = _is_long(sweep.axis, is_pool) and not _is_ordinary(trials, case, at)
        has_threshold = is_long and sweep.down()
        has_period = (is_pool or at == layer.window.rank - 1) and sweep.up()
        if has_threshold and not has_period and _fails_when_spread(trials, case, at):
            needs[_elements(case)] = None
        elif has_threshold or has_period:
            if at in roles:
                name = _pool_name(trials, case, named, roles[at], channels_last)
            else:
                name = _plain_name(trials, case, at)
            is_idle = roles.get(at) in ("batch", "channels")
            needs |= dict.fromkeys(sweep.needs(name, is_idle))
    return list(needs)


def _elements(case: Case) -> Need:
    count = case.layer.input_size
    return Need("elements", f"elements >= {count}", f"{count:,} elements or more")


def _is_long(axis: Axis, is_pool: bool) -> bool:
    if is_pool:
        return axis.windows > 1 and axis.size > 1
    return axis.size > max(_ORDINARY_ELEMENTS, 2 * axis.span)


def _is_ordinary(trials: Trials, case: Case, at: int) -> bool:
    """Many a fault needs a second window in order to show, along whichever axis."""
    window = case.layer.window
    if window.axes[at].windows > _ORDINARY_WINDOWS:
        return False
    others = (other for other in range(window.rank) if other != at)
    return any(trials.fails(with_axes_swapped(case, at, other)) for other in others)


def _fails_when_spread(trials: Trials, case: Case, at: int) -> bool:
    """With the axis half as long, and another twice as long."""
    axes = list(case.layer.window.axes)
    if axes[at].size <= _ORDINARY_ELEMENTS:
        return False
    axes[at] = axes[at]._replace(size=-(-axes[at].size // 2))
    if len(axes) == 1:
        return bool(trials.fails(resized(case, [Axis(2), *axes])))
    for other, axis in enumerate(axes):
        spread = [*axes[:other], axis._replace(size=2 * axis.size), *axes[other + 1 :]]
        if other != at and trials.fails(resized(case, spread)):
            return True
    return False


def _pool_name(
    trials: Trials, case: Case, named: dict[str, int], role: str, channels_last: bool
) -> _Name:
    def measure(role: str) -> str:
        # In a condition, `channels` would misread a pool that fits both layouts.
        return role if channels_last else f"axis_{named[role]}"

    if role == "batch":
        return _Name((measure(role),), "image", " in the batch")
    is_one_of_two = role != "channels" and "rows" in named
    if is_one_of_two and trials.fails(with_axes_swapped(case, named["rows"], named["columns"])):
        return _Name((measure("rows"), measure("columns")), "row", " or columns")
    return _Name((measure(role),), role.removesuffix("s"))


def _plain_name(trials: Trials, case: Case, at: int) -> _Name:
    axes = case.layer.window.axes
    first = _Name(("axis_0",), "element", " along the first axis")
    last = _Name(("last_axis",), "element", " along the last axis")
    longest = _Name(("longest_axis",), "element", " along an axis")
    if len(axes) == 1:  # only a second axis can tell these apart
        fails_as_first = trials.fails(resized(case, [*axes, Axis(1)]))
        if not fails_as_first:
            return last
        return first if trials.passes(resized(case, [Axis(1), *axes])) else longest
    if at == len(axes) - 1:
        return last
    return _Name((f"axis_{at}",), "element", f" along axis {at}") if at < NUMBERED_AXES else longest


class _Sweep:
    """The case with other numbers of windows along one axis."""

    def __init__(self, trials: Trials, case: Case, at: int) -> None:
        self._trials, self._case, self._at = trials, case, at
        self.axis = case.layer.window.axes[at]
        self._outcomes: Outcomes = {self.axis.windows: True}

    def _size_for(self, windows: int) -> int:
        return self.axis.size + (windows - self.axis.windows) * self.axis.stride

    def _fails(self, windows: int, refill: bool = False) -> bool | None:
        if self._size_for(windows) < 1:
            return None
        axis = self.axis._replace(size=self._size_for(windows))
        return self._trials.fails(stretched(self._case, self._at, axis), refill)

    def down(self) -> bool:
        """Whether the next shorter case that the backend takes passes."""
        for windows in range(self.axis.windows - 1, 0, -1)[:_LONGEST_STEP_DOWN]:
            if (fails := self._fails(windows, refill=True)) is not None:
                if not fails:
                    self._outcomes[windows] = False
                return not fails
        return False

    def up(self) -> bool:
        """Whether longer cases pass and fail by turns, with a period."""
        start = self.axis.windows
        if not start or self.axis.base_dilation > 1:
            return False
        some = [start + 1, *(-(-start // multiple) * multiple for multiple in _MULTIPLES)]
        if all(self._fails(windows) is not False for windows in some):
            return False
        if not any(self._fails(start + multiple) for multiple in _MULTIPLES):
            return False
        longer, returns = {start: True}, 0
        for windows in range(start + 1, start + _LONGEST_SWEEP):
            if (fails := self._fails(windows, refill=True)) is not None:
                returns += fails and not longer[max(longer)]
                longer[windows] = fails
            if returns >= 3 and len(longer) > 20:
                break
        if _remainders(longer):
            self._outcomes |= longer
        return bool(_remainders(longer))

    def needs(self, name: _Name, is_idle: bool) -> list[Need]:
        by_size = {self._size_for(windows): fails for windows, fails in self._outcomes.items()}
        of_input = list(_needs(name, by_size))
        if is_idle:
            return of_input
        of_result = list(_needs(name.of_result(), self._outcomes))
        return of_input if self._follows(of_input, rather_than=of_result) else of_result

    def _follows(self, needs: list[Need], rather_than: list[Need]) -> bool:
        """With twice the stride, the input's length and the result's part ways."""
        strided = self.axis._replace(stride=2 * self.axis.stride)
        for size in range(strided.size, strided.size + _LONGEST_SWEEP):
            other = stretched(self._case, self._at, strided._replace(size=size))
            if other is None:
                break
            foretold = Trigger(tuple(needs)).holds(other)
            if foretold != Trigger(tuple(rather_than)).holds(other):
                return self._trials.fails(other) is foretold
        return False


def _needs(name: _Name, outcomes: Outcomes) -> Iterator[Need]:
    least = min(length for length, fails in outcomes.items() if fails)
    period, remainders = _remainders({n: x for n, x in outcomes.items() if n >= least}) or (0, [])
    shorter = max((length for length in outcomes if length < least), default=0)
    if shorter and not (period and least <= period):
        bound = (least - 1) // period * period if period and len(remainders) == 1 else shorter
        yield name.need(f"> {bound}", f"more than {counted(bound, name.noun)}")
    number = f"a number of {name.noun}s{name.after_noun} that"
    name = name._replace(after_noun="")
    if remainders == [0]:
        yield name.need(f"% {period} == 0", f"{number} is a multiple of {period}")
    elif len(remainders) == 1 and period > 2:
        (left,) = remainders
        yield name.need(f"% {period} == {left}", f"{number} is a multiple of {period} plus {left}")
    elif remainders:
        yield name.need(f"% {period} > 0", f"{number} is not a multiple of {period}")


def _remainders(outcomes: Outcomes) -> tuple[int, list[int]] | None:
    """The shortest period that was seen twice, and the remainders that fail, if words fit."""
    for period in range(2, (max(outcomes) - min(outcomes) + 1) // 2 + 1):
        failing = {length % period for length, fails in outcomes.items() if fails}
        passing = {length % period for length, fails in outcomes.items() if not fails}
        if passing and not failing & passing:
            return (period, sorted(failing)) if 0 in passing or failing == {0} else None
    return None
