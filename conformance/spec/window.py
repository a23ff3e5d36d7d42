"""Where the windows lie: the geometry of a layer."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

Shape = tuple[int, ...]
MAX_RANK = 16
MAX_ELEMENTS = 2**27


class Attributes(NamedTuple):
    """The geometry as StableHLO states it. Only in a `WrittenOp` may these be invalid."""

    window_dimensions: Shape
    window_strides: Shape
    base_dilations: Shape
    window_dilations: Shape
    padding: tuple[Any, ...]  # (low, high) pairs, if it is valid

    @classmethod
    def defaults(cls, rank: int) -> "Attributes":
        ones = (1,) * rank
        return cls(ones, ones, ones, ones, ((0, 0),) * rank)

    def at_default(self, rank: int) -> set[str]:
        """The names of the attributes that have their default value."""
        columns = zip(self._fields, self, self.defaults(rank), strict=True)
        return {name for name, value, default in columns if value == default}


ATTRIBUTES = Attributes._fields
VECTORS = ATTRIBUTES[:-1]  # all but the padding
OPTIONAL_ATTRIBUTES = ATTRIBUTES[1:]  # all but the window's dimensions


class Axis(NamedTuple):
    size: int  # of the input
    window: int = 1
    stride: int = 1
    base_dilation: int = 1
    window_dilation: int = 1
    low: int = 0  # padding; a negative number crops
    high: int = 0
    overhang: int = 0  # the part of `high` that `ceil_mode` added, which a mean never counts

    @property
    def has_fill(self) -> bool:
        """Whether it has holes, or padding other than an overhang."""
        return self.low > 0 or self.high > self.overhang or self.base_dilation > 1

    @property
    def dilated(self) -> int:
        """The input's size with its holes."""
        return (self.size - 1) * self.base_dilation + 1 if self.size else 0

    @property
    def padded(self) -> int:
        """That size after padding. It is negative when cropping takes away more than there is."""
        return self.low + self.dilated + self.high

    @property
    def span(self) -> int:
        """From a window's first element to its last."""
        return (self.window - 1) * self.window_dilation + 1

    @property
    def windows(self) -> int:
        return max(0, (self.padded - self.span) // self.stride + 1)

    def with_partial_window(self) -> "Axis":
        """`ceil_mode`: a last window may overhang the end, unless it would start past the input."""
        overhang = (self.span - self.padded) % self.stride
        grown = self._replace(high=self.high + overhang, overhang=overhang)
        last_start = (grown.windows - 1) * self.stride - self.low
        return grown if grown.windows > self.windows and last_start < self.size else self


@dataclass(frozen=True)
class Window:
    axes: tuple[Axis, ...]

    def __post_init__(self) -> None:
        for axis in self.axes:
            steps = axis.window, axis.stride, axis.base_dilation, axis.window_dilation
            if axis.size < 0 or min(steps) < 1:
                raise ValueError(f"not a valid axis: {axis}")

    @property
    def rank(self) -> int:
        return len(self.axes)

    @property
    def size(self) -> int:
        """The number of elements in one window."""
        return math.prod(axis.window for axis in self.axes)

    @cached_property
    def input_shape(self) -> Shape:
        return tuple(axis.size for axis in self.axes)

    @cached_property
    def output_shape(self) -> Shape:
        return tuple(axis.windows for axis in self.axes)

    @cached_property
    def attributes(self) -> Attributes:
        return Attributes(
            window_dimensions=tuple(axis.window for axis in self.axes),
            window_strides=tuple(axis.stride for axis in self.axes),
            base_dilations=tuple(axis.base_dilation for axis in self.axes),
            window_dilations=tuple(axis.window_dilation for axis in self.axes),
            padding=tuple((axis.low, axis.high) for axis in self.axes),
        )

    @property
    def moving_axes(self) -> dict[int, Axis]:
        """By position, the axes that do anything but pass each element through."""
        return {at: axis for at, axis in enumerate(self.axes) if axis != Axis(axis.size)}

    @property
    def has_holes(self) -> bool:
        return any(axis.base_dilation > 1 for axis in self.axes)

    @property
    def pads_or_crops(self) -> bool:
        return any(axis.low or axis.high for axis in self.axes)


def same_padding(size: int, span: int, stride: int) -> tuple[int, int]:
    """The padding with which there is a window for each stride that starts in the input."""
    windows = -(-size // stride)
    total = max(0, (windows - 1) * stride + span - size)
    return total // 2, total - total // 2
