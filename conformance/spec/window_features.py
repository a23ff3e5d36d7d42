"""The words for what is special about a geometry."""

import math
from collections.abc import Callable
from itertools import chain, takewhile

from conformance.spec.window import Axis, Window, same_padding

Test = Callable[[Window], bool]


def _some_axis(test: Callable[[Axis], object]) -> Test:
    return lambda window: any(test(axis) for axis in window.axes)


def _is_scan(window: Window, side: str, exclusive: bool = False) -> bool:
    """Whether one axis is as long as its window and padded on that side, and the rest are idle."""
    if len(window.moving_axes) != 1:
        return False
    (axis,) = window.moving_axes.values()
    near, far = (axis.size, -1) if exclusive else (axis.size - 1, 0)
    low, high = (near, far) if side == "low" else (far, near)
    return axis == Axis(axis.size, window=axis.size, low=low, high=high)


def _is_exclusive_scan(window: Window) -> bool:
    return _is_scan(window, "low", exclusive=True) or _is_scan(window, "high", exclusive=True)


def _is_near_scan(window: Window) -> bool:
    def resembles(axis: Axis) -> bool:
        reach = max(axis.low, axis.high)
        return axis.size > 2 and abs(axis.window - axis.size) <= 1 and reach >= axis.size - 2

    is_scan = _is_scan(window, "low") or _is_scan(window, "high")
    return not is_scan and any(map(resembles, window.axes))


def _is_spatial(window: Window) -> bool:
    """Whether it has rank 4 and leaves its first and last axes alone."""
    if window.rank != 4:
        return False
    outer = window.axes[0], window.axes[3]
    return all((a.window, a.stride, a.low, a.high) == (1, 1, 0, 0) for a in outer)


def _leaves_alone(window: Window, channels: int) -> bool:
    """Whether it is a pool over one to three axes, with the batch first and channels there."""
    if not 3 <= window.rank <= 5:
        return False
    return all(axis == Axis(axis.size) for axis in (window.axes[0], window.axes[channels]))


def _is_pool(window: Window) -> bool:
    axes = window.axes
    if not _is_spatial(window) or any(a.base_dilation > 1 or a.window_dilation > 1 for a in axes):
        return False
    return all(map(_is_same, axes)) or not window.pads_or_crops


def _is_cropped_away(axis: Axis) -> bool:
    crop = max(0, -axis.low) + max(0, -axis.high)
    return crop > 0 and crop >= axis.dilated


