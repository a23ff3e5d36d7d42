"""What every evaluation order of a window has in common, for the reducers that are exact.

A rule maps each element to a few terms, each with an associative operation. The terms are folded
over the windows, and the rule turns those totals into the set of allowed results.
docs/verdicts.md derives each rule.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from conformance.spec.allowed import Allowed, exactly
from conformance.spec.dtypes import Array, DType, parts

Terms = dict[str, tuple[np.ufunc, Array]]
Totals = dict[str, Array]


@dataclass(frozen=True)
class Rule(ABC):
    dtype: DType

    @abstractmethod
    def terms(self, x: Array) -> Terms: ...

    @abstractmethod
    def allowed(self, totals: Totals) -> list[Allowed]:
        """One set for a real type, and two for a complex one."""


@dataclass(frozen=True)
class Exact(Rule):
    """Bool, and integers that wrap."""

    combine: np.ufunc

    def terms(self, x: Array) -> Terms:
        return {"value": (self.combine, x)}

    def allowed(self, totals: Totals) -> list[Allowed]:
        return [exactly(totals["value"])]


@dataclass(frozen=True)
class Extremum(Rule):
    """Float min and max: NaN wins, and -0 lies below +0."""

    combine: np.ufunc

    def terms(self, x: Array) -> Terms:
        (x,) = parts(x)
        winning_zero = (x == 0) & (np.signbit(x) == (self.combine is np.minimum))
        return {"value": (self.combine, x), "zero": (np.logical_or, winning_zero)}

    def allowed(self, totals: Totals) -> list[Allowed]:
        value = totals["value"]
        negative = totals["zero"] == (self.combine is np.minimum)
        zero = np.where(negative, value.dtype.type(-0.0), value.dtype.type(0))
        return [exactly(np.where(value == 0, zero, value))]


@dataclass(frozen=True)
class FlushedExtremum(Rule):
    """Subnormals compare as zero, so any of them, or zero, may win where one of them should."""

    combine: np.ufunc
    tiny: float

    def terms(self, x: Array) -> Terms:
        (x,) = parts(x)
        small = np.where(np.abs(x) < self.tiny, x, 0)
        return {"value": (self.combine, x), "low": (np.minimum, small), "high": (np.maximum, small)}

    def allowed(self, totals: Totals) -> list[Allowed]:
        value, low, high = totals["value"], totals["low"], totals["high"]
        flushes = (np.abs(value) < self.tiny) & ((low != 0) | (high != 0))
        return [Allowed(value, np.where(flushes, np.minimum(low, 0), np.nan), np.maximum(high, 0))]
