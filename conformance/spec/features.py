"""One vocabulary for what is special about a case.

Backend limits, known issues, filters, fuzzing, triggers and coverage all speak it.
"""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np

from conformance.spec.constraints import CONSTRAINTS, violations
from conformance.spec.dtypes import DTYPES, Array, DType, parts
from conformance.spec.op import ATTRIBUTES, MAX_RANK, Axis, Op
from conformance.spec.reducers import REDUCERS


def _some_axis(test: Callable[[Axis], object]) -> Callable[[Op], bool]:
    return lambda op: any(test(axis) for axis in op.axes)


def _moving(op: Op) -> list[Axis]:
    return [axis for axis in op.axes if axis[1:] != (1, 1, 1, 1, 0, 0)]


def _scan(op: Op, low: int, high: int) -> bool:
    moving = _moving(op)
    size = moving[0].size if moving else 0
    return moving == [Axis(size, size, 1, 1, 1, low * (size - 1), high * (size - 1))]


def _near_scan(op: Op) -> bool:
    def resembles(axis: Axis) -> bool:
        reach = max(axis.low, axis.high)
        return axis.size > 2 and abs(axis.window - axis.size) <= 1 and reach >= axis.size - 2

    return any(map(resembles, op.axes)) and not (_scan(op, 1, 0) or _scan(op, 0, 1))


def _spatial(op: Op) -> bool:
    """Whether the op is rank 4 and leaves its first and last axes alone."""
    outer = [(a.window, a.stride, a.low, a.high) for a in op.axes[::3]]
    return op.rank == 4 and outer == [(1, 1, 0, 0)] * 2


def _pool(op: Op) -> bool:
    def same(axis: Axis) -> tuple[int, int]:
        return same_padding(axis.size, axis.span, axis.stride)

    plain = op.at_default("base_dilations") and op.at_default("window_dilations")
    padded_alike = op.at_default("padding") or all((a.low, a.high) == same(a) for a in op.axes)
    return _spatial(op) and plain and padded_alike


