"""Seeing the divide after a sum, which makes the two a mean."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from conformance.importers.dataflow import Value
from conformance.importers.found import Found
from conformance.spec.dtypes import Array, DType
from conformance.spec.mean import Mean, can_average
from conformance.spec.window import MAX_ELEMENTS, Window

_INTEGER_ROUNDING = ["add", "add", "divide", "add", "convert"]


def layers_with_means(windows: Sequence[Value]) -> list[Found]:
    """The layers of these results. Divided sums become means, and absorb their counting windows."""
    absorbed: set[Found | None] = set()
    for total in windows:
        if total.layer not in absorbed and total.consumers and (window := _summing_window(total)):
            absorbed.update(counting.layer for counting in _see_mean(total, window))
    layers = dict.fromkeys(value.layer for value in windows)
    return [layer for layer in layers if layer and layer not in absorbed]


def _summing_window(value: Value) -> Window | None:
    """The window, if the value is the sum of one operand from zero."""
    found = value.layer
    if not found or found.obstacle or found.fields["reducer"] not in ("add", ["add"]):
        return None
    init = value.operands[1].constant if "window_dimensions" in found.fields else None
    if init is None or init.any() or "quantization" in found.fields:
        return None
    layer = found.bare_layer()
    return layer.window if layer and not _is_too_large_to_count(layer.window) else None


def _is_too_large_to_count(window: Window) -> bool:
    """Such a layer gets no case either, however its other axes are cut down."""
    lengths = (max(axis.dilated, axis.padded, axis.span) for axis in window.moving_axes.values())
    return math.prod(lengths) > MAX_ELEMENTS


class _Divisor:
    """Works out a value that is made of constants, and of windows that sum ones."""

    def __init__(self) -> None:
        self.counting: dict[Value, Window] = {}

    def elements_of(self, value: Value) -> Array | None:
        if value.constant is not None:
            return value.constant
        if not (value.is_fixed and value.dtype and (window := _summing_window(value))):
            return value.computed_from(self.elements_of)
        summed = value.operands[0].constant
        if summed is None or not np.all(summed == 1):
            return None
        self.counting[value] = window
        return Mean().counts(window).astype(value.dtype.numpy)

    def rules(self, window: Window) -> Iterator[tuple[dict[str, Any], Array]]:
        """The keys of each mean that this divisor may belong to, and that mean's divisors."""
        for counts_padding in (False, True) if self.counting else (True, False):
            yield {"count_include_pad": counts_padding}, Mean(counts_padding).counts(window)
        for counting in self.counting.values():
            if counting.rank == window.rank:  # its own padding is all that does not count
                axes = [
                    axis._replace(overhang=max(0, min(axis.high, other.high)))
                    for axis, other in zip(window.axes, counting.axes, strict=True)
                ]
                keys = {"count_include_pad": True, "overhang": [axis.overhang for axis in axes]}
                yield keys, Mean(count_include_pad=True).counts(Window(tuple(axes)))


class _Division(NamedTuple):
    """A way from a sum to what may be its mean."""

    op: Value
    divisor: Value
    agrees: Callable[[Array, Array], bool]  # given the divisor's elements and the right divisors
    keys: dict[str, Any]
    data: Value  # what is averaged


def _see_mean(total: Value, window: Window) -> list[Value]:
    """Make the sum's layer a mean if it is one, and return the windows that count for it."""
    dtype = total.dtype
    if not dtype or dtype.family not in ("float", "integer"):
        return []
    for division in _float_divisions(total, []) if dtype.inexact else _integer_divisions(total):
        divisor = _Divisor()
        if (elements := divisor.elements_of(division.divisor)) is None:
            continue
        for keys, divisors in divisor.rules(window):
            if division.agrees(elements, divisors):
                _make_mean(total, division.op, keys | division.keys)
                total.layer_inputs = [division.data]
                return list(divisor.counting)
    return []


def _make_mean(total: Value, division: Value, keys: dict[str, Any]) -> None:
    found = total.layer
    assert found and division.dtype
    found.fields |= {"reducer": "mean", **keys}
    found.fields.pop("init", None)
    found.fields.pop("init_as", None)
    found.expected.clear()  # they were the sum's
    found.note_activation(division.activation)
    if division.dtype != total.dtype:
        found.notes.append(f"it divides in {division.dtype.name}, and its case in its sum's type")
    if len(total.consumers) > 1:
        found.notes.append("its sum is also used undivided, which is not checked")


def _without_repeats(array: Array) -> Array:
    return array[tuple(slice(None) if stride else slice(1) for stride in array.strides)]


def _equal(actual: Array, right: Array) -> bool:
    try:
        return bool(np.all(_without_repeats(actual) == right))
    except ValueError:  # the shapes do not fit each other
        return False


def _float_divisions(total: Value, steps: list[Value]) -> Iterator[_Division]:
    """The divides and multiplies that the sum reaches, after these converts and reshapes."""
    value = steps[-1] if steps else total
    for op in value.consumers:
        if not op.dtype or op.dtype.family != "float":
            continue
        if op.kind in ("convert", "reshape") and len(steps) < 4:
            yield from _float_divisions(total, [*steps, op])
        elif op.kind == "multiply" or (op.kind == "divide" and op.operands[0] is value):
            other = op.operands[1] if op.operands[0] is value else op.operands[0]
            yield _Division(op, other, _float_test(op.kind, op.dtype, steps), {}, total.operands[0])


def _float_test(kind: str, dtype: DType, steps: list[Value]) -> Callable[[Array, Array], bool]:
    def agrees(elements: Array, divisors: Array) -> bool:
        for reshape in (step for step in steps if step.kind == "reshape"):
            if (reshaped := reshape.rearranged(divisors)) is None:
                return False
            divisors = reshaped
        divisors = _without_repeats(divisors)
        with np.errstate(all="ignore"):
            right = divisors if kind == "divide" else 1 / divisors
            return _equal(elements, np.asarray(right).astype(dtype.numpy))

    return agrees


def _integer_divisions(total: Value) -> Iterator[_Division]:
    """A plain integer divide truncates, so only the rounding that we generate makes a mean."""
    steps = [total]
    while len(steps) <= len(_INTEGER_ROUNDING) and len(steps[-1].consumers) == 1:
        steps += steps[-1].consumers
    centred = total.operands[0]
    if [step.kind for step in steps[1:]] != _INTEGER_ROUNDING or centred.kind != "subtract":
        return
    widened, zero = centred.operands
    dtype = steps[-1].dtype
    if widened.kind != "convert" or not dtype or widened.operands[0].dtype != dtype:
        return
    if dtype.family != "integer" or not can_average(dtype):
        return
    if zero.constant is None or zero.constant.size != 1:
        return
    zero_point, least = int(zero.constant.item()), int(dtype.limits.min)
    terms = [_Divisor().elements_of(step.operands[1]) for step in steps[1:-1]]

    def agrees(_: Array, divisors: Array) -> bool:
        divisors = np.maximum(divisors, 1)
        right = divisors * (zero_point - least), divisors // 2, divisors, least
        pairs = zip(terms, right, strict=True)
        return all(term is not None and _equal(term, np.asarray(x)) for term, x in pairs)

    keys: dict[str, Any] = {"dtype": dtype.name, "accumulator": dtype.name}
    if zero_point:
        keys["quantization"] = {"scale": 1, "zero_point": zero_point}
    yield _Division(steps[3], steps[3].operands[1], agrees, keys, widened.operands[0])
