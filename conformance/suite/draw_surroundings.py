"""Random steps, derivatives and placements around a random window."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from random import Random

from conformance.spec.before import Before
from conformance.spec.derivative import Derivative
from conformance.spec.dtypes import DTYPES, DType, format_value, parse_value
from conformance.spec.layer import Layer
from conformance.spec.placement import Sharding
from conformance.spec.steps import Broadcast, Convert, Pad, Reshape, Reverse, Slice, Step, Transpose
from conformance.spec.window import Axis, Shape
from conformance.suite.draw import draw_op
from conformance.suite.draw_layers import draw_layer
from conformance.suite.geometries import weighted

# Steps are drawn backwards: from a result's shape, to a step and the shape of its input.
Drawn = tuple[Step, Shape]
_MOST_ELEMENTS = 200_000


def _pad(rng: Random, result: Shape, value: str) -> Drawn:
    edges, interior, shape = [], [], []
    crops, has_holes = rng.random() < 0.5, rng.random() < 0.3
    for size in result:
        amounts = (0, 0, 1, 1, 2, -1, -1, -2) if crops else (0, 0, 1, 1, 2)
        low, high = (rng.choice(amounts) for _ in range(2)) if rng.random() < 0.7 else (0, 0)
        gap = rng.choice((0, 1, 1, 2)) if has_holes else 0
        source = Axis(max(1, (size - low - high + gap) // (gap + 1)), base_dilation=gap + 1)
        edges.append((low, size - low - source.dilated))
        interior.append(gap)
        shape.append(source.size)
    return Pad(tuple(edges), tuple(interior), value), tuple(shape)


def _slice(rng: Random, result: Shape) -> Drawn:
    start, limit, strides, shape = [], [], [], []
    for size in result:
        start.append(rng.choice((0, 0, 1, 2)))
        strides.append(rng.choice((1, 1, 1, 2, 3)))
        limit.append(start[-1] + Axis(size, base_dilation=strides[-1]).dilated)
        shape.append(limit[-1] + rng.choice((0, 0, 1, 2)))
    return Slice(tuple(start), tuple(limit), tuple(strides)), tuple(shape)


def _transpose(rng: Random, result: Shape) -> Drawn:
    permutation = rng.sample(range(len(result)), len(result))
    shape = tuple(result[permutation.index(at)] for at in range(len(result)))
    return Transpose(tuple(permutation)), shape


def _reverse(rng: Random, result: Shape) -> Drawn:
    axes = rng.sample(range(len(result)), rng.randint(1, len(result)))
    return Reverse(tuple(sorted(axes))), result


def _reshape(rng: Random, result: Shape) -> Drawn:
    at, shape = rng.randrange(len(result)), list(result)
    factor = rng.choice([n for n in (1, 2, 3, 4) if result[at] % n == 0])
    if at + 1 < len(result) and rng.random() < 0.5:
        shape[at : at + 2] = [result[at] * result[at + 1]]
    else:
        shape[at : at + 1] = [result[at] // factor, factor]
    return Reshape(result), tuple(shape)


def _broadcast(rng: Random, result: Shape) -> Drawn:
    dimensions = tuple(at for at in range(len(result)) if rng.random() < 0.7)
    shape = tuple(result[at] if rng.random() < 0.7 else 1 for at in dimensions)
    return Broadcast(result, dimensions), shape


_MOVING_STEPS: dict[str, Callable[[Random, Shape], Drawn]] = {
    "slice": _slice,
    "transpose": _transpose,
    "reverse": _reverse,
    "reshape": _reshape,
    "broadcast": _broadcast,
}
_STEPS = {"pad": 5.0, "convert": 1.5} | dict.fromkeys(_MOVING_STEPS, 1.0)


def _pad_value(rng: Random, layer: Layer, dtype: DType) -> str:
    """Compilers fold a pad whose value is init."""
    init = layer.operands[0].init if dtype == layer.operands[0].dtype else "0"
    text = rng.choice((init, init, init, "0", "0", "1", "-3"))
    return format_value(dtype.numpy.type(parse_value(text, dtype)))


def _with_steps(rng: Random, layer: Layer) -> Layer:
    shape, dtype = layer.window.input_shape, layer.operands[0].dtype
    steps: list[Step] = []
    for _ in range(weighted(rng, {1: 6, 2: 3, 3: 1})):
        key = weighted(rng, _STEPS)
        if key == "convert":
            converts = (Convert(source, dtype) for source in DTYPES.values())
            convert = rng.choice([each for each in converts if each.is_exact])
            if convert.source != dtype:
                steps.append(convert)
                dtype = convert.source
        elif shape:
            if key == "pad":
                step, shape = _pad(rng, shape, _pad_value(rng, layer, dtype))
            else:
                step, shape = _MOVING_STEPS[key](rng, shape)
            steps.append(step)
    return layer.with_before(Before(shape, tuple(reversed(steps))))


def _some_axis(rng: Random, layer: Layer) -> int:
    """More often than not, one that windows move along."""
    moving = list(layer.window.moving_axes)
    return rng.choice(moving if moving and rng.random() < 0.7 else range(layer.window.rank))


def _in_equal_shards(layer: Layer, at: int, devices: int) -> Layer:
    axes = list(layer.window.axes)
    axis, size = axes[at], -(-axes[at].size // devices) * devices
    axes[at] = axis._replace(size=size)
    if axis.window == axis.size and axis.size - 1 in (axis.low, axis.high):  # keep a scan a scan
        side = "low" if axis.low == axis.size - 1 else "high"
        axes[at] = axes[at]._replace(window=size, **{side: size - 1})
    return layer.with_axes(axes)


def _surround(rng: Random, layer: Layer, parts: set[str]) -> Layer:
    """ValueError if the parts that are drawn do not fit together."""
    if not layer.window.rank and parts & {"sharded", "dynamic"}:
        raise ValueError("it has no axis")
    if "sharded" in parts:
        sharding = Sharding(_some_axis(rng, layer), rng.choice((2, 2, 2, 3, 4, 4, 8)))
        if rng.random() < 0.85:
            layer = _in_equal_shards(layer, sharding.axis, sharding.devices)
        layer = replace(layer, sharding=sharding)
    if "before" in parts:
        layer = _with_steps(rng, layer)
    if "derivative" in parts:
        layer = replace(
            layer, derivative=rng.choice((Derivative.VJP, Derivative.VJP, Derivative.JVP))
        )
    if "dynamic" in parts:
        axes = {_some_axis(rng, layer) for _ in range(rng.choice((1, 1, 2)))}
        layer = layer.with_axes(layer.window.axes, dynamic=tuple(sorted(axes)))
    if layer.input_size > _MOST_ELEMENTS:
        raise ValueError("it is too large")
    return layer


def draw_surrounded(rng: Random) -> Layer:
    """A layer with one or more of steps, a derivative, a dynamic axis and sharding."""
    chances = {"before": 0.4, "derivative": 0.4, "dynamic": 0.18, "sharded": 0.22}
    parts = {part for part, chance in chances.items() if rng.random() < chance}
    parts = parts or {weighted(rng, chances)}
    while True:
        op = draw_layer(rng) if rng.random() < 0.25 else draw_op(rng)
        if isinstance(op, Layer):
            with suppress(ValueError):
                return _surround(rng, op, parts)
