"""Learning what a backend leaves out, where it can say so only case by case."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import product

from conformance.spec.dtypes import DTYPES
from conformance.spec.features import RANKS, op_features
from conformance.spec.op import Axis, Op, promotable
from conformance.spec.reducers import REDUCERS, identities

_KINDS = frozenset({*DTYPES, *REDUCERS, *RANKS})
_MOVING, _IDLE = Axis(4, 2, 1, 1, 1, 0, 0), Axis(2, 1, 1, 1, 1, 0, 0)
_AXES = {
    "stride": _MOVING._replace(stride=2),
    "padding": _MOVING._replace(high=1),
    "negative_padding": _MOVING._replace(low=-1),
    "base_dilation": _MOVING._replace(base_dilation=2),
    "window_dilation": _MOVING._replace(window_dilation=2),
}
_BASES_VARIED = 3


def _plain_ops() -> Iterator[Op]:
    """A small pool of each rank, type and reducer."""
    for rank, dtype, reducer in product(range(len(RANKS)), DTYPES.values(), REDUCERS.values()):
        if dtype.family in reducer.families:
            dtypes = (dtype, DTYPES["int32"]) if reducer.compare else (dtype,)
            reducers = (reducer,) * len(dtypes)
            op = Op((), dtypes, dtypes, reducers, identities(reducers, dtypes), (), (), (), (), ())
            moving = [_MOVING] * min(rank, 2)
            idle = [_IDLE] * (rank - len(moving))
            yield op.with_axes([*idle[:1], *moving, *idle[1:]])


def _variants(op: Op) -> Iterator[tuple[str, Op]]:
    for feature, changed in _AXES.items():
        yield feature, op.with_axes([changed if axis == _MOVING else axis for axis in op.axes])
    yield "custom_init", replace(op, inits=("1" if op.inits[0][0] in "0f" else "0", *op.inits[1:]))
    for wide in DTYPES.values():
        if wide != op.dtypes[0] and promotable(op.dtypes[0], wide):
            yield "accumulator", replace(op, accumulators=(wide, *op.dtypes[1:]))
    if not op.joint:
        keys = ("dtypes", "accumulators", "reducers", "inits")
        yield "several_operands", replace(op, **{key: getattr(op, key) * 2 for key in keys})


def refused_features(accepts: Callable[[Op], bool]) -> set[str]:
    """The features with which no probe was accepted. Each accepted probe shows a new one."""
    accepted: set[str] = set()
    bases = []
    for op in _plain_ops():
        if not op_features(op) & _KINDS <= accepted and accepts(op):
            accepted |= op_features(op)
            bases += [op] * bool(op.rank)
    if not bases:
        return set()  # it needs a geometry of its own
    tried = set(_KINDS)
    for base in bases[-_BASES_VARIED:]:
        for feature, op in _variants(base):
            tried.add(feature)
            if feature not in accepted and accepts(op):
                accepted.add(feature)
    return tried - accepted
