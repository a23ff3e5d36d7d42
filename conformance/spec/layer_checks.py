"""Which parts of a layer go together. Each check raises a ValueError that users see."""

from typing import TYPE_CHECKING

from conformance.spec.before import Before
from conformance.spec.derivative import Derivative
from conformance.spec.form import InitAs
from conformance.spec.mean import can_average
from conformance.spec.quantization import QUANTIZED_TYPES, Quantization

if TYPE_CHECKING:
    from conformance.spec.layer import Layer


def check_layer(layer: "Layer") -> None:
    if not layer.operands:
        raise ValueError("a layer needs an operand")
    if layer.joint and [operand.is_payload for operand in layer.operands] != [False, True]:
        raise ValueError("a joint reducer takes keys and payloads")
    if layer.mean:
        _check_mean(layer)
    if layer.quantization:
        _check_quantization(layer, layer.quantization)
    if layer.steps:
        _check_steps(layer, layer.before)
    if layer.derivative:
        _check_derivative(layer, layer.derivative)
    if layer.dynamic or layer.sharding:
        _check_placement(layer)


def _check_mean(layer: "Layer") -> None:
    operand, *others = layer.operands
    if others or operand.reducer.name != "add":
        raise ValueError("a mean stands alone and takes one operand")
    if not can_average(operand.dtype):
        raise ValueError(f"mean is not defined on {operand.dtype.name}")
    if operand.has_custom_init or layer.form.init_as != InitAs.CONSTANT:
        raise ValueError("a mean has no init")
    if operand.accumulator != operand.dtype and not operand.dtype.inexact:
        raise ValueError("an integer mean has no accumulator: its sum is exact")


def _check_quantization(layer: "Layer", quantization: Quantization) -> None:
    operand = layer.operands[0]
    if layer.reducer_names not in (("max",), ("min",), ("mean",)):
        raise ValueError("quantization goes with one operand, and max, min or mean")
    if operand.dtype.name not in QUANTIZED_TYPES or operand.accumulator != operand.dtype:
        raise ValueError("quantization goes with i8, u8 or i16, and no accumulator")
    if not operand.dtype.limits.min <= quantization.zero_point <= operand.dtype.limits.max:
        raise ValueError(f"{operand.dtype.name} cannot hold {quantization.zero_point}")


def _check_steps(layer: "Layer", before: Before) -> None:
    if before.shapes[-1] != layer.window.input_shape:
        raise ValueError(f"the steps give {list(before.shapes[-1])}, which the window lacks")
    if before.converts and (len(layer.operands) > 1 or layer.quantization):
        raise ValueError("convert goes with one operand, and no quantization")
    for operand in layer.operands:
        before.check_types(operand.dtype)


def _check_derivative(layer: "Layer", derivative: Derivative) -> None:
    derivative.check(layer.operands)
    if not layer.differentiated or any(x.dtype.family == "complex" for x in layer.operands):
        raise ValueError("a derivative needs real floats")
    if layer.takes_inits:
        raise ValueError("a derivative takes a constant init")


def _check_placement(layer: "Layer") -> None:
    shape = layer.input_shape
    for at in (*layer.dynamic, *([layer.sharding.axis] if layer.sharding else ())):
        if not 0 <= at < len(shape):
            raise ValueError(f"the shape {list(shape)} has no axis {at}")
    if len(set(layer.dynamic_at_the_window)) < len(layer.dynamic):
        raise ValueError("a reshape merges two dynamic axes")
    for at, after in zip(layer.dynamic, layer.dynamic_at_the_window, strict=True):
        axis = layer.window.axes[after]
        if not (shape[at] and axis.size and axis.windows):
            raise ValueError(f"the dynamic axis {at} needs an element and a window")
        if axis.overhang:
            raise ValueError(f"what ceil_mode adds to the dynamic axis {at} depends on its size")
