"""The ways in which a pool can state its padding. Importers work each out by code of its own."""

from enum import StrEnum
from typing import TYPE_CHECKING

from conformance.spec.window import Axis, Window, same_padding

if TYPE_CHECKING:
    from conformance.spec.layer import Layer


class PaddingAs(StrEnum):
    PAIRS = "pairs"
    SAME = "same"
    SAME_LOWER = "same_lower"
    CEIL_MODE = "ceil_mode"  # pairs, to which a partial window is added

    def applied_to(self, axis: Axis) -> Axis:
        """The axis with the padding that this way of stating it gives."""
        if self == PaddingAs.PAIRS:
            return axis
        if self == PaddingAs.CEIL_MODE:
            return axis.with_partial_window()
        less, more = same_padding(axis.size, axis.span, axis.stride)
        low, high = (less, more) if self == PaddingAs.SAME else (more, less)
        return axis._replace(low=low, high=high, overhang=0)

    def fits(self, window: Window) -> bool:
        """Whether the window's padding can be stated in this way."""
        if self == PaddingAs.CEIL_MODE:
            return all(before_ceil_mode(axis) for axis in window.axes)
        # Where the windows end before the input does, some frameworks take SAME to crop.
        if self != PaddingAs.PAIRS and any((a.padded - a.span) % a.stride for a in window.axes):
            return False
        return all(self.applied_to(axis) == axis for axis in window.axes)


def before_ceil_mode(axis: Axis, counts_padding: bool = False) -> Axis | None:
    """An axis that `ceil_mode` turns into this one; evenly padded, if that is possible."""
    if (axis.windows - 1) * axis.stride - axis.low >= axis.size:
        return None  # it would drop that window, which starts past the input
    highs = [axis.high - axis.overhang]
    if not counts_padding and not axis.overhang:  # nothing tells what was added, so any will do
        highs = [axis.low, 0, axis.high - 1, axis.high]
    for high in highs:
        before = axis._replace(high=high, overhang=0)
        if high >= 0 and before.with_partial_window().high == axis.high:
            return before
    return None


def axes_before_ceil_mode(layer: "Layer") -> list[Axis] | None:
    """The axes as a pool with `ceil_mode` states them; None if the layer is not such a pool."""
    axes = layer.window.axes
    if layer.form.padding_as != PaddingAs.CEIL_MODE and not any(axis.overhang for axis in axes):
        return None
    counts_padding = layer.mean is not None and layer.mean.count_include_pad
    found = [before for axis in axes if (before := before_ceil_mode(axis, counts_padding))]
    return found if len(found) == len(axes) else None
