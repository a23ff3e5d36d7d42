"""An endless, seeded stream of cases, steered toward what it has tried least."""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import combinations
from random import Random

from conformance.spec.features import COUNTED, op_features
from conformance.spec.op import Op, valid_layer
from conformance.suite.case import Case
from conformance.suite.draw import draw_cases, draw_op
from conformance.suite.draw_layers import draw_layer
from conformance.suite.draw_surroundings import draw_surrounded
from conformance.suite.patterns import needs_exact_data

_CANDIDATES = 3
_PATIENCE = 3000  # draws, before an unsupported op is taken after all
_LAYERS = 0.2  # means and pools for each bare op that is drawn, taken or not
_SURROUNDED = 0.6  # and layers with steps, a derivative or a placement
_MOST_LAYERS = 24
_KEEP_KNOWN = 0.1  # a known fault's neighbourhood may hold another


def _pairs(op: Op) -> list[tuple[str, str]]:
    """Pairs of features. A type with its reducer is one too, since each has a loop of its own."""
    loops = {f"{x.dtype.name} {x.reducer.name}" for x in valid_layer(op).operands}
    return list(combinations(sorted(op_features(op) & COUNTED | loops), 2))


def stream(
    seed: int,
    supported: Callable[[Op], bool] = lambda _: True,
    known: Callable[[Case], bool] = lambda _: False,
    patience: int = _PATIENCE,
) -> Iterator[Case]:
    """The same arguments give the same cases on every machine, whatever their results are."""
    rng = Random(str(seed))
    # Each has random numbers of its own, so that the bare ops do not depend on them.
    sources = [
        (Random(f"{seed} layers"), _LAYERS, draw_layer),
        (Random(f"{seed} surroundings"), _SURROUNDED, draw_surrounded),
    ]
    tried: Counter[tuple[str, str]] = Counter()
    names: set[str] = set()
    draws = 0  # of bare ops, in this turn

    def candidate() -> Op:
        nonlocal draws
        for _ in range(patience):
            draws += 1
            if supported(op := draw_op(rng)):
                break
        return op

    def novelty(op: Op) -> float:
        # Whole numbers add up alike in every Python release.
        pairs = _pairs(op)
        return sum(2**20 // (1 + tried[pair]) for pair in pairs) / len(pairs)

    def fresh_cases(source: Random, op: Op) -> Iterator[Case]:
        keep_known = source.random() < _KEEP_KNOWN
        cases = draw_cases(source, op, f"fuzz{seed}")
        kept = [case for case in cases if keep_known or not known(case)]
        # Without its exact data set, a long window could pass on a loose bound alone.
        if kept and kept[0] is not cases[0] and needs_exact_data(valid_layer(op)):
            kept.insert(0, cases[0])
        for case in kept:
            if case.name not in names:
                names.add(case.name)
                yield case

    while True:
        # Every other op is taken as drawn, or the common and simple ones would starve.
        op = max((candidate() for _ in range(rng.choice((1, _CANDIDATES)))), key=novelty)
        tried.update(_pairs(op))
        yield from fresh_cases(rng, op)
        # A route that takes few of the bare ops is one for layers, and so it gets more of those.
        for _ in range(min(draws, _MOST_LAYERS)):
            for source, chance, draw in sources:
                if source.random() < chance and supported(layer := draw(source)):
                    yield from fresh_cases(source, layer)
        draws = 0
