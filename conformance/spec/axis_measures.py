"""The words for the length of one axis, in the window's input or in its result."""

from collections.abc import Callable
from functools import partial

from conformance.spec.layer import Layer
from conformance.spec.window import Window
from conformance.spec.window_features import RARE_GEOMETRY

NUMBERED_AXES = 5


def pool_axes(rank: int, channels_last: bool) -> dict[str, int]:
    """Where a pool has each of its axes. With one spatial axis, it has only columns."""
    spatial = range(1, rank - 1) if channels_last else range(2, rank)
    named = dict(zip(("columns", "rows"), reversed(spatial), strict=False))
    return {"batch": 0, "channels": rank - 1 if channels_last else 1, **named}


def named_axes(window: Window) -> dict[str, int]:
    """Nothing unless it is a pool. One that fits both layouts has its channels last."""
    channels_last = RARE_GEOMETRY["channels_last"](window)
    if channels_last or RARE_GEOMETRY["channels_first"](window):
        return pool_axes(window.rank, channels_last)
    return {}


def _length(axis: str | int, of_result: bool, layer: Layer) -> int:
    """0 if there is no such axis."""
    window = layer.window
    at = named_axes(window).get(axis) if isinstance(axis, str) else axis
    if at is None or not -window.rank <= at < window.rank:
        return 0
    return (window.output_shape if of_result else window.input_shape)[at]


_AXES: dict[str, str | int] = {
    **{name: name for name in ("batch", "channels", "rows", "columns")},
    **{f"axis_{at}": at for at in range(NUMBERED_AXES)},
    "last_axis": -1,
}
AXIS_MEASURES: dict[str, Callable[[Layer], int]] = {
    **{name: partial(_length, axis, False) for name, axis in _AXES.items()},
    **{
        f"output_{name}": partial(_length, axis, True)
        for name, axis in _AXES.items()
        if name not in ("batch", "channels")
    },
    "longest_axis": lambda layer: max(layer.window.input_shape, default=0),
    "output_longest_axis": lambda layer: max(layer.window.output_shape, default=0),
}
