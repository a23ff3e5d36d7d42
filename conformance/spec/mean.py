"""The divide that turns each window's sum into its mean."""

from dataclasses import dataclass

import numpy as np

from conformance.spec.dtypes import DTYPES, Array, DType
from conformance.spec.folding import fold, pad
from conformance.spec.window import Axis, Window


def can_average(dtype: DType) -> bool:
    """The sum of 64-bit integers would fit no type."""
    return dtype.family == "float" or (dtype.family == "integer" and dtype.itemsize < 8)


def sum_type(dtype: DType, window: Window) -> DType:
    """The type in which our programs add up integers for their mean."""
    fits_32_bits = 2**dtype.limits.bits * window.size <= 2**28
    return DTYPES["int32" if fits_32_bits else "int64"]


@dataclass(frozen=True)
class Mean:
    count_include_pad: bool = False  # padding and holes count as zeros; an overhang never does

    def counting_window(self, window: Window) -> Window:
        """The window that sums an array of ones to the divisors.

        As in Flax, a batch or channel axis has one result, to be broadcast.
        """
        return Window(tuple(map(self._counting_axis, window.axes)))

    def _counting_axis(self, axis: Axis) -> Axis:
        if not self.depends_on_size(axis):
            return Axis(axis.window, axis.window)
        if self.count_include_pad:
            counted = max(0, axis.padded - axis.overhang)
            axis = axis._replace(size=counted, base_dilation=1, low=0, high=axis.padded - counted)
        return axis._replace(overhang=0)

    def depends_on_size(self, axis: Axis) -> bool:
        """Whether the counting window follows the input's size along that axis."""
        return axis.overhang > 0 if self.count_include_pad else axis != Axis(axis.size)

    def counts(self, window: Window) -> Array:
        """The divisors, with size 1 along each axis that is left to a broadcast."""
        counting = self.counting_window(window)
        ones = np.ones(counting.input_shape, np.int64)
        counts = fold(counting, np.add, np.atleast_1d(pad(counting, ones, np.array(0))))
        return counts.reshape(counting.output_shape)

    def divisors(self, window: Window) -> Array:
        """For each window, in row-major order. It is 0 for a window in which nothing counts."""
        return np.broadcast_to(self.counts(window), window.output_shape).ravel()

    def has_one_divisor(self, window: Window) -> bool:
        """Whether everything in every window counts, so that programs divide by a constant."""
        if self.count_include_pad:
            return not any(axis.overhang for axis in window.axes)
        return not any(axis.has_fill for axis in window.axes)
