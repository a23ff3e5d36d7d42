"""Learning what a backend leaves out, where it can say so only case by case."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import product

from conformance.spec.dtypes import DTYPES
from conformance.spec.features import RANKS, op_features
from conformance.spec.form import Form
from conformance.spec.layer import Layer
from conformance.spec.operand import plain_operands, promotable
from conformance.spec.reducers import REDUCERS
from conformance.spec.window import Axis

_TYPES_REDUCERS_AND_RANKS = frozenset({*DTYPES, *REDUCERS, *RANKS})
_MOVING, _IDLE = Axis(4, window=2), Axis(2)
_AXIS_WITH = {
    "stride": _MOVING._replace(stride=2),
    "padding": _MOVING._replace(high=1),
    "negative_padding": _MOVING._replace(low=-1),
    "base_dilation": _MOVING._replace(base_dilation=2),
    "window_dilation": _MOVING._replace(window_dilation=2),
}
_POOLS_VARIED = 3


def _plain_pools() -> Iterator[Layer]:
    """A small pool of each rank, type and reducer."""
    for rank, dtype, reducer in product(range(len(RANKS)), DTYPES.values(), REDUCERS.values()):
        if dtype.family in reducer.families:
            dtypes = [dtype, DTYPES["int32"]] if reducer.is_joint else [dtype]
            operands = plain_operands(dtypes, [reducer] * len(dtypes))
            moving = [_MOVING] * min(rank, 2)
            idle = [_IDLE] * (rank - len(moving))
            yield Layer.of([*idle[:1], *moving, *idle[1:]], operands, Form())


def _variants(pool: Layer) -> Iterator[tuple[str, Layer]]:
    """The pool with one more feature, and that feature's name."""
    for feature, changed in _AXIS_WITH.items():
        yield feature, pool.with_axes(changed if a == _MOVING else a for a in pool.window.axes)
    first, *others = pool.operands
    other_init = first.with_init(1 if first.init_array == 0 else 0)
    yield "custom_init", pool.with_operands([other_init, *others])
    for wide in DTYPES.values():
        if wide != first.dtype and promotable(first.dtype, wide):
            yield "accumulator", pool.with_operands([replace(first, accumulator=wide), *others])
    if not pool.joint:
        yield "several_operands", pool.with_operands([first, first])


def refused_features(accepts: Callable[[Layer], bool]) -> set[str]:
    """The features with which no probe was accepted. Each accepted probe shows a new one."""
    accepted: set[str] = set()
    pools = []
    for pool in _plain_pools():
        shows_more = not op_features(pool) & _TYPES_REDUCERS_AND_RANKS <= accepted
        if shows_more and accepts(pool):
            accepted |= op_features(pool)
            if pool.window.rank:
                pools.append(pool)
    if not pools:
        return set()  # the backend needs a geometry of its own
    tried = set(_TYPES_REDUCERS_AND_RANKS)
    for pool in pools[-_POOLS_VARIED:]:
        for feature, variant in _variants(pool):
            tried.add(feature)
            if feature not in accepted and accepts(variant):
                accepted.add(feature)
    return tried - accepted
