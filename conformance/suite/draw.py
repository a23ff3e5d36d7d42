"""Random ops, and the data to run them on."""

import math
from dataclasses import replace
from random import Random

from conformance.spec.constraints import violations
from conformance.spec.dtypes import DTYPES, DType
from conformance.spec.form import Form, InitAs
from conformance.spec.layer import Layer
from conformance.spec.op import Op, valid_layer
from conformance.spec.operand import Operand, plain_operands, promotable
from conformance.spec.reducers import REDUCERS, Reducer
from conformance.spec.signature import Signature, ValueType
from conformance.spec.window import ATTRIBUTES, VECTORS, Axis
from conformance.spec.written_op import WrittenOp
from conformance.suite.case import Case
from conformance.suite.geometries import ANY_GEOMETRY, FAST_PATHS, draw_axes, weighted
from conformance.suite.patterns import PATTERNS, needs_exact_data

SPECIAL_PATTERNS = (
    "with_nan",
    "with_inf",
    "minus_inf",
    "plus_inf",
    "signed_zeros",
    "subnormals",
    "extremes",
)
_FOR_A_PURPOSE = ("exact", "full_range", "near_highest", "near_lowest")
_ORDINARY = [name for name in PATTERNS if name not in (*SPECIAL_PATTERNS, *_FOR_A_PURPOSE)]
_DTYPES = {dtype: {"float32": 6, "int32": 2}.get(name, 1.0) for name, dtype in DTYPES.items()}
_INIT_FORMS = {InitAs.CONSTANT: 8, InitAs.ARGUMENT: 1.5, InitAs.VECTOR: 0.5}
_INDEX_DTYPES = {
    dtype: {"int32": 8, "int64": 6}.get(name, 1.0)
    for name, dtype in DTYPES.items()
    if dtype.family == "integer"
}


def _type_and_reducer(rng: Random, joint: bool) -> tuple[DType, Reducer]:
    while True:
        dtype = weighted(rng, _DTYPES)
        weights = {
            reducer: 3.0 if name in ("add", "max") else 1.0
            for name, reducer in REDUCERS.items()
            if dtype.family in reducer.families and reducer.is_joint == joint
        }
        if weights:
            return dtype, weighted(rng, weights)


def _init_part(rng: Random, dtype: DType) -> float:
    if dtype.inexact:
        special = rng.choice((-0.0, math.inf, -math.inf, math.nan, float(dtype.limits.min)))
        return rng.choice((0, 0, 1, 3, 10, 100, -7, -1, 0.3, special))
    # No narrower type holds this one, and neither does a float.
    wide = int(dtype.limits.max) // 3
    return rng.choice((0, 1, 3, 6, 10, 100, -7, -1, wide))


def with_custom_init(rng: Random, operand: Operand) -> Operand:
    dtype = operand.dtype
    if dtype.family == "bool":
        return operand.with_init(not operand.init_array)
    while True:
        value: complex = _init_part(rng, dtype)
        if dtype.family == "complex":
            value = complex(value, _init_part(rng, dtype))
        if (changed := operand.with_init(value)).has_custom_init:
            return changed


def _with_any_accumulator(rng: Random, operand: Operand) -> Operand:
    allowed = [dtype for dtype in DTYPES.values() if promotable(operand.dtype, dtype)]
    return replace(operand, accumulator=rng.choice(allowed))


def _operands(rng: Random) -> tuple[Operand, ...]:
    count = weighted(rng, {1: 16, 2: 2.5, 3: 0.4})
    joint = count == 2 and rng.random() < 0.6
    drawn = [_type_and_reducer(rng, joint) for _ in range(count)]
    dtypes, reducers = [dtype for dtype, _ in drawn], [reducer for _, reducer in drawn]
    if joint:
        reducers[1] = reducers[0]
        if reducers[0].indexed:
            dtypes[1] = weighted(rng, _INDEX_DTYPES)
    operands = plain_operands(dtypes, reducers)
    if rng.random() < 0.25:
        operands = tuple(with_custom_init(rng, operand) for operand in operands)
    if rng.random() < 0.06:
        operands = tuple(_with_any_accumulator(rng, operand) for operand in operands)
    return operands


