"""Cases that a narrow kernel takes, or that meet a narrow condition.

Nothing is assumed about why a kernel declines a layer. Plain layers are offered until it takes
one. From then on, each new layer is one that it took with some traits drawn anew, and it is kept
only if the kernel takes it too. So the cases depend on the seed and on those answers alone.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from random import Random
from typing import Any

from conformance.spec.conditions import Condition
from conformance.spec.features import DATA_WORDS
from conformance.spec.layer import Layer
from conformance.spec.op import Op
from conformance.spec.window import Axis
from conformance.suite.case import Case
from conformance.suite.draw import SPECIAL_PATTERNS
from conformance.suite.fuzzer import stream
from conformance.suite.geometries import weighted
from conformance.suite.patterns import needs_exact_data
from conformance.suite.recipes import (
    ARITHMETICS,
    LAYOUTS,
    OTHER_THAN_SHAPE,
    TRAITS,
    Arithmetic,
    Recipe,
    likeliest,
)

_MOST_OFFERED = 6000  # plain layers, before a kernel is held to take none
_PATIENCE = 2000  # turns in a row that give no case, before there are held to be no more
_ALWAYS_OFFERED = 600  # plain layers; a kernel may take several kinds that have nothing in common
_LEAST_CHANCE = 0.12  # that a trait is drawn anew, however seldom that is taken
_SAME_SHAPE = 0.25  # a kernel may keep a buffer or a plan for as long as the shape stays
_OPS_OF_ANY_KIND = 2  # in a turn, while all are taken
_DRAWS_FOR_EACH = 20
_ANY_CASE = Condition("")


@dataclass(frozen=True)
class Demand:
    """Which cases are of use."""

    can_run: Callable[[Op], bool] = lambda _: True  # by the backend's stated limits
    takes: Callable[[Case], bool] = lambda _: True  # by the backend's own answer, which costs more
    where: Condition = _ANY_CASE

    def allows(self, op: Op) -> bool:
        return self.can_run(op) and self.where.may_hold_for_op(op)


class _Sieve:
    """Keeps the cases that are of use. It asks once about an op, and once about a kind of data."""

    def __init__(self, demand: Demand) -> None:
        self._demand = demand
        self._data_is_taken: dict[object, bool] = {}
        self._names: set[str] = set()

    def __call__(self, cases: list[Case]) -> list[Case]:
        """The cases share an op."""
        demand, where = self._demand, self._demand.where
        if not demand.allows(cases[0].op):
            return []
        if where.text:
            cases = [case for case in cases if where.holds(case.op, case.features)]
        cases = [case for case in cases if case.name not in self._names]
        if not cases or not demand.takes(cases[0]):
            return []
        self._names.update(case.name for case in cases)
        return [cases[0], *filter(self._takes_data, cases[1:])]

    def _takes_data(self, case: Case) -> bool:
        kind = case.layer.operands[0].dtype, case.layer.reducer_names[0], case.data[0]
        if kind not in self._data_is_taken:
            self._data_is_taken[kind] = self._demand.takes(case)
        return self._data_is_taken[kind]


def _patterns(rng: Random, layer: Layer) -> list[str]:
    """One or two, as a new size tells more than new data does."""
    operand = layer.operands[0]
    is_sum = operand.reducer.name == "add"
    has_room = bool(layer.mean) or operand.accumulator != operand.dtype
    is_integer = operand.dtype.family == "integer"
    patterns = ["exact"] if needs_exact_data(layer) else []
    if is_integer and (has_room if is_sum else operand.reducer.name != "mul"):
        patterns.append("full_range")
        if is_sum and (layer.window.size > 9 or rng.random() < 0.2):
            patterns.append(rng.choice(("near_highest", "near_lowest")))
    else:
        patterns.append(rng.choice(("scattered", "random")))
    if rng.random() < 0.25:
        patterns.append(rng.choice(("negative", "extremes" if is_integer else "special")))
    return [rng.choice(SPECIAL_PATTERNS) if name == "special" else name for name in patterns]


def _cases(rng: Random, layer: Layer, prefix: str, where: Condition) -> list[Case]:
    patterns = _patterns(rng, layer)
    if where.words & DATA_WORDS:  # the sieve keeps those that have what is asked for
        patterns += ["negative", *SPECIAL_PATTERNS]
    payloads = ["index"] * (len(layer.operands) - 1)
    return [
        Case(prefix, layer, (pattern, *payloads), rng.randrange(1000)).marked_as_fuzzed()
        for pattern in patterns
    ]


def _shifted(axis: Axis) -> Axis:
    """With one element of its padding at the other end, which keeps the result's shape."""
    for step in (1, -1):
        low, high = axis.low + step, axis.high - step
        if min(low, high) >= 0 and max(low, high) < axis.window:  # as every framework's pools ask
            return axis._replace(low=low, high=high)
    return axis


_Kind = tuple[Arithmetic, str]  # with a layout


