"""reduce_window in Relax: a sliding window, a reduction, and then init."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from tvm import relax, te, tirx, topi

Sizes = Sequence[int]


def output_shape(
    shape: Sizes,
    window_dimensions: Sizes,
    window_strides: Sizes,
    window_dilations: Sizes,
    base_dilations: Sizes,
    padding: Sequence[Sizes],
) -> list[int]:
    columns = zip(
        shape, window_dimensions, window_strides, window_dilations, base_dilations, padding
    )
    return [
        max(
            0,
            (max(0, (size - 1) * base + 1) + sum(pair) - (window - 1) * dilation - 1) // stride + 1,
        )
        for size, window, stride, dilation, base, pair in columns
    ]


def _sizes(value: Any) -> list[int]:
    return [int(size) for size in value.ty.shape]


def _windows(
    data: Any,
    init: Any,
    window_dimensions: Sizes,
    window_strides: Sizes,
    window_dilations: Sizes,
    base_dilations: Sizes,
    padding: Sequence[Sizes],
) -> Any:
    """A tensor whose axes are those of the output, then those of the window."""
    rank = len(data.shape)
    if rank == 0:
        return topi.reshape(data, [1])
    steps = [step if int(size) > 1 else 1 for size, step in zip(data.shape, base_dilations)]
    if max(steps) > 1:
        dense = data  # topi.nn.dilate cannot fill the holes with a run-time value

        def dilate(*at: Any) -> Any:
            real = tirx.all(*(index % step == 0 for index, step in zip(at, steps)))
            return tirx.if_then_else(
                real, dense(*(i // step for i, step in zip(at, steps))), init()
            )

        data = te.compute(
            [(n - 1) * step + 1 for n, step in zip(dense.shape, steps)], dilate, "dilate"
        )
    lows, highs = zip(*padding)
    if max(lows + highs) > 0:
        data = topi.nn.pad(data, [max(0, n) for n in lows], [max(0, n) for n in highs], init())
    if min(lows + highs) < 0:
        ends = [int(size) + min(0, high) for size, high in zip(data.shape, highs)]
        data = topi.strided_slice(data, [max(0, -low) for low in lows], ends, [1] * rank)
    spans = [
        (size - 1) * dilation + 1 for size, dilation in zip(window_dimensions, window_dilations)
    ]
    data = topi.sliding_window(data, 0, spans, list(window_strides))
    if spans != list(window_dimensions):
        ends = [int(size) for size in data.shape]
        data = topi.strided_slice(data, [0] * 2 * rank, ends, [1] * rank + list(window_dilations))
    return data


def _backwards(windows: Any) -> Any:
    """The same windows, each with its elements in reverse order."""
    for axis in range(len(windows.shape) // 2, len(windows.shape)):
        windows = topi.flip(windows, axis)
    return windows


def _fold(builder: Any, windows: list[Any], inits: list[Any], step: Any, neutral: Any) -> Any:
    """A reduction that Relax has no op for. `neutral` gives starting values for the types."""

    def fold(windows: list[Any], inits: list[Any]) -> Any:
        sizes = list(windows[0].shape)
        shape = sizes[: len(sizes) // 2]
        axes = [te.reduce_axis((0, size), f"k{n}") for n, size in enumerate(sizes[len(shape) :])]
        reducer = te.comm_reducer(step, neutral)
        folded = te.compute(shape, lambda *at: reducer(tuple(w(*at, *axes) for w in windows), axes))
        folded = folded if len(windows) > 1 else [folded]
        starts = [init() for init in inits]

        def result(n: int) -> Any:
            return te.compute(shape, lambda *at: step(starts, [part(*at) for part in folded])[n])

        return [result(n) for n in range(len(windows))]

    return builder.emit_te(fold, windows, inits)


def _logaddexp(a: Any, b: Any) -> Any:
    dtype = str(a.ty.dtype)
    if dtype.endswith("16"):  # TVM has no log1p for half precision
        return _logaddexp(a.astype("float32"), b.astype("float32")).astype(dtype)
    gap = a - b
    total = tirx.max(a, b) + tirx.log1p(tirx.exp(-tirx.abs(gap)))
    return tirx.Select(tirx.isnan(gap), a + b, total)


def _end(dtype: Any, top: bool) -> Any:
    if "float" in str(dtype):
        return tirx.const(float("inf" if top else "-inf"), dtype)
    return tirx.max_value(dtype) if top else tirx.min_value(dtype)


def reduce_window(builder: Any, data: Any, init: Any, reducer: str, **window: Any) -> Any:
    """Emit the op for a statically shaped `data` and a 0-d `init`, and return its result."""
    shape, dtype = output_shape(_sizes(data), **window), str(data.ty.dtype)
    if 0 in shape:
        return builder.emit(relax.op.zeros(shape, dtype))
    windows = builder.emit_te(_windows, data, init, **window)
    axes = list(range(len(shape), windows.ty.ndim))
    every, some = reducer in ("and", "min", "mul"), reducer in ("or", "max", "add")
    if dtype == "bool" and (every or some):
        reduced = (relax.op.min if every else relax.op.max)(relax.op.astype(windows, "int8"), axes)
        join = relax.op.logical_and if every else relax.op.logical_or
        return builder.emit(join(relax.op.astype(reduced, "bool"), init))
    relax_ops = {
        "add": (relax.op.sum, relax.op.add),
        "mul": (relax.op.prod, relax.op.multiply),
        "min": (relax.op.min, relax.op.minimum),
        "max": (relax.op.max, relax.op.maximum),
    }
    if reducer in relax_ops:
        reduce, join = relax_ops[reducer]
        return builder.emit(join(reduce(windows, axes), init))
    step, neutral = {
        "and": (tirx.bitwise_and, lambda t: (tirx.bitwise_not(tirx.const(0, t)),)),
        "or": (tirx.bitwise_or, lambda t: (tirx.const(0, t),)),
        "logaddexp": (_logaddexp, lambda t: (_end(t, top=False),)),
    }[reducer]
    return _fold(builder, [windows], [init], lambda a, b: (step(a[0], b[0]),), neutral)


def mean(builder: Any, data: Any, wide: str, zero_point: int, counted: Any, **window: Any) -> Any:
    """Emit a mean whose sum has the type `wide`.

    `counted` is the shape and window over which ones sum to the divisors, or None for a constant.
    """
    op, dtype = relax.op, str(data.ty.dtype)
    is_float = "float" in dtype
    shape = output_shape(_sizes(data), **window)
    if 0 in shape:
        return builder.emit(op.zeros(shape, wide if is_float else dtype))

    def constant(number: int) -> Any:
        return builder.emit(op.astype(relax.const(number, "int64"), wide))

    def total(values: Any, attributes: Any) -> Any:
        return reduce_window(builder, builder.emit(values), constant(0), "add", **attributes)

    divisor = constant(math.prod(window["window_dimensions"]))
    if counted:
        divisor = total(op.ones(counted[0], wide), counted[1])
    if is_float:
        return builder.emit(op.divide(total(op.astype(data, wide), window), divisor))
    centred = total(op.subtract(op.astype(data, wide), constant(zero_point)), window)
    divisor = op.maximum(divisor, constant(1))
    nearest = op.floor_divide(op.add(centred, op.floor_divide(divisor, constant(2))), divisor)
    return builder.emit(op.astype(op.add(nearest, constant(zero_point)), dtype))


def _ieee_extremum(a: Any, b: Any, largest: bool) -> Any:
    """A max or min in which NaN wins, and -0 lies below +0."""
    dtype = a.ty.dtype
    a_bits, b_bits = (tirx.reinterpret(f"uint{dtype.bits}", value) for value in (a, b))
    # Equal values differ at most in the sign bit of a zero.
    tie = tirx.reinterpret(dtype, a_bits & b_bits if largest else a_bits | b_bits)
    a_wins = tirx.any(tirx.isnan(a), a > b if largest else a < b)
    return tirx.Select(a == b, tie, tirx.Select(a_wins, a, b))


def ieee_reduce_window(builder: Any, data: Any, init: Any, reducer: str, **window: Any) -> Any:
    """As `reduce_window`, but right for infinities, NaN and signed zeros, where Relax is not."""
    if "float" not in str(data.ty.dtype) or 0 in output_shape(_sizes(data), **window):
        return reduce_window(builder, data, init, reducer, **window)
    steps: dict[str, tuple[Any, float]] = {
        "add": (lambda a, b: a + b, -0.0),
        "mul": (lambda a, b: a * b, 1.0),
        "min": (lambda a, b: _ieee_extremum(a, b, largest=False), float("inf")),
        "max": (lambda a, b: _ieee_extremum(a, b, largest=True), float("-inf")),
    }
    step, neutral = steps[reducer]
    windows = builder.emit_te(_windows, data, init, **window)
    return _fold(
        builder,
        [windows],
        [init],
        lambda a, b: (step(a[0], b[0]),),
        lambda dtype: (tirx.const(neutral, dtype),),
    )


def select_window(
    builder: Any, data: list[Any], inits: list[Any], compare: str, **window: Any
) -> list[Any]:
    """Emit a joint reduction that keeps the (key, payload) whose key wins the comparison."""
    shape = output_shape(_sizes(data[0]), **window)
    if 0 in shape:
        return [builder.emit(relax.op.zeros(shape, value.ty.dtype)) for value in data]

    largest = compare.startswith("G")

    def pick(a: Any, b: Any) -> Any:
        # Other ties go to `b`, so that the starting pair never outlives a real one.
        first = a[0] > b[0] if largest else a[0] < b[0]
        if compare.endswith("T"):
            first = tirx.any(first, tirx.all(a[0] == b[0], a[1] < b[1]))
        return tuple(tirx.Select(first, *pair) for pair in zip(a, b))

    def neutral(key: Any, payload: Any) -> Any:
        return _end(key, top=not largest), _end(payload, top=True)

    windows = [builder.emit_te(_windows, *pair, **window) for pair in zip(data, inits)]
    if compare.endswith("E"):  # the first of the tied pairs must be the last one seen
        windows = [builder.emit_te(_backwards, each) for each in windows]
    picked = _fold(builder, windows, inits, pick, neutral)
    return [builder.emit(picked[0]), builder.emit(picked[1])]