def same_padding(size: int, span: int, stride: int) -> tuple[int, int]:
    total = max(0, (-(-size // stride) - 1) * stride + span - size)
    return total // 2, total - total // 2


def _some_operand(family: str, *reducers: str) -> Callable[[Op], bool]:
    """Whether one operand has both. In a condition, the two words may describe different ones."""
    return lambda op: any(
        dtype.family == family and reducer.name in reducers
        for dtype, reducer in zip(op.dtypes, op.reducers, strict=True)
    )


def _some_accumulator(*names: str) -> Callable[[Op], bool]:
    return lambda op: any(dtype.name in names for dtype in op.accumulators)


def _init_beyond_double(op: Op) -> bool:
    integers = (init.item() for init in op.init_arrays if init.dtype.kind in "iu")
    return any(float(value) != value for value in integers)


def _cropped_away(axis: Axis) -> bool:
    crop = max(0, -axis.low) + max(0, -axis.high)
    return crop > 0 and crop >= axis.dilated


GEOMETRY: dict[str, Callable[[Op], bool]] = {
    "unit_window": lambda op: all(axis.window == 1 for axis in op.axes),
    "multi_axis_window": lambda op: sum(axis.window > 1 for axis in op.axes) > 1,
    "long_window": _some_axis(lambda a: a.window >= 32),
    "stride": _some_axis(lambda a: a.stride > 1),
    "leftover": _some_axis(lambda a: a.windows and (a.padded - a.span) % a.stride),
    "padding": _some_axis(lambda a: max(a.low, a.high) > 0),
    "uneven_padding": _some_axis(lambda a: max(a.low, 0) != max(a.high, 0)),
    "padding_only_window": _some_axis(lambda a: a.windows and max(a.low, a.high) >= a.span),
    "negative_padding": _some_axis(lambda a: min(a.low, a.high) < 0),
    "cropped_away": _some_axis(_cropped_away),
    "base_dilation": _some_axis(lambda a: a.base_dilation > 1),
    "window_dilation": _some_axis(lambda a: a.window_dilation > 1),
    "empty_input": lambda op: 0 in op.shape,
    "empty_output": lambda op: 0 in op.output_shape,
    "large": lambda op: math.prod(op.shape) >= 4096,
    "prefix_scan": lambda op: _scan(op, 1, 0),
    "suffix_scan": lambda op: _scan(op, 0, 1),
    "near_scan": _near_scan,
    "scan_padding": _some_axis(lambda a: a.window == a.size > 1 and a.size - 1 in (a.low, a.high)),
    "spatial": _spatial,
    "pool": _pool,
}
FORM: dict[str, Callable[[Op], bool]] = {
    "several_operands": lambda op: len(op.dtypes) > 1,
    "accumulator": lambda op: op.accumulators != op.dtypes,
    "custom_init": lambda op: op.inits != op.identities,
    "init_argument": lambda op: op.init_as == "argument",
    "init_vector": lambda op: op.init_as == "vector",
    "omitted_attributes": lambda op: bool(op.omitted),
}
DATA: dict[str, Callable[[Array, DType], Array]] = {
    "negative": lambda x, _: x < 0,
    "extreme": lambda x, d: np.isfinite(x) & ((x > _half(d)) | (x < -_half(d))),
    "nan": lambda x, _: np.isnan(x),
    "infinity": lambda x, _: np.isinf(x),
    "negative_zero": lambda x, _: (x == 0) & np.signbit(x),
    "subnormal": lambda x, d: (x != 0) & (np.abs(x) < float(d.limits.tiny)),
}
MEASURES: dict[str, Callable[[Op], int]] = {
    "rank": lambda op: op.rank,
    "elements": lambda op: math.prod(op.shape),
    "outputs": lambda op: math.prod(op.output_shape),
    "window_size": lambda op: op.window_size,
    "base_dilation": lambda op: max((axis.base_dilation for axis in op.axes), default=1),
    "gathered": lambda op: math.prod(axis.windows * axis.span for axis in op.axes),
}
RANKS = tuple(f"rank_{rank}" for rank in range(8))
GROUPS: dict[str, tuple[str, ...]] = {
    "Element type": tuple(DTYPES),
    "Reducer": tuple(REDUCERS),
    "Rank": RANKS,
    "Geometry": tuple(GEOMETRY),
    "Form": (*FORM, "invalid"),
    "Data": tuple(DATA),
}
COUNTED = frozenset(name for group in GROUPS.values() for name in group)
# For limits and rules only: coverage and fuzzing do not count these.
UNCOUNTED: dict[str, Callable[[Op], object]] = {
    "lone_window": _some_axis(lambda a: a.windows == 1 and a.padded > a.span),
    "reduced_axis": _some_axis(lambda a: a.windows == 1 < a.window),
    "dilated_batch_axis": _some_axis(lambda a: a.window == a.stride == 1 < a.base_dilation),
    "padded_unit_axis": _some_axis(lambda a: a.size == 1 and a.high > 0),
    "mixed_floats": lambda op: len({dtype for dtype in op.dtypes if dtype.inexact}) > 1,
    "bool_arithmetic": _some_operand("bool", "add", "mul"),
    "bitwise_and": _some_operand("integer", "and"),
    "bitwise_or": _some_operand("integer", "or"),
    "half_body": _some_accumulator("float16", "bfloat16"),
    "wide_unsigned_body": _some_accumulator("uint16", "uint32", "uint64"),
    "zero_init": lambda op: any(init == 0 for init in op.init_arrays),
    "init_beyond_double": _init_beyond_double,
    "signature": lambda op: op.signature.written(),
    "written_body": lambda op: op.signature.written().keys() & {"body_arguments", "body_results"},
    "written_results": lambda op: op.signature.results is not None,
    "dynamic_shape": lambda op: any(
        value.shape is None or None in value.shape
        for values in op.signature.written().values()
        for value in values
    ),
    "slice_body": lambda op: any(value.shape for value in op.signature.body_results or ()),
    "empty_attribute": lambda op: op.rank and any(not getattr(op, key) for key in ATTRIBUTES[1:]),
    "no_window": lambda op: "window_dimensions" in op.omitted,
    "misshapen_padding": lambda op: any(isinstance(p, int) or len(p) != 2 for p in op.padding),
}
VOCABULARY = COUNTED | {
    "integer",
    "unsigned",
    "float",
    "complex",
    "tied_real_parts",
    *(f"rank_{rank}" for rank in range(MAX_RANK + 1)),
    *CONSTRAINTS,
    *UNCOUNTED,
}


def _half(dtype: DType) -> float:
    return float(dtype.limits.max) / 2


@lru_cache(maxsize=4096)
def op_features(op: Op) -> frozenset[str]:
    found = {name for name, test in (UNCOUNTED | GEOMETRY | FORM).items() if test(op)}
    found |= {word for dtype in op.dtypes + op.accumulators for word in (dtype.name, dtype.family)}
    found |= {"unsigned" for dtype in op.dtypes if dtype.name.startswith("u")}
    found |= {reducer.name for reducer in op.reducers} | {f"rank_{op.rank}"}
    if broken := violations(op):
        found |= {"invalid", *broken}
    return frozenset(found)


def data_features(op: Op, inputs: Sequence[Array]) -> set[str]:
    """What the inputs hold, together with any init that is not the identity."""
    found: set[str] = set()
    for n, (array, dtype) in enumerate(zip(inputs, op.dtypes, strict=True)):
        arrays = [array] if op.inits[n] == op.identities[n] else [array, op.init_arrays[n]]
        names = list(DATA)[: None if dtype.inexact else 2 if dtype.family == "integer" else 0]
        if dtype.family == "complex":
            reals = np.append(array.real, op.init_arrays[n].real)
            found.update(["tied_real_parts"] * (np.unique(reals).size < reals.size))
        for part in (part for values in arrays for part in parts(values)):
            found.update(name for name in names if np.count_nonzero(DATA[name](part, dtype)))
    return found