class _Walk:
    """A random walk among the recipes that are taken."""

    def __init__(self, rng: Random, demand: Demand, sieve: _Sieve, prefix: str) -> None:
        self._rng, self._demand, self._sieve, self._prefix = rng, demand, sieve, prefix
        self._starts: dict[_Kind, Recipe] = {}  # taken, though they may not meet `where`
        self._latest: dict[_Kind, Recipe] = {}
        self.is_searching = True  # for a first layer that is taken
        self._to_offer = self._plain_recipes()
        self._redrawn: Counter[str] = Counter()  # by trait
        self._taken: Counter[str] = Counter()

    def step(self) -> list[Case]:
        if plain := next(self._to_offer, None):
            self._offer(plain)
        self.is_searching = plain is not None and not self._starts
        return self._move() if self._starts else []

    def _plain_recipes(self) -> Iterator[Recipe]:
        plain = iter(likeliest(_MOST_OFFERED))
        for recipe in plain:
            yield recipe
            if self._starts:
                yield from (replace(recipe, arithmetic=other) for other in ARITHMETICS)
                yield from (replace(recipe, layout=other) for other in LAYOUTS)
                break
        yield from (recipe for _, recipe in zip(range(_ALWAYS_OFFERED), plain, strict=False))

    def _offer(self, recipe: Recipe) -> None:
        kind, layer = (recipe.arithmetic, recipe.layout), recipe.layer()
        if kind in self._starts or not layer or not self._demand.can_run(layer):
            return
        if self._demand.takes(Case("offer", layer, ("random",) * len(layer.operands))):
            self._starts[kind] = recipe
            if self._demand.allows(layer):
                self._latest.setdefault(kind, recipe)

    def _move(self) -> list[Case]:
        rng, recipes = self._rng, self._latest or self._starts
        weights = {kind: ARITHMETICS[kind[0]] * LAYOUTS[kind[1]] for kind in recipes}
        traits = [trait for trait in TRAITS if rng.random() < self._chance(trait)]
        recipe = self._redraw(recipes[weighted(rng, weights)], traits)
        if not (layer := recipe.layer()):
            return []
        self._redrawn.update(traits)
        if cases := self._sifted(layer):
            self._taken.update(traits)
            self._latest[recipe.arithmetic, recipe.layout] = recipe
            if rng.random() < _SAME_SHAPE:
                cases += self._sifted(self._sibling(recipe, layer))
        return cases

    def _redraw(self, recipe: Recipe, traits: list[str]) -> Recipe:
        drawn: dict[str, Any] = {trait: TRAITS[trait](self._rng) for trait in traits}
        return replace(recipe, **drawn)

    def _sifted(self, layer: Layer | None) -> list[Case]:
        if layer is None:
            return []
        return self._sieve(_cases(self._rng, layer, self._prefix, self._demand.where))

    def _sibling(self, recipe: Recipe, layer: Layer) -> Layer | None:
        """A layer on the same input that differs in one thing, which a cache may overlook."""
        if layer.window.pads_or_crops and self._rng.random() < 0.4:
            return layer.with_axes(map(_shifted, layer.window.axes))
        trait = weighted(self._rng, {trait: self._chance(trait) for trait in OTHER_THAN_SHAPE})
        return self._redraw(recipe.with_shape_of(layer), [trait]).layer()

    def _chance(self, trait: str) -> float:
        """A trait is drawn anew about as often as doing so has led to a layer that was taken."""
        if not self._latest:  # `where` may need several to change at once
            return 0.5
        return max(_LEAST_CHANCE, (self._taken[trait] + 1) / (self._redrawn[trait] + 1))


def _until_exhausted(walk: _Walk, turn: Callable[[], list[Case]]) -> Iterator[list[Case]]:
    empty_turns = 0
    while empty_turns < _PATIENCE:
        cases = turn()
        empty_turns = 0 if cases or walk.is_searching else empty_turns + 1
        yield cases


def fitted_turns(demand: Demand) -> Iterator[list[Case]]:
    """Pools and scans of many sizes. A turn is short, and may give no case."""
    walk = _Walk(Random("fitted"), demand, _Sieve(demand), "fitted")
    return _until_exhausted(walk, walk.step)


def fuzzed_turns(seed: int, demand: Demand, known: Callable[[Case], bool]) -> Iterator[list[Case]]:
    """Those, and the fuzzer's ops of any kind: the more of these, the more of them are taken."""
    rng, sieve = Random(f"{seed} fitted"), _Sieve(demand)
    walk = _Walk(rng, demand, sieve, f"fuzz{seed}")
    by_op = groupby(stream(seed, demand.allows, known, _DRAWS_FOR_EACH), lambda case: case.op)
    offered = taken = 1

    def turn() -> list[Case]:
        nonlocal offered, taken
        cases = walk.step()
        for _ in range(_OPS_OF_ANY_KIND):
            if rng.random() < (taken / offered) ** 0.5:
                kept = sieve(list(next(by_op)[1]))
                offered, taken = offered + 1, taken + bool(kept)
                cases += kept
        return cases

    return _until_exhausted(walk, turn)
