"""One vocabulary for what is special about a case.

Backend limits, known issues, filters, fuzzing, triggers and coverage all speak it.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache

import numpy as np

from conformance.spec.axis_measures import AXIS_MEASURES
from conformance.spec.constraints import CONSTRAINTS, violations
from conformance.spec.dtypes import DTYPES, Array, DType, parts
from conformance.spec.folding import fold, pad
from conformance.spec.form import InitAs
from conformance.spec.layer import Layer
from conformance.spec.layer_features import (
    LAYER,
    PLACEMENT,
    RARE_LAYER,
    RARE_MEAN,
    STEPS,
    layer_features,
)
from conformance.spec.op import Op, has_other_accumulator, valid_layer
from conformance.spec.operand import Operand
from conformance.spec.reducers import REDUCERS
from conformance.spec.window import MAX_RANK, Window
from conformance.spec.window_features import GEOMETRY, RARE_GEOMETRY
from conformance.spec.written_op import WrittenOp


def _some_operand(test: Callable[[Operand], object]) -> Callable[[Op], bool]:
    return lambda op: any(test(operand) for operand in valid_layer(op).operands)


def _reduced(family: str, *reducers: str) -> Callable[[Op], bool]:
    """Whether one operand has both. In a condition, the two words may describe different ones."""
    return _some_operand(lambda x: x.dtype.family == family and x.reducer.name in reducers)


def _some_accumulator(*names: str) -> Callable[[Op], bool]:
    return lambda op: any(dtype.name in names for dtype in op.accumulators)


def _has_mixed_floats(op: Op) -> bool:
    return len({x.dtype for x in valid_layer(op).operands if x.dtype.inexact}) > 1


def _init_is_beyond_double(operand: Operand) -> bool:
    return operand.dtype.family == "integer" and int(operand.init) != float(operand.init)


def _init_wraps(operand: Operand) -> bool:
    lowest, highest = operand.accumulator.range
    return operand.dtype.family == "integer" and not lowest <= int(operand.init) <= highest


def _has_dynamic_shape(op: WrittenOp) -> bool:
    shapes = [value.shape for types in op.written.values() for value in types]
    return any(shape is None or None in shape for shape in shapes)


def _has_empty_attribute(op: WrittenOp) -> bool:
    _, *optional = op.attributes
    return op.twin.window.rank > 0 and not all(optional)


def _has_misshapen_padding(op: WrittenOp) -> bool:
    return any(isinstance(pair, int) or len(pair) != 2 for pair in op.attributes.padding)


def is_extreme(x: Array, dtype: DType) -> Array:
    highest = dtype.limits.max
    half = float(highest) / 2 if dtype.inexact else int(highest) // 2  # a double would round it
    return np.isfinite(x) & ((x > half) | (x < -half))


FORM: dict[str, Callable[[Op], bool]] = {
    "several_operands": lambda op: len(op.accumulators) > 1,
    "accumulator": has_other_accumulator,
    "custom_init": lambda op: valid_layer(op).has_custom_init,
    "init_argument": lambda op: op.form.init_as == InitAs.ARGUMENT,
    "init_vector": lambda op: op.form.init_as == InitAs.VECTOR,
    "omitted_attributes": lambda op: bool(op.form.omitted),
}
_RARE_FORM: dict[str, Callable[[Op], bool]] = {
    "mixed_floats": _has_mixed_floats,
    "bool_arithmetic": _reduced("bool", "add", "mul"),
    "bitwise_and": _reduced("integer", "and"),
    "bitwise_or": _reduced("integer", "or"),
    "half_body": _some_accumulator("float16", "bfloat16"),
    "wide_unsigned_body": _some_accumulator("uint16", "uint32", "uint64"),
    "zero_init": _some_operand(lambda operand: operand.init_array == 0),
    "init_beyond_double": _some_operand(_init_is_beyond_double),
    "init_wraps": _some_operand(_init_wraps),
}
_WRITTEN: dict[str, Callable[[WrittenOp], bool]] = {
    "signature": lambda op: bool(op.written),
    "written_body": lambda op: op.has_written_body,
    "written_results": lambda op: "results" in op.written,
    "dynamic_shape": _has_dynamic_shape,
    "slice_body": lambda op: any(value.shape for value in op.signature.body_results),
    "empty_attribute": _has_empty_attribute,
    "no_window": lambda op: "window_dimensions" in op.form.omitted,
    "misshapen_padding": _has_misshapen_padding,
}
_INTEGER_DATA: dict[str, Callable[[Array, DType], Array]] = {
    "negative": lambda x, _: x < 0,
    "extreme": is_extreme,
}
DATA: dict[str, Callable[[Array, DType], Array]] = _INTEGER_DATA | {
    "nan": lambda x, _: np.isnan(x),
    "infinity": lambda x, _: np.isinf(x),
    "negative_zero": lambda x, _: (x == 0) & np.signbit(x),
    "subnormal": lambda x, dtype: (x != 0) & (np.abs(x) < float(dtype.limits.tiny)),
}
DATA_WORDS = frozenset({*DATA, "tied_real_parts", "tied_keys", "identity_window"})
_DATA_BY_FAMILY = {"bool": {}, "integer": _INTEGER_DATA, "float": DATA, "complex": DATA}
MEASURES: dict[str, Callable[[Layer], int]] = {
    "rank": lambda layer: layer.window.rank,
    "step_rank": lambda layer: max(map(len, layer.before.shapes)),
    "elements": lambda layer: max(map(math.prod, layer.before.shapes)),
    "outputs": lambda layer: math.prod(layer.window.output_shape),
    "window_size": lambda layer: layer.window.size,
    "stride": lambda layer: max(layer.attributes.window_strides, default=1),
    "base_dilation": lambda layer: max(layer.attributes.base_dilations, default=1),
    "window_dilation": lambda layer: max(layer.attributes.window_dilations, default=1),
    "padding": lambda layer: max((max(a.low, a.high) for a in layer.window.axes), default=0),
    "gathered": lambda layer: math.prod(axis.windows * axis.span for axis in layer.window.axes),
    **AXIS_MEASURES,
}
RANKS = tuple(f"rank_{rank}" for rank in range(8))
GROUPS: dict[str, tuple[str, ...]] = {
    "Element type": tuple(DTYPES),
    "Reducer": (*REDUCERS, "mean"),
    "Layer": tuple(LAYER),
    "Steps before": tuple(STEPS),
    "Placement": tuple(PLACEMENT),
    "Rank": RANKS,
    "Geometry": tuple(GEOMETRY),
    "Form": (*FORM, "invalid"),
    "Data": tuple(DATA),
}
# Coverage and fuzzing count these. The other words are for limits and rules.
COUNTED = frozenset(name for group in GROUPS.values() for name in group)
VOCABULARY = COUNTED | {
    *("integer", "unsigned", "float", "complex"),
    *DATA_WORDS,
    *(f"rank_{rank}" for rank in range(MAX_RANK + 1)),
    *CONSTRAINTS,
    *RARE_GEOMETRY,
    *RARE_LAYER,
    *RARE_MEAN,
    *_RARE_FORM,
    *_WRITTEN,
}


@lru_cache(maxsize=4096)
def op_features(op: Op) -> frozenset[str]:
    """A written op has the geometry of its valid twin."""
    layer = valid_layer(op)
    found = {name for name, test in (GEOMETRY | RARE_GEOMETRY).items() if test(layer.window)}
    found.update(name for name, test in (FORM | _RARE_FORM).items() if test(op))
    found.update(layer.reducer_names)
    found |= layer_features(layer)
    found.add(f"rank_{layer.window.rank}")
    for operand, accumulator in zip(layer.operands, op.accumulators, strict=True):
        dtype = operand.dtype
        found |= {dtype.name, dtype.family, accumulator.name, accumulator.family}
        if dtype.numpy.kind == "u":
            found.add("unsigned")
    if isinstance(op, WrittenOp):
        found.update(name for name, test in _WRITTEN.items() if test(op))
        if broken := violations(op):
            found |= {"invalid", *broken}
    return frozenset(found)


def _values_hold(reals: Sequence[Array], dtype: DType) -> Iterator[str]:
    for name, test in _DATA_BY_FAMILY[dtype.family].items():
        if any(np.count_nonzero(test(values, dtype)) for values in reals):
            yield name


def array_features(arrays: Iterable[Array]) -> set[str]:
    return {name for x in arrays for name in _values_hold(parts(x), DTYPES[x.dtype.name])}


def _has_identity_window(window: Window, operand: Operand, array: Array) -> bool:
    """Whether a float min or max has a window of nothing but the infinity that it starts from."""
    is_extremum = operand.dtype.family == "float" and operand.reducer.name in ("min", "max")
    if not is_extremum or operand.has_custom_init:
        return False
    others = np.atleast_1d(array != operand.init_array)
    if others.all():
        return RARE_GEOMETRY["empty_window"](window)
    return not fold(window, np.logical_or, pad(window, others, np.array(False))).all()


def data_features(layer: Layer, inputs: Sequence[Array], directions: Sequence[Array]) -> set[str]:
    """What the arrays hold, together with a pad's value and any init that is not the identity."""
    found = array_features([*directions, *(inputs if layer.steps else ())])
    for operand, array in zip(layer.operands, map(layer.before.apply, inputs), strict=True):
        dtype, reals = operand.dtype, parts(array)
        if operand.has_custom_init:
            reals += parts(operand.init_array)
        found.update(_values_hold(reals, dtype))
        if _has_identity_window(layer.window, operand, array):
            found.add("identity_window")
        is_ordered = operand.reducer.name in ("min", "max")
        if dtype.family == "complex" and is_ordered and _has_ties(array, operand):
            found.add("tied_real_parts")
        if layer.joint and not operand.is_payload and _has_ties(array, operand):
            found.add("tied_keys")
    return found


def _has_ties(array: Array, operand: Operand) -> bool:
    real_parts = np.append(array.real, operand.init_array.real)
    return np.unique(real_parts).size < real_parts.size