def _holds_an_element(axis: Axis, number: int) -> bool:
    """Whether that window has more than padding and holes."""
    start, step = number * axis.stride - axis.low, axis.window_dilation
    places = range(start, min(start + axis.span, axis.dilated), step)
    in_the_input = places[max(0, -(start // step)) :]
    return any(place % axis.base_dilation == 0 for place in in_the_input[: axis.base_dilation])


def _has_empty_window(window: Window) -> bool:
    def along(axis: Axis) -> bool:
        # Between the two ends, windows meet the holes in ways that repeat.
        numbers, period = range(axis.windows), axis.base_dilation * axis.window_dilation
        near_the_ends = chain(numbers[:period], numbers[-period:])
        return not all(_holds_an_element(axis, number) for number in near_the_ends)

    return 0 not in window.output_shape and any(map(along, window.axes))


def _is_lopsided_scan(window: Window) -> bool:
    """Whether it would be a scan, but for padding or cropping on the side that a scan leaves."""
    if len(window.moving_axes) != 1:
        return False
    (axis,) = window.moving_axes.values()
    other_edges = [edge for edge in (axis.low, axis.high) if edge != axis.size - 1]
    is_plain = axis._replace(low=0, high=0) == Axis(axis.size, window=axis.size)
    return is_plain and axis.size > 1 and len(other_edges) == 1 and other_edges != [0]


def _is_same(axis: Axis) -> bool:
    return (axis.low, axis.high) == same_padding(axis.size, axis.span, axis.stride)


def _has_other_padding(axis: Axis) -> bool:
    return (axis.low, axis.high) != (0, 0) and not _is_same(axis)


def _is_partly_same(window: Window) -> bool:
    axes = window.axes
    is_mixed = window.pads_or_crops and not all(map(_is_same, axes))
    return is_mixed and not any(map(_has_other_padding, axes))


def _has_negative_same(axis: Axis) -> bool:
    """Whether it has the crop that SAME's formula gives, if that is allowed to go below zero."""
    total = (-(-axis.size // axis.stride) - 1) * axis.stride + axis.span - axis.size
    return total < 0 and (axis.low, axis.high) == (total // 2, total - total // 2)


def _has_crowded_edges(axis: Axis) -> bool:
    """Whether the padding is more strides than there are windows, though the last starts inside."""
    strides = sum(-(-edge // axis.stride) for edge in (axis.low, axis.high))
    return axis.stride > 1 and strides > axis.windows > axis.low / axis.stride + 1


def _has_shifted_unit_axis(window: Window) -> bool:
    """Whether one of the leading axes of one element has that cropped, and padding in its place."""
    leading = takewhile(lambda axis: axis.size == 1, window.axes)
    return any(axis.low == -axis.high != 0 for axis in leading)


GEOMETRY: dict[str, Test] = {
    "unit_window": lambda window: window.size == 1,
    "multi_axis_window": lambda window: sum(axis.window > 1 for axis in window.axes) > 1,
    "long_window": _some_axis(lambda a: a.window >= 32),
    "stride": _some_axis(lambda a: a.stride > 1),
    "leftover": _some_axis(lambda a: a.windows and (a.padded - a.span) % a.stride),
    "padding": _some_axis(lambda a: max(a.low, a.high) > 0),
    "uneven_padding": _some_axis(lambda a: max(a.low, 0) != max(a.high, 0)),
    "padding_only_window": _some_axis(lambda a: a.windows and max(a.low, a.high) >= a.span),
    "negative_padding": _some_axis(lambda a: min(a.low, a.high) < 0),
    "cropped_away": _some_axis(_is_cropped_away),
    "base_dilation": lambda window: window.has_holes,
    "window_dilation": _some_axis(lambda a: a.window_dilation > 1),
    "empty_input": lambda window: 0 in window.input_shape,
    "empty_output": lambda window: 0 in window.output_shape,
    "large": lambda window: math.prod(window.input_shape) >= 4096,
    "prefix_scan": lambda window: _is_scan(window, "low"),
    "suffix_scan": lambda window: _is_scan(window, "high"),
    "near_scan": _is_near_scan,
    "scan_padding": _some_axis(lambda a: a.window == a.size > 1 and a.size - 1 in (a.low, a.high)),
    "spatial": _is_spatial,
    "pool": _is_pool,
}
# For limits and rules.
RARE_GEOMETRY: dict[str, Test] = {
    "exclusive_scan": _is_exclusive_scan,
    "channels_first": lambda window: _leaves_alone(window, channels=1),
    "channels_last": lambda window: _leaves_alone(window, channels=-1),
    "wider_than_input": _some_axis(lambda a: a.windows and a.span > a.dilated),
    "lone_window": _some_axis(lambda a: a.windows == 1 and a.padded > a.span),
    "reduced_axis": _some_axis(lambda a: a.windows == 1 < a.window),
    "dilated_batch_axis": _some_axis(lambda a: a.window == a.stride == 1 < a.base_dilation),
    "padded_unit_axis": _some_axis(lambda a: a.size == 1 and a.high > 0),
    "end_padded_unit_axis": _some_axis(lambda a: a.size == 1 and a.low == 0 < a.high),
    "shifted_unit_axis": _has_shifted_unit_axis,
    "tiling": lambda window: all(a.window in (1, a.stride) or a.windows == 1 for a in window.axes),
    "empty_window": _has_empty_window,
    "lopsided_scan": _is_lopsided_scan,
    "other_padding": _some_axis(_has_other_padding),
    "partly_same": _is_partly_same,
    "negative_same": _some_axis(_has_negative_same),
    "crowded_edges": _some_axis(_has_crowded_edges),
    "crop_between_elements": _some_axis(lambda a: a.low < 0 and a.low % a.base_dilation),
}
