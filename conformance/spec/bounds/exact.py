"""Bounds for the reducers that never round."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from conformance.spec.allowed import Allowed, exactly
from conformance.spec.bounds.bound import Bound, Terms, Totals, WindowValues
from conformance.spec.dtypes import Array, parts


@dataclass(frozen=True)
class Exact(Bound):
    """Bool, and integers that wrap."""

    combine: np.ufunc

    def terms(self, x: Array) -> Terms:
        return {"value": (self.combine, x)}

    def allowed(self, totals: Totals) -> list[Allowed]:
        return [exactly(totals["value"])]


@dataclass(frozen=True)
class Extremum(Bound):
    """Float min and max: NaN wins, and -0 lies below +0."""

    combine: np.ufunc

    def terms(self, x: Array) -> Terms:
        (x,) = parts(x)
        winning_zero = (x == 0) & (np.signbit(x) == (self.combine is np.minimum))
        return {"value": (self.combine, x), "winning_zero": (np.logical_or, winning_zero)}

    def allowed(self, totals: Totals) -> list[Allowed]:
        value = totals["value"]
        negative = totals["winning_zero"] == (self.combine is np.minimum)
        zero = np.where(negative, value.dtype.type(-0.0), value.dtype.type(0))
        return [exactly(np.where(value == 0, zero, value))]


@dataclass(frozen=True)
class FlushedExtremum(Bound):
    """Subnormals compare as zero, so any of them, or zero, may win where one of them should."""

    combine: np.ufunc
    tiny: float  # an input below this size may be taken for zero

    def terms(self, x: Array) -> Terms:
        (x,) = parts(x)
        small = np.where(np.abs(x) < self.tiny, x, 0)
        return {"value": (self.combine, x), "low": (np.minimum, small), "high": (np.maximum, small)}

    def allowed(self, totals: Totals) -> list[Allowed]:
        value, low, high = totals["value"], totals["low"], totals["high"]
        flushes = (np.abs(value) < self.tiny) & ((low != 0) | (high != 0))
        return [Allowed(value, np.where(flushes, np.minimum(low, 0), np.nan), np.maximum(high, 0))]

    @property
    def has_gaps(self) -> bool:
        return True

    def can_give(self, result: Any, window: WindowValues) -> bool:
        return bool(result == 0 or result == window.init or (window.elements == result).any())
