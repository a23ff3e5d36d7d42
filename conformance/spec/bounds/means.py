"""Bounds for means. Besides its own terms, each takes the total `divisor`."""

from dataclasses import dataclass, replace

import numpy as np

from conformance.spec.allowed import Allowed
from conformance.spec.bounds.bound import Bound, Terms, Totals
from conformance.spec.bounds.rounding import growth, usual_growth, within
from conformance.spec.bounds.sums import CloseSum, Sum
from conformance.spec.dtypes import Array

# Besides the additions: the divisor, its reciprocal, and the product with that.
_MORE_ROUNDINGS = 3
_NEAR_A_TIE = 1 / 64


def _anything_where_nothing_counts(allowed: Allowed, totals: Totals) -> Allowed:
    """Frameworks give NaN, zero or an error for the mean of no element."""
    empty = totals["divisor"] == 0
    return replace(
        allowed,
        low=np.where(empty, -np.inf, allowed.low),
        high=np.where(empty, np.inf, allowed.high),
        nan=allowed.nan | empty,
    )


@dataclass(frozen=True)
class FloatMean(Sum):
    """Whatever the worst order can give, with the divide before or after the sum."""

    flushed_below: float = 0.0

    def allowed(self, totals: Totals) -> list[Allowed]:
        (total,) = super().allowed(totals)
        divisor, roundoff = np.maximum(totals["divisor"], 1), self.dtype.roundoff
        count = totals["gains"] + totals["losses"]
        # A divisor that is itself a sum of ones stops growing at 1/u.
        undercount = np.where(divisor * roundoff > 1, 1 + divisor * roundoff, 1)
        relative = (1 + growth(count + _MORE_ROUNDINGS, roundoff)) * undercount - 1
        error = relative * (totals["gain"] + totals["loss"]) / divisor + self._underflow(totals)

        value, largest = totals["value"] / divisor, float(self.dtype.limits.max)
        floor = np.where(totals["losses"] == 0, 0, -largest)
        ceiling = np.where(totals["gains"] == 0, 0, largest)
        low, high = np.maximum(value - error, floor), np.minimum(value + error, ceiling)
        return [
            _anything_where_nothing_counts(replace(total, value=value, low=low, high=high), totals)
        ]

    def _underflow(self, totals: Totals) -> Array:
        """Each divided term, each partial sum and the result may lose one least step."""
        step = max(self.flushed_below, float(self.dtype.limits.smallest_subnormal))
        return 2 * (totals["gains"] + totals["losses"]) * self.dtype.wide(step)


class CloseFloatMean(FloatMean):
    def terms(self, x: Array) -> Terms:
        return CloseSum(self.dtype).terms(x)

    def allowed(self, totals: Totals) -> list[Allowed]:
        (any_order,) = super().allowed(totals)
        usual_size = np.abs(totals["value"]) + 2 * np.sqrt(totals["squares"])
        roundings = totals["gains"] + totals["losses"] + _MORE_ROUNDINGS
        radius = usual_growth(roundings, self.dtype.roundoff) * usual_size
        radius = radius / np.maximum(totals["divisor"], 1) + self._underflow(totals)
        return [_anything_where_nothing_counts(within(radius, any_order, self.dtype), totals)]


@dataclass(frozen=True)
class IntegerMean(Bound):
    """The nearest integer; near a tie, either neighbour. Padding holds the zero point."""

    zero_point: int

    def terms(self, x: Array) -> Terms:
        return {"value": (np.add, x.astype(np.int64) - self.zero_point)}

    def allowed(self, totals: Totals) -> list[Allowed]:
        divisor = np.maximum(totals["divisor"], 1)
        exact = totals["value"].astype(np.longdouble) / divisor + self.zero_point
        away_from_zero = np.trunc(exact + np.copysign(0.5, exact))
        low, high = np.ceil(exact - 0.5 - _NEAR_A_TIE), np.floor(exact + 0.5 + _NEAR_A_TIE)
        empty = totals["divisor"] == 0
        lowest, highest = self.dtype.range
        return [
            Allowed(away_from_zero, np.where(empty, lowest, low), np.where(empty, highest, high))
        ]
