"""Random ops, and the data to run them on."""

import math
from collections.abc import Set
from dataclasses import replace
from random import Random
from typing import TypeVar

import numpy as np

from conformance.spec.constraints import violations
from conformance.spec.dtypes import DTYPES, DType, format_value
from conformance.spec.op import ATTRIBUTES, VECTORS, Op, Signature, ValueType, promotable
from conformance.spec.reducers import REDUCERS, Reducer, identities
from conformance.suite.case import Case
from conformance.suite.geometries import ANY_GEOMETRY, FAST_PATHS, draw_axes, plain_axis, weighted
from conformance.suite.patterns import PATTERNS, needs_exact_data

Named = TypeVar("Named", DType, Reducer)
_SPECIAL = (
    "with_nan",
    "with_inf",
    "minus_inf",
    "plus_inf",
    "signed_zeros",
    "subnormals",
    "extremes",
)
_ORDINARY = [name for name in PATTERNS if name not in (*_SPECIAL, "exact")]
_DTYPES = {dtype: {"float32": 6, "int32": 2}.get(name, 1.0) for name, dtype in DTYPES.items()}
_INDEX_DTYPES = {
    dtype: {"int32": 8, "int64": 6}.get(name, 1.0)
    for name, dtype in DTYPES.items()
    if dtype.family == "integer"
}


def _operand(rng: Random, joint: bool, avoided: Set[str]) -> tuple[DType, Reducer]:
    def preferred(weights: dict[Named, float]) -> dict[Named, float]:
        return {key: w for key, w in weights.items() if key.name not in avoided} or weights

    dtypes = preferred(_DTYPES)
    while True:
        dtype = weighted(rng, dtypes)
        weights = {
            reducer: 3.0 if name in ("add", "max") else 1.0
            for name, reducer in REDUCERS.items()
            if dtype.family in reducer.families and bool(reducer.compare) == joint
        }
        if weights:
            return dtype, weighted(rng, preferred(weights))
        dtypes = _DTYPES


def _init_part(rng: Random, dtype: DType) -> float:
    if dtype.inexact:
        special = rng.choice((-0.0, math.inf, -math.inf, math.nan, float(dtype.limits.min)))
        return rng.choice((0, 0, 1, 3, 10, 100, -7, -1, 0.3, special))
    # No narrower type holds this one, and neither does a float.
    wide = int(dtype.limits.max) // 3
    return rng.choice((0, 1, 3, 6, 10, 100, -7, -1, wide))


def _init(rng: Random, dtype: DType, identity: str) -> str:
    """Any value but the identity."""
    if dtype.family == "bool":
        return "true" if identity == "false" else "false"
    while True:
        value: complex = _init_part(rng, dtype)
        if dtype.family == "complex":
            value = complex(value, _init_part(rng, dtype))
        if (text := format_value(np.array(value).astype(dtype.numpy))) != identity:
            return text


def _wider(rng: Random, dtype: DType) -> DType:
    return rng.choice([other for other in DTYPES.values() if promotable(dtype, other)])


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


def _omitted(rng: Random) -> frozenset[str]:
    return frozenset(key for key in ATTRIBUTES if rng.random() < 0.7)


def _everyday(rng: Random, reducer: Reducer) -> Op:
    """Compilers have fast paths for the ops that models hold, and take near misses for them."""
    dtypes, reducers = (DTYPES["float32"],), (reducer,)
    inits = identities(reducers, dtypes)
    op = Op((), dtypes, dtypes, reducers, inits, (), (), (), (), (), omitted=_omitted(rng))
    return op.with_axes(draw_axes(rng, FAST_PATHS))


def draw_op(rng: Random, avoided: Set[str] = frozenset()) -> Op:
    """The types and reducers among `avoided` are drawn only where there is no other."""
    common = rng.choice(("max", "max", "max", "add", "add", "min"))
    if rng.random() < 0.2 and not avoided & {"float32", common}:
        return _everyday(rng, REDUCERS[common])
    count = weighted(rng, {1: 16, 2: 2.5, 3: 0.4})
    joint = count == 2 and rng.random() < 0.6
    dtypes, reducers = zip(*(_operand(rng, joint, avoided) for _ in range(count)), strict=True)
    if joint:
        reducers = reducers[:1] * 2
        if reducers[0].indexed:
            dtypes = dtypes[0], weighted(rng, _INDEX_DTYPES)
    inits = identities(reducers, dtypes)
    if rng.random() < 0.25:
        inits = tuple(_init(rng, *pair) for pair in zip(dtypes, inits, strict=True))
    op = Op(
        (),
        dtypes,
        tuple(_wider(rng, dtype) for dtype in dtypes) if rng.random() < 0.06 else dtypes,
        reducers,
        inits,
        *((), (), (), (), ()),  # `with_axes` fills in the shape and the attributes
        omitted=_omitted(rng),
        init_as=weighted(rng, {"constant": 8, "argument": 1.5, "vector": 0.5}),
    )
    if rng.random() < 0.02:
        return _broken(rng, op.with_axes([plain_axis(4, 2)] * rng.randint(1, 2)))
    return op.with_axes(draw_axes(rng, ANY_GEOMETRY))


def _patterns(rng: Random, op: Op) -> list[str]:
    """`exact` comes first, so that an op which needs it has it wherever the list is cut."""
    patterns = ["exact"] if needs_exact_data(op) else []
    patterns += [rng.choice(("scattered", "random", "negative")), rng.choice(_ORDINARY)]
    if op.window_size >= 127:
        patterns.append("ones")  # the total is a count, which may outgrow a narrow counter
    if any(dtype.inexact for dtype in op.dtypes):
        return patterns + rng.sample(_SPECIAL, 3)
    return [*patterns, "extremes"]


def draw_cases(rng: Random, op: Op, prefix: str) -> list[Case]:
    """A few data sets for one op, since compiling costs far more than running."""
    invalid = next(iter(violations(op)), None)
    cases = []
    for pattern in _patterns(rng, op)[: 1 if invalid or 0 in op.shape else None]:
        data = [pattern] * len(op.dtypes)
        if op.joint:
            data[1] = rng.choice(("index", "scattered", "random", "extremes", "with_nan"))
        case = Case("", op, tuple(data), rng.randrange(1000), invalid, ("fuzz",))
        cases.append(replace(case, name=f"{prefix}-{case.id[:12]}"))
    return cases
