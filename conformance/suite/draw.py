"""Random ops and data, weighted toward where faults have been found."""

import math
from collections.abc import Callable, Set
from dataclasses import replace
from random import Random
from typing import TypeVar

import numpy as np

from conformance.spec.constraints import violations
from conformance.spec.dtypes import DTYPES, DType, format_value
from conformance.spec.features import same_padding
from conformance.spec.op import ATTRIBUTES, VECTORS, Axis, Op, Signature, ValueType
from conformance.spec.reducers import REDUCERS, Reducer, identities
from conformance.suite.case import Case
from conformance.suite.patterns import PATTERNS

T = TypeVar("T")
Named = TypeVar("Named", DType, Reducer)
_MAX_GATHERED = 2_000_000
_EDGES = (7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 127, 128, 129, 255, 256, 257)
_SPECIAL = (
    "with_nan",
    "with_inf",
    "minus_inf",
    "plus_inf",
    "signed_zeros",
    "subnormals",
    "extremes",
)


def _weighted(rng: Random, weights: dict[T, float]) -> T:
    return rng.choices(list(weights), list(weights.values()))[0]


def _plain(size: int, window: int = 1, stride: int = 1) -> Axis:
    return Axis(size, window, stride, 1, 1, 0, 0)


def _nudge(rng: Random, axis: Axis) -> Axis:
    """Change one number a little."""
    field = rng.choice(Axis._fields[1:])
    value = getattr(axis, field) + rng.choice((1, 1, 1, 2, -1, -1, -2))
    return axis._replace(**{field: value if field in ("low", "high") else max(1, value)})


def _nudged(rng: Random, axes: list[Axis], times: int) -> list[Axis]:
    for _ in range(times):
        at = rng.randrange(len(axes))
        axes[at] = _nudge(rng, axes[at])
    return axes


def _general(rng: Random) -> list[Axis]:
    rank = _weighted(rng, {0: 0.4, 1: 8, 2: 6, 3: 3, 4: 2, 5: 1, 6: 0.7, 7: 0.5})
    largest = (1, 12, 8, 6, 5, 4, 3, 3)[rank]
    # Features are switched on for the whole op, so that many ops have only one or two.
    stride, base, dilation, pad, crop = (rng.random() < p for p in (0.4, 0.25, 0.25, 0.45, 0.2))
    reach = 3 if rank < 5 else 2

    def step(on: bool) -> int:
        return rng.randint(1, reach) if on else 1

    def edge() -> int:
        return rng.choice((0, 0, *range(-reach * crop, reach * pad + 1)))

    sizes = [rng.randint(1, largest) for _ in range(rank)]
    return [
        Axis(n, rng.randint(1, min(n, 4)), step(stride), step(base), step(dilation), edge(), edge())
        for n in sizes
    ]


def _degenerate(rng: Random) -> list[Axis]:
    def axis() -> Axis:
        edges = (rng.choice((0, 0, 0, -1, -2, -3, 1, 3)) for _ in range(2))
        steps = (rng.choice((1, 1, 1, 2, 3)) for _ in range(4))
        return Axis(rng.choice((0, 1, 1, 2, 3, 3)), *steps, *edges)

    return [axis() for _ in range(rng.choice((1, 1, 2, 2, 3)))]


def _pool(rng: Random) -> list[Axis]:
    window, stride, same = rng.choice((2, 3, 3, 4)), rng.choice((1, 1, 2, 2, 3)), rng.random() < 0.6
    spatial = []
    for _ in range(rng.choice((1, 2, 2, 2, 2, 2, 3))):
        axis = _plain(rng.randint(window, 9), window, stride)
        if same != (rng.random() < 0.2):
            low, high = same_padding(axis.size, window, stride)
            axis = axis._replace(low=low, high=high)
        spatial.append(axis)
    batch, channels = _plain(rng.randint(1, 2)), _plain(rng.choice((1, 2, 3, 4, 8, 16, 17)))
    axes = [batch, *spatial, channels] if rng.random() < 0.8 else [batch, channels, *spatial]
    return _nudged(rng, axes, rng.choice((0, 0, 1, 1, 2)))


