"""Cutting a large window op into pieces, so that the oracle's memory does not grow with it."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from conformance.spec.dtypes import Array
from conformance.spec.window import Axis, Window

MOST_READ = 2**18  # elements that a piece reads, with its padding
# A cut is made only if each half reads at most this share. The halves of a scan read far more.
_WORTH_CUTTING = 0.6

Ranges = tuple[range, ...]


class Piece(NamedTuple):
    """Along each axis: some of the windows, and some of the places in each."""

    whole: Window
    outputs: Ranges
    taps: Ranges

    @classmethod
    def of(cls, window: Window) -> "Piece":
        taps = tuple(range(axis.window) for axis in window.axes)
        return cls(window, tuple(map(range, window.output_shape)), taps)

    @property
    def read(self) -> int:
        return math.prod(map(_reach, self.whole.axes, self.outputs, self.taps))

    def alone(self, array: Array) -> tuple[Window, Array]:
        """The piece as an op of its own, and its part of the input."""
        narrowed = list(map(_narrowed, self.whole.axes, self.outputs, self.taps))
        window = Window(tuple(axis for axis, _ in narrowed))
        return window, array[tuple(elements for _, elements in narrowed)]

    def flat_outputs(self) -> Array:
        """The indices of its windows in the whole result."""
        return np.ravel(np.ravel_multi_index(np.ix_(*self.outputs), self.whole.output_shape))


def is_large(window: Window) -> bool:
    is_empty = 0 in window.output_shape
    return not is_empty and math.prod(axis.padded for axis in window.axes) > MOST_READ


def by_outputs(window: Window) -> Iterator[Piece]:
    """Each window is in one piece."""
    whole = Piece.of(window)
    return _cut(whole.outputs, lambda outputs: whole._replace(outputs=outputs))


def by_taps(window: Window) -> Iterator[Piece]:
    """Each piece has a part of every window."""
    whole = Piece.of(window)
    return _cut(whole.taps, lambda taps: whole._replace(taps=taps))


def one_output(window: Window, element: int) -> Piece:
    index = map(int, np.unravel_index(element, window.output_shape))
    return Piece.of(window)._replace(outputs=tuple(range(at, at + 1) for at in index))


def _cut(ranges: Ranges, piece_of: Callable[[Ranges], Piece]) -> Iterator[Piece]:
    """The outermost axis that is worth cutting is cut, which keeps rows whole."""
    piece = piece_of(ranges)
    for at, numbers in enumerate(ranges if piece.read > MOST_READ else ()):
        middle = len(numbers) // 2
        first = (*ranges[:at], numbers[:middle], *ranges[at + 1 :])
        second = (*ranges[:at], numbers[middle:], *ranges[at + 1 :])
        if middle and piece_of(first).read <= _WORTH_CUTTING * piece.read:
            yield from _cut(first, piece_of)
            yield from _cut(second, piece_of)
            return
    yield piece


def _reach(axis: Axis, outputs: range, taps: range) -> int:
    return (len(outputs) - 1) * axis.stride + (len(taps) - 1) * axis.window_dilation + 1


def _narrowed(axis: Axis, outputs: range, taps: range) -> tuple[Axis, slice]:
    # In the input with its holes, it reads from `start` to just before `start + reach`.
    start = outputs.start * axis.stride + taps.start * axis.window_dilation - axis.low
    reach, step = _reach(axis, outputs, taps), axis.base_dilation
    first = min(axis.size, max(0, -(-start // step)))
    stop = max(first, min(axis.size, (start + reach - 1) // step + 1))
    low = first * step - start if stop > first else 0
    kept = axis._replace(size=stop - first, window=len(taps), low=low, overhang=0)
    return kept._replace(high=reach - low - kept.dilated), slice(first, stop)
