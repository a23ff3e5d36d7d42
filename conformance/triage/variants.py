"""A case with one thing changed. None, or a ValueError, where its layer rules that out."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from conformance.spec.dtypes import DTYPES, Array, DType
from conformance.spec.folding import pad
from conformance.spec.mean import Mean, can_average
from conformance.spec.operand import Operand, promotable
from conformance.spec.quantization import QUANTIZED_TYPES, Quantization
from conformance.spec.reducers import REDUCERS, Reducer
from conformance.spec.steps import Pad, Step
from conformance.spec.window import Axis
from conformance.suite.case import Case


def if_valid(build: Callable[..., Case], *arguments: object) -> Case | None:
    try:
        return build(*arguments)
    except ValueError:
        return None


def with_axes(
    case: Case, axes: Sequence[Axis], change_data: Callable[[Array], Array] = np.asarray
) -> Case | None:
    try:
        layer = case.layer.with_axes(axes)
    except ValueError:
        return None
    if layer.steps:  # they give the window the same input as before
        return replace(case, op=layer)
    data = tuple(np.array(change_data(x)).reshape(layer.input_shape) for x in case.inputs())
    return replace(case, op=layer, data=data)


def with_axis(case: Case, at: int, axis: Axis, start: int = 0) -> Case | None:
    """The data along that axis is kept from `start` on."""
    axes = list(case.layer.window.axes)
    axes[at] = axis
    return with_axes(case, axes, lambda array: array.take(range(start, start + axis.size), at))


def resized(case: Case, axes: Sequence[Axis]) -> Case | None:
    return with_axes(case, axes, lambda array: np.resize(array, [axis.size for axis in axes]))


def stretched(case: Case, at: int, axis: Axis) -> Case | None:
    """With another axis in that place. The data along it is cut off, or repeated."""
    axes = list(case.layer.window.axes)
    if not axes[at].size:
        return None
    axes[at] = axis
    return with_axes(case, axes, lambda array: array.take(range(axis.size), at, mode="wrap"))


def with_axes_swapped(case: Case, one: int, other: int) -> Case | None:
    axes = list(case.layer.window.axes)
    axes[one], axes[other] = axes[other], axes[one]
    return with_axes(case, axes, lambda array: array.swapaxes(one, other))


def _accumulator_like(accumulator: DType, dtype: DType) -> DType:
    """That one, or else the widest that the type may have. ValueError if it may have none."""
    wider = [other for other in DTYPES.values() if other != dtype and promotable(dtype, other)]
    return max(wider, key=lambda other: (other == accumulator, other.itemsize))


def retyped(case: Case, dtype: DType, reducer: Reducer) -> Case:
    """The case with another type or reducer for its first operand. An identity init stays one.

    A mean or quantization stays wherever the new type and reducer allow it. ValueError if a step
    or a derivative does not.
    """
    layer, quantization = case.layer, case.layer.quantization
    if reducer != layer.operands[0].reducer or (layer.mean and not can_average(dtype)):
        layer = layer.without_mean
    if quantization and dtype != layer.operands[0].dtype:
        quantization = Quantization(quantization.scale, min(abs(quantization.zero_point), 127))
    if dtype.name not in QUANTIZED_TYPES or not (layer.mean or reducer.name in ("min", "max")):
        quantization = None
    layer = replace(layer, quantization=None)

    def cast(array: Array) -> Array:
        with np.errstate(all="ignore"):
            return (array if dtype.family == "complex" else array.real).astype(dtype.numpy)

    old, *others = layer.operands
    first = Operand.plain(dtype, reducer)
    if dtype == old.dtype:
        first = replace(first, accumulator=old.accumulator)
    elif old.accumulator != old.dtype:
        first = replace(first, accumulator=_accumulator_like(old.accumulator, dtype))
    if layer.joint:
        others = [replace(others[0], reducer=reducer)]
    if layer.has_custom_init:
        first = first.with_init(cast(old.init_array))
    else:
        others = [replace(operand, init=operand.identity) for operand in others]
    first_input, *other_inputs = case.inputs()
    data = first_input if dtype == old.dtype else cast(first_input), *other_inputs
    steps = tuple(_for_operand(step, old, first) for step in layer.steps)
    layer = replace(layer, operands=(first, *others), quantization=quantization, steps=steps)
    return replace(case, op=layer, data=data)


def _for_operand(step: Step, old: Operand, new: Operand) -> Step:
    """A pad with init stays one, since only that can be folded into the window."""
    if isinstance(step, Pad) and step.value == old.init:
        return replace(step, value=new.init)
    return step


def averaged(case: Case) -> Case:
    """The case with a mean in place of its reducer. ValueError if it cannot have one."""
    summed = retyped(case, case.layer.operands[0].dtype, REDUCERS["add"])
    layer = replace(summed.layer, mean=Mean(), quantization=case.layer.quantization)
    return replace(summed, op=layer)


def with_fill_as_data(case: Case) -> Case | None:
    """The same windows, with padding and holes written into the data."""
    layer, axes = case.layer, case.layer.window.axes
    if min((axis.padded for axis in axes), default=0) <= 0 or layer.steps:
        return None
    dense = [Axis(a.padded, a.window, a.stride, 1, a.window_dilation) for a in axes]
    pairs = zip(case.inputs(), layer.operands, strict=True)
    zero = np.array(layer.zero_point)
    data = tuple(
        pad(layer.window, array, zero if layer.mean else x.init_array) for array, x in pairs
    )
    return if_valid(lambda: replace(case, op=layer.with_axes(dense), data=data))