def _scan(rng: Random) -> list[Axis]:
    size = rng.choice(_EDGES) if rng.random() < 0.4 else rng.randint(2, 9)
    side = rng.choice(("low", "low", "high"))
    window = size if rng.random() < 0.75 else rng.randint(2, size + 1)  # or else a rolling one
    axes = [_plain(rng.randint(1, 4)) for _ in range(rng.choice((0, 0, 1, 1, 2)))]
    axes.insert(rng.randint(0, len(axes)), _plain(size, window)._replace(**{side: window - 1}))
    return _nudged(rng, axes, rng.choice((0, 0, 1, 1, 2)))


def _tiles(rng: Random) -> list[Axis]:
    """Windows side by side; or only one, as in a plain reduction."""
    count = rng.choice((1, 1, 2, 3))

    def tiled() -> Axis:
        window = rng.randint(2, 5)
        return _plain(window * count + rng.choice((0, 0, 1)), window, window)

    def idle() -> Axis:
        return _plain(rng.randint(1, 3))

    layout = rng.choice(([tiled], [tiled, tiled], [idle, tiled], [idle, tiled, tiled, idle]))
    return _nudged(rng, [axis() for axis in layout], rng.choice((0, 1, 1, 2)))


def _large(rng: Random) -> list[Axis]:
    inner = rng.choice(_EDGES)
    outer = rng.choice((256, 1024, 4096, 4096, 8192, 8192, 16384)) // inner + rng.randint(0, 1) or 1
    sizes = rng.choice(
        ([outer, inner], [outer, inner], [outer * inner], [1, outer, inner, 1], [2, outer, inner])
    )
    windows = [min(size, rng.choice((1, 1, 2, 2, 3))) for size in sizes]
    axes = [_plain(n, w, rng.choice((1, w))) for n, w in zip(sizes, windows, strict=True)]
    if rng.random() < 0.3:
        at = rng.randrange(len(axes))
        axes[at] = axes[at]._replace(base_dilation=2)
    return _nudged(rng, axes, rng.randint(0, 2))


def _long(rng: Random) -> list[Axis]:
    window = rng.choice((*_EDGES, 600, 1025))
    axes = [_plain(window + rng.randint(0, 40), window, rng.choice((1, 1, 2, 7, window)))]
    if rng.random() < 0.4:
        size = rng.randint(1, 5)
        axes.insert(rng.randint(0, 1), _plain(size, rng.randint(1, size)))
    return _nudged(rng, axes, rng.randint(0, 2))


def _wide(rng: Random) -> list[Axis]:
    """One number that does not fit in 8 bits, or a size that does not fit in 16."""
    field = rng.choice(("size", "stride", "base_dilation", "window_dilation", "low", "high"))
    axis = _plain(700 if field in ("stride", "window_dilation") else 3, 2)
    return [axis._replace(**{field: rng.randint(257, 300) + 2**16 * (field == "size")})]


_GEOMETRIES: dict[Callable[[Random], list[Axis]], float] = {
    _general: 7,
    _degenerate: 3,
    _pool: 4,
    _scan: 3,
    _tiles: 2,
    _large: 2,
    _long: 1,
    _wide: 0.3,
}
_DTYPES = {dtype: {"float32": 8, "int32": 2}.get(name, 1.0) for name, dtype in DTYPES.items()}


def _operand(rng: Random, joint: bool, avoided: Set[str]) -> tuple[DType, Reducer]:
    def preferred(weights: dict[Named, float]) -> dict[Named, float]:
        return {key: w for key, w in weights.items() if key.name not in avoided} or weights

    dtypes = preferred(_DTYPES)
    while True:
        dtype = _weighted(rng, dtypes)
        weights = {
            reducer: 3.0 if name in ("add", "max") else 1.0
            for name, reducer in REDUCERS.items()
            if dtype.family in reducer.families and bool(reducer.compare) == joint
        }
        if weights:
            return dtype, _weighted(rng, preferred(weights))
        dtypes = _DTYPES


