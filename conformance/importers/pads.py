"""Keeping the pads that feed a layer of an MLIR or TFLite program, as the steps of its case."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from conformance.importers.dataflow import Value
from conformance.importers.found import Found
from conformance.spec.dtypes import Array, format_value
from conformance.spec.steps import Pad
from conformance.suite.step_parser import MOST_STEPS

NOT_CONSTANT_AMOUNTS = "its amounts are not constants"


def pad_of(
    lows: Sequence[int], highs: Sequence[int], interior: Sequence[int], value: Array | None
) -> Pad:
    """ValueError, with the reason, if no case can state it."""
    if value is None or value.size != 1:
        raise ValueError("its value is not a constant")
    if not len(lows) == len(highs) == len(interior):
        raise ValueError("it does not have two amounts for each axis")
    edges = tuple(zip(map(int, lows), map(int, highs), strict=True))
    return Pad(edges, tuple(map(int, interior)), format_value(value.reshape(())))


def keep_pads(windows: Sequence[Value]) -> None:
    """Move the start of each case from its window's inputs to those of the pads before it."""
    for result in windows:
        if result.layer and not result.layer.obstacle:
            _keep_pads(result.layer, result.layer_inputs)


def _keep_pads(found: Found, inputs: Sequence[Value]) -> None:
    for _ in range(MOST_STEPS):
        if not any(value.read_pad for value in inputs):
            return
        try:
            pad = _common_pad(inputs)
            inputs = [value.operands[0] for value in inputs]
            found.put_in_front(pad, inputs[0].shape)
        except ValueError as error:
            found.note_lost_pad(error)
            return
        elements = (value.in_full(value.constant) for value in inputs)
        found.inputs = {n: array for n, array in enumerate(elements) if array is not None}
        if "derivative" in found.fields:
            found.expected.clear()  # they were the gradient of the padded input
            _fold_into_the_window(found)


def _common_pad(inputs: Sequence[Value]) -> Pad:
    """A case has one pad for all its operands, and reads its value in the type of each."""
    pads = [value.read_pad() for value in inputs if value.read_pad]
    first = pads[0]
    with suppress(ValueError):
        if len(pads) == len(inputs) and all(
            value.dtype and replace(first, value=format_value(first.fill(value.dtype))) == pad
            for value, pad in zip(inputs[1:], pads[1:], strict=True)
        ):
            return first
    raise ValueError("the operands are not padded alike")


def _fold_into_the_window(found: Found) -> None:
    """select_and_scatter has no base dilation, and JAX does not use its padding: a pad does."""
    layer, (pad, *later) = found.bare_layer(), found.pads
    if later or not layer or layer.window.has_holes or pad.value != layer.operands[0].identity:
        return
    has_edges = any(map(any, pad.edges))
    if has_edges and layer.window.pads_or_crops:
        return
    if has_edges:
        found.fields["padding"] = list(map(list, pad.edges))
    if any(pad.interior):
        found.fields["base_dilations"] = [gap + 1 for gap in pad.interior]
    found.pads.clear()
