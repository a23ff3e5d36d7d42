"""Folding an associative operation over all windows at once, and what one window reads."""

import numpy as np

from conformance.spec.dtypes import Array
from conformance.spec.window import Axis, Window


def pad(window: Window, array: Array, fill: Array) -> Array:
    """Apply base dilation, then padding and cropping. Holes and padding hold `fill`."""
    if not window.pads_or_crops and not window.has_holes:
        return array
    padded = np.full([max(0, axis.padded) for axis in window.axes], fill, array.dtype)
    source, target = [], []
    for axis in window.axes:
        step = axis.base_dilation
        first = max(0, -(axis.low // step))
        stop = min(axis.size, (axis.padded - 1 - axis.low) // step + 1)
        if first >= stop:
            return padded
        source.append(slice(first, stop))
        target.append(slice(axis.low + first * step, axis.low + (stop - 1) * step + 1, step))
    padded[tuple(target)] = array[tuple(source)]
    return padded


def fold(window: Window, combine: np.ufunc, padded: Array) -> Array:
    """Combine the elements of each window. The result is flat, in row-major order."""
    if 0 in window.output_shape:
        return np.empty(0, padded.dtype)
    for number, axis in enumerate(window.axes):
        if axis.window > 1 or axis.stride > 1:
            padded = _fold_axis(axis, combine, padded.swapaxes(0, number)).swapaxes(0, number)
    return padded.reshape(-1)


def _fold_axis(axis: Axis, combine: np.ufunc, runs: Array) -> Array:
    """A window is a union of runs whose lengths are powers of two, so a scan costs n log n."""
    reach = (axis.windows - 1) * axis.stride + 1
    start, length, remaining = 0, axis.window_dilation, axis.window
    pieces = []
    while remaining:
        # Up to three runs are cheaper to take one by one than to double.
        count = remaining if remaining <= 3 else remaining % 2
        for _ in range(count):
            pieces.append(runs[start : start + reach : axis.stride])
            start += length
        remaining = (remaining - count) // 2
        if remaining:
            runs = combine(runs[:-length], runs[length:])
            length *= 2
        while len(pieces) > 1:
            pieces.append(combine(pieces.pop(), pieces.pop()))
    return pieces[0]


def sources(window: Window, outputs: Array | int) -> Array:
    """For each place in an output's window, the flat input index, or -1 where init lies.

    With an array of outputs, the result has a row for each.
    """
    rows = np.shape(outputs)
    flat = np.zeros((*rows, 1), np.int64)
    positions = np.unravel_index(outputs, window.output_shape) if window.rank else ()
    for axis, at in zip(window.axes, positions, strict=True):
        start = np.reshape(at, (*rows, 1, 1)) * axis.stride - axis.low
        place = start + np.arange(axis.window) * axis.window_dilation
        real = (place >= 0) & (place < axis.dilated) & (place % axis.base_dilation == 0)
        flat = flat[..., None]
        flat = np.where(real & (flat >= 0), flat * axis.size + place // axis.base_dilation, -1)
        flat = flat.reshape(*rows, -1)
    return flat
