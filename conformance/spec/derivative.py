"""Which derivative a layer computes in place of its value."""

from collections.abc import Sequence
from enum import StrEnum

from conformance.spec.operand import Operand
from conformance.spec.window import Axis, Window


class Derivative(StrEnum):
    VJP = "vjp"  # from a cotangent of the result to the input's gradient
    JVP = "jvp"  # from the inputs' tangents to those of the results

    @property
    def direction(self) -> str:
        """The name of what it is given besides the inputs."""
        return "cotangent" if self == Derivative.VJP else "tangent"

    def check(self, operands: Sequence[Operand]) -> None:
        first = operands[0]
        if first.reducer.is_joint:
            if self == Derivative.VJP:
                raise ValueError(f"{first.reducer.name} has only a jvp")
        elif len(operands) > 1 or first.reducer.name not in ("add", "max", "min"):
            raise ValueError("a derivative is of one add, mean, max or min, or of a joint reducer")
        if any(operand.accumulator != operand.dtype for operand in operands):
            raise ValueError("a derivative takes no accumulator")


def transposed_window(window: Window) -> Window:
    """It sums, for each element of the input, the cotangents of the windows that hold it."""
    return Window(tuple(map(_transposed_axis, window.axes)))


def _transposed_axis(axis: Axis) -> Axis:
    unpadded = Axis(
        axis.windows,
        axis.window,
        stride=axis.base_dilation,
        base_dilation=axis.stride,
        window_dilation=axis.window_dilation,
    )
    low = axis.span - 1 - axis.low
    padded = axis.dilated + axis.span - 1
    return unpadded._replace(low=low, high=padded - low - unpadded.dilated)
