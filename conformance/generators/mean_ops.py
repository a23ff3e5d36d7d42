"""A mean as a window and elementwise ops, for the formats that have no op for it."""

from typing import Protocol, TypeVar

from conformance.spec.dtypes import DType
from conformance.spec.layer import Layer
from conformance.spec.window import Shape

V = TypeVar("V")  # a value in the program that is being written


class Ops(Protocol[V]):
    def filled(self, number: int, dtype: DType, shape: Shape) -> V: ...

    def convert(self, value: V, dtype: DType) -> V: ...

    def elementwise(self, op: str, left: V, right: V) -> V:
        """`op` is StableHLO's name. `right` may have fewer axes, or axes of size 1."""

    def window(self, layer: Layer, data: V) -> V:
        """The bare op on one operand, with a constant init."""

    def counts(self, layer: Layer) -> V:
        """A mean's divisors, where they differ from window to window."""


def write_mean(ops: Ops[V], layer: Layer, data: V) -> V:
    assert layer.mean
    total, _ = layer.summing_layers
    dtype, wide = layer.operands[0].dtype, total.operands[0].accumulator
    if layer.mean.has_one_divisor(layer.window):
        divisor = ops.filled(layer.window.size, wide, ())
    else:
        divisor = ops.counts(layer)
    if dtype.inexact:
        return ops.elementwise("divide", ops.window(total, data), divisor)

    def with_number(op: str, value: V, number: int) -> V:
        return ops.elementwise(op, value, ops.filled(number, wide, ()))

    # With the type's least value taken off, the sum is not negative, so dividing rounds it down.
    least = int(dtype.limits.min)
    centred = with_number("subtract", ops.convert(data, wide), layer.zero_point)
    divisor = with_number("maximum", divisor, 1)
    lift = with_number("multiply", divisor, layer.zero_point - least)
    lifted = ops.elementwise("add", ops.window(total, centred), lift)
    plus_half = ops.elementwise("add", lifted, with_number("divide", divisor, 2))
    nearest = ops.elementwise("divide", plus_half, divisor)
    return ops.convert(with_number("add", nearest, least), dtype)