def _broken(rng: Random, layer: Layer) -> WrittenOp:
    """The layer with a mistake in one attribute, or in one part of its signature."""
    attributes, form, written = layer.attributes, layer.form, {}
    key = rng.choice((*ATTRIBUTES, "signature"))
    if key == "signature":
        part = rng.choice(Signature._fields)
        first, *rest = getattr(layer.signature, part)
        changed = ValueType(DTYPES["int16" if first.dtype.inexact else "float64"], first.shape)
        written[part] = rng.choice(((changed, *rest), tuple(rest)))
    else:
        vector = getattr(attributes, key)
        options = [vector[1:], vector + vector[:1]]
        if key in VECTORS:
            options += [(0, *vector[1:]), (*vector[:-1], -1)]
        attributes = attributes._replace(**{key: rng.choice(options)})
        form = replace(form, omitted=form.omitted - {key})
    shape, operands = layer.window.input_shape, layer.operands
    return WrittenOp.of(shape, operands, attributes, layer.accumulators, form, written)


def _omitted(rng: Random) -> frozenset[str]:
    return frozenset(key for key in ATTRIBUTES if rng.random() < 0.7)


def _everyday(rng: Random, reducer: Reducer) -> Layer:
    """Compilers have fast paths for the ops that models hold, and take near misses for them."""
    form = Form(_omitted(rng))
    return Layer.of(draw_axes(rng, FAST_PATHS), [Operand.plain(DTYPES["float32"], reducer)], form)


def draw_op(rng: Random) -> Op:
    common = rng.choice(("max", "max", "max", "add", "add", "min"))
    if rng.random() < 0.2:
        return _everyday(rng, REDUCERS[common])
    operands = _operands(rng)
    form = Form(_omitted(rng), weighted(rng, _INIT_FORMS))
    if rng.random() < 0.02:
        return _broken(rng, Layer.of([Axis(4, window=2)] * rng.randint(1, 2), operands, form))
    return Layer.of(draw_axes(rng, ANY_GEOMETRY), operands, form)


def _is_linear(layer: Layer) -> bool:
    return layer.operands[0].reducer.name == "add"


def _direction(rng: Random, layer: Layer, pattern: str) -> tuple[str, ...]:
    """The derivative of a sum does not depend on its input, so there the direction is varied."""
    if not layer.derivative:
        return ()
    chosen = pattern if _is_linear(layer) else rng.choice(("scattered", "random"))
    return (chosen,) * len(layer.direction_types)


def _patterns(rng: Random, layer: Layer) -> list[str]:
    """`exact` comes first, so that a layer which needs it has it wherever the list is cut."""
    patterns = ["exact"] if needs_exact_data(layer) else []
    patterns += [rng.choice(("scattered", "random", "negative")), rng.choice(_ORDINARY)]
    if layer.derivative and not _is_linear(layer):
        patterns.append("ties")
    if layer.window.size >= 127:
        patterns.append("ones")  # the total is a count, which may outgrow a narrow counter
    if any(operand.dtype.inexact for operand in layer.operands):
        return patterns + rng.sample(SPECIAL_PATTERNS, 3)
    return [*patterns, "extremes"]


def draw_cases(rng: Random, op: Op, prefix: str) -> list[Case]:
    """A few data sets for one op, since compiling costs far more than running."""
    layer = valid_layer(op)
    invalid = next(iter(violations(op)), None) if isinstance(op, WrittenOp) else None
    patterns = _patterns(rng, layer)
    if invalid or not layer.input_size:  # the data makes no difference
        patterns = patterns[:1]
    cases = []
    for pattern in patterns:
        data = [pattern] * len(layer.operands)
        if layer.joint:
            data[1] = rng.choice(("index", "scattered", "random", "extremes", "with_nan"))
        case = Case(prefix, op, tuple(data), rng.randrange(1000), invalid)
        cases.append(replace(case, direction=_direction(rng, layer, pattern)).marked_as_fuzzed())
    return cases