def _init(rng: Random, dtype: DType) -> str:
    values: list[float] = [0, 1, 3, 10, 100, -7, -1]
    if dtype.inexact:
        values += [0.3, rng.choice((-0.0, math.inf, -math.inf, math.nan))]
    return format_value(np.array(rng.choice(values)).astype(dtype.numpy))


def _wider(rng: Random, dtype: DType) -> DType:
    same_family = [other for other in DTYPES.values() if other.family == dtype.family]
    return rng.choice([other for other in same_family if np.can_cast(dtype.numpy, other.numpy)])


def _broken(rng: Random, op: Op) -> Op:
    key = rng.choice((*ATTRIBUTES, "signature"))
    if key == "signature":
        part = rng.choice(list(op.types))
        first, *rest = op.types[part]
        changed = ValueType(DTYPES["int16" if first.dtype.inexact else "float64"], first.shape)
        return replace(
            op, signature=Signature(**{part: rng.choice(((changed, *rest), tuple(rest)))})
        )
    vector = getattr(op, key)
    options = [vector[1:], vector + vector[:1]]
    if key in VECTORS:
        options += [(0, *vector[1:]), (*vector[:-1], -1)]
    return replace(op, omitted=op.omitted - {key}, **{key: rng.choice(options)})


def draw_op(rng: Random, avoided: Set[str] = frozenset()) -> Op:
    """The types and reducers among `avoided` are drawn only where there is no other."""
    count = _weighted(rng, {1: 16, 2: 2, 3: 0.3})
    joint = count == 2 and rng.random() < 0.6
    dtypes, reducers = zip(*(_operand(rng, joint, avoided) for _ in range(count)), strict=True)
    if joint:
        reducers = reducers[:1] * 2
        if reducers[0].indexed:
            dtypes = dtypes[0], DTYPES[rng.choice(("int32", "int64"))]
    op = Op(
        (),
        dtypes,
        tuple(_wider(rng, dtype) for dtype in dtypes) if rng.random() < 0.06 else dtypes,
        reducers,
        tuple(_init(rng, d) for d in dtypes)
        if rng.random() < 0.2
        else identities(reducers, dtypes),
        *((), (), (), (), ()),  # `with_axes` fills in the shape and the attributes
        omitted=frozenset(key for key in ATTRIBUTES if rng.random() < 0.7),
        init_as=_weighted(rng, {"constant": 8, "argument": 1.5, "vector": 0.5}),
    )
    while True:
        axes = _weighted(rng, _GEOMETRIES)(rng)
        if math.prod(max(1, axis.windows) * axis.span for axis in axes) <= _MAX_GATHERED:
            break
    if rng.random() < 0.02:
        return _broken(rng, op.with_axes([_plain(4, 2)] * rng.randint(1, 2)))
    return op.with_axes(axes)


def draw_cases(rng: Random, op: Op, prefix: str) -> list[Case]:
    """A few data sets for one op, since compiling costs far more than running."""
    invalid = next(iter(violations(op)), None)
    plain = [name for name in PATTERNS if name not in (*_SPECIAL, "exact")]
    patterns = [rng.choice(("scattered", "random", "negative")), rng.choice(plain)]
    patterns += rng.sample(_SPECIAL, 3) if op.dtypes[0].inexact else ["extremes"]
    cases = []
    for pattern in patterns[: 1 if invalid or 0 in op.shape else None]:
        data = [pattern] * len(op.dtypes)
        if op.joint:
            data[1] = rng.choice(("index", "scattered"))
        case = Case("", op, tuple(data), rng.randrange(1000), invalid, ("fuzz",))
        cases.append(replace(case, name=f"{prefix}-{case.id[:12]}"))
    return cases
