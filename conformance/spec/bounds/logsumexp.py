"""Bounds for logaddexp."""

import numpy as np

from conformance.spec.allowed import Allowed
from conformance.spec.bounds.bound import Bound, Terms, Totals
from conformance.spec.bounds.rounding import SLACK, usual_growth
from conformance.spec.dtypes import Array, parts


class LogSumExp(Bound):
    """Whatever the worst order can give."""

    def terms(self, x: Array) -> Terms:
        (x,) = parts(x)
        return {
            "value": (np.logaddexp, x.astype(self.dtype.wide)),
            "count": (np.add, (x > -np.inf).astype(np.int32)),
            "largest": (np.maximum, x),
        }

    def allowed(self, totals: Totals) -> list[Allowed]:
        value = totals["value"]
        # Each step rounds its result, and takes an exp and a log1p that are good to a few ulp.
        size = np.where(np.isfinite(value), np.abs(value) + 8, 0) * SLACK
        error = self._relative_error(totals["count"]) * size
        # No step gives less than its greater operand, but for its own rounding.
        floor = totals["largest"] - 2 * self.dtype.roundoff * size
        low = np.maximum(value - error, floor)
        return [Allowed(value, low, value + error, nan=np.isnan(value))]

    def _relative_error(self, count: Array) -> Array:
        return count * self.dtype.roundoff


class CloseLogSumExp(LogSumExp):
    def _relative_error(self, count: Array) -> Array:
        return np.minimum(super()._relative_error(count), usual_growth(count, self.dtype.roundoff))
