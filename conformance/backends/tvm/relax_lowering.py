"""reduce_window in Relax: a sliding window, a reduction, and then init."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from tvm import relax, te, tirx, topi

Sizes = Sequence[int]


def output_shape(
    shape: Sequence[Any],
    window_dimensions: Sizes,
    window_strides: Sizes,
    window_dilations: Sizes,
    base_dilations: Sizes,
    padding: Sequence[Sizes],
) -> list[Any]:
    """A size may be a symbol, which is taken to be large enough for a window."""
    columns = zip(
        shape, window_dimensions, window_strides, window_dilations, base_dilations, padding
    )
    sizes = []
    for size, window, stride, dilation, base, (low, high) in columns:
        padded = low + _at_least_zero((size - 1) * base + 1) + high
        sizes.append(_at_least_zero((padded - (window - 1) * dilation - 1) // stride + 1))
    return sizes


def _at_least_zero(size: Any) -> Any:
    return max(0, size) if isinstance(size, int) else size


def _plain(shape: Any) -> list[Any]:
    """Python's integers for the sizes that are known."""
    return [int(size) if isinstance(size, tirx.IntImm) else size for size in shape]


def _is_empty(shape: Sequence[Any]) -> bool:
    return any(isinstance(size, int) and size == 0 for size in shape)


def _sizes(value: Any) -> list[Any]:
    return _plain(value.ty.shape)


def dilate(dense: Any, fill: Any, dilations: Sizes) -> Any:
    """topi.nn.dilate cannot fill the holes with a run-time value."""
    sizes = _plain(dense.shape)
    steps = [1 if isinstance(n, int) and n <= 1 else step for n, step in zip(sizes, dilations)]
    if max(steps) == 1:
        return topi.identity(dense)

    def element(*at: Any) -> Any:
        real = tirx.all(*(index % step == 0 for index, step in zip(at, steps)))
        return tirx.if_then_else(real, dense(*(i // step for i, step in zip(at, steps))), fill())

    return te.compute([(n - 1) * step + 1 for n, step in zip(sizes, steps)], element, "dilate")


def _sliced(data: Any, starts: Sizes, ends: Sequence[Any], strides: Sizes) -> Any:
    if all(isinstance(end, int) for end in ends):
        return topi.strided_slice(data, list(starts), list(ends), list(strides))
    shape = [(end - start - 1) // step + 1 for start, end, step in zip(starts, ends, strides)]
    return te.compute(
        shape, lambda *at: data(*(s + i * step for s, i, step in zip(starts, at, strides))), "slice"
    )


def crop(data: Any, padding: Sequence[Sizes]) -> Any:
    """What the negative numbers in the padding do."""
    ends = [size + min(0, high) for size, (_, high) in zip(_plain(data.shape), padding)]
    return _sliced(data, [max(0, -low) for low, _ in padding], ends, [1] * len(ends))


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
    if max(base_dilations) > 1:
        data = dilate(data, init, base_dilations)
    lows, highs = zip(*padding)
    if max(lows + highs) > 0:
        data = topi.nn.pad(data, [max(0, n) for n in lows], [max(0, n) for n in highs], init())
    if min(lows + highs) < 0:
        data = crop(data, padding)
    spans = [
        (size - 1) * dilation + 1 for size, dilation in zip(window_dimensions, window_dilations)
    ]
    data = topi.sliding_window(data, 0, spans, list(window_strides))
    if spans != list(window_dimensions):
        strides = [1] * rank + list(window_dilations)
        data = _sliced(data, [0] * 2 * rank, _plain(data.shape), strides)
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
    """Emit the op for `data` and a 0-d `init`, and return its result."""
    shape, dtype = output_shape(_sizes(data), **window), str(data.ty.dtype)
    if _is_empty(shape):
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
    if "float" not in str(data.ty.dtype) or _is_empty(output_shape(_sizes(data), **window)):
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
    """Emit a joint reduction that keeps the key that wins the comparison, with its payloads."""
    shape = output_shape(_sizes(data[0]), **window)
    if _is_empty(shape):
        return [builder.emit(relax.op.zeros(shape, value.ty.dtype)) for value in data]

    largest = compare.startswith("G")

    def pick(a: Any, b: Any) -> Any:
        # Other ties go to `b`, so that the starting pair never outlives a real one.
        first = a[0] > b[0] if largest else a[0] < b[0]
        if compare.endswith("T"):
            first = tirx.any(first, tirx.all(a[0] == b[0], a[1] < b[1]))
        return tuple(tirx.Select(first, *pair) for pair in zip(a, b))

    def neutral(*dtypes: Any) -> Any:
        key, *payloads = dtypes
        return (_end(key, top=not largest), *(_end(payload, top=True) for payload in payloads))

    windows = [builder.emit_te(_windows, *pair, **window) for pair in zip(data, inits)]
    if compare.endswith("E"):  # the first of the tied pairs must be the last one seen
        windows = [builder.emit_te(_backwards, each) for each in windows]
    picked = _fold(builder, windows, inits, pick, neutral)
    return [builder.emit(picked[n]) for n in range(len(data))]
