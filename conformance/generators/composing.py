"""A layer as a window and a few other ops, written once for the formats that have no autodiff."""

from collections.abc import Sequence
from typing import Protocol, TypeVar

from conformance.spec.before import Before, Stage
from conformance.spec.derivative import Derivative
from conformance.spec.dtypes import DType
from conformance.spec.layer import Layer
from conformance.spec.operand import Operand
from conformance.spec.reducers import REDUCERS
from conformance.spec.steps import Broadcast, Pad
from conformance.spec.window import Shape

V = TypeVar("V")  # a value in the program that is being written

# What this module cannot write, whatever the format.
CANNOT_COMPOSE = {
    "sharded": "only JAX splits an input over devices",
    "dynamic, slice or reshape or broadcast": "we write these steps only with static sizes",
    "dynamic, vjp, before or dynamic_window or base_dilation": (
        "the transposed padding would depend on the size"
    ),
}


class Ops(Protocol[V]):
    """A format's generator says in `cannot_express` which of the last two it lacks."""

    def scalar(self, number: int, dtype: DType) -> V: ...

    def convert(self, value: V, dtype: DType) -> V: ...

    def elementwise(self, op: str, left: V, right: V) -> V:
        """`op` is StableHLO's name. `right` may be a scalar, or have axes of size 1."""

    def step(self, stage: Stage, value: V) -> V: ...

    def window(self, layer: Layer, data: V) -> V:
        """The bare op on one operand, with a constant init."""

    def counts(self, layer: Layer, data: V) -> V:
        """A mean's divisors, where they differ from window to window."""

    def follow(self, layer: Layer, inputs: Sequence[V], tangents: Sequence[V]) -> list[V]:
        """For each window, the tangents of the element that the layer's reducer picks."""

    def select_and_scatter(self, layer: Layer, data: V, cotangent: V) -> V: ...


def after_steps(ops: Ops[V], before: Before, value: V, dynamic: Shape = ()) -> V:
    for stage in before.stages(dynamic):
        value = ops.step(stage, value)
    return value


def write_composed(ops: Ops[V], layer: Layer, arguments: Sequence[V]) -> list[V]:
    """The results of a mean or of a derivative."""
    count, core = len(layer.operands), layer.core

    def inputs() -> list[V]:
        return [after_steps(ops, layer.before, x, layer.dynamic) for x in arguments[:count]]

    if layer.derivative is None:
        return [_mean(ops, core, *inputs())]
    is_linear = layer.operands[0].reducer.name == "add"
    if layer.derivative == Derivative.VJP:
        cotangent = arguments[count]
        if is_linear:
            if layer.mean:
                cotangent = ops.elementwise("divide", cotangent, _divisor(ops, core, cotangent))
            gradient = ops.window(layer.transposed_sum, cotangent)
        else:
            gradient = _scattered(ops, core, inputs()[0], cotangent)
        return [_back_through(ops, layer.before, gradient, layer.operands[0].dtype)]
    for_tangents = layer.before.for_tangents()
    tangents = [after_steps(ops, for_tangents, t, layer.dynamic) for t in arguments[count:]]
    if not is_linear:
        return ops.follow(layer, inputs(), tangents)
    return [_mean(ops, core, *tangents) if layer.mean else ops.window(layer.linear_part, *tangents)]


def _divisor(ops: Ops[V], layer: Layer, data: V) -> V:
    assert layer.mean
    if layer.mean.has_one_divisor(layer.window):
        total, _ = layer.summing_layers
        return ops.scalar(layer.window.size, total.operands[0].accumulator)
    return ops.counts(layer, data)


def _mean(ops: Ops[V], layer: Layer, data: V) -> V:
    total, _ = layer.summing_layers
    dtype, wide = layer.operands[0].dtype, total.operands[0].accumulator
    divisor = _divisor(ops, layer, data)
    if dtype.inexact:
        return ops.elementwise("divide", ops.window(total, data), divisor)

    def with_number(op: str, value: V, number: int) -> V:
        return ops.elementwise(op, value, ops.scalar(number, wide))

    # With the type's least value taken off, the sum is not negative, so dividing rounds it down.
    # importers/means.py knows an integer mean by these very ops.
    least = int(dtype.limits.min)
    centred = with_number("subtract", ops.convert(data, wide), layer.zero_point)
    divisor = with_number("maximum", divisor, 1)
    lift = with_number("multiply", divisor, layer.zero_point - least)
    lifted = ops.elementwise("add", ops.window(total, centred), lift)
    plus_half = ops.elementwise("add", lifted, with_number("divide", divisor, 2))
    nearest = ops.elementwise("divide", plus_half, divisor)
    return ops.convert(with_number("add", nearest, least), dtype)


def _scattered(ops: Ops[V], layer: Layer, data: V, cotangent: V) -> V:
    """select_and_scatter has no base dilation, so a pad makes the holes."""
    window, (operand,) = layer.window, layer.operands
    if not window.has_holes:
        return ops.select_and_scatter(layer, data, cotangent)
    interior = tuple(axis.base_dilation - 1 for axis in window.axes)
    holes = Before(window.input_shape, (Pad(((0, 0),) * window.rank, interior, operand.init),))
    dense = layer.with_axes(a._replace(size=a.dilated, base_dilation=1) for a in window.axes)
    gradient = ops.select_and_scatter(dense, after_steps(ops, holes, data), cotangent)
    return _back_through(ops, holes, gradient, operand.dtype)


def _back_through(ops: Ops[V], before: Before, gradient: V, dtype: DType) -> V:
    """A gradient of the steps' result, which has that type, as one of their input."""
    for step, shape, _ in reversed(list(before.stages())):
        current = step.result_shape(shape)
        if isinstance(step, Broadcast):
            summing = Layer(step.summing_window(shape), (Operand.plain(dtype, REDUCERS["add"]),))
            gradient, current = ops.window(summing, gradient), summing.result_shape
        back = Before(current, tuple(step.transposed(shape)))
        gradient = after_steps(ops, back, gradient)
        dtype = back.converts[0].target if back.converts else dtype
    return gradient
