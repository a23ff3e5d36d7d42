"""Bounds for float sums, in any order and any precision at least that of the type."""

from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import numpy as np

from conformance.spec.allowed import Allowed, exactly, sign_of
from conformance.spec.bounds.bound import Bound, Terms, Totals, WindowValues
from conformance.spec.bounds.rounding import (
    SLACK,
    growth,
    overflow_threshold,
    quantum_of,
    usual_growth,
    within,
)
from conformance.spec.bounds.trees import MOST_LEAVES, results_of_all_trees
from conformance.spec.dtypes import Array, DType, parts

# Up to this many terms, compensated summation can err a little more than any plain order.
_COMPENSATION_SHOWS = 4


def _widened(x: Array, dtype: DType) -> Array:
    """The terms of a gradient through a convert may be wider already, and must keep their range."""
    return x if x.dtype == np.longdouble else x.astype(dtype.wide)


class ExactSum(Bound):
    """Gives the reference, at a fraction of the cost of a bound around it."""

    def terms(self, x: Array) -> Terms:
        return {"value": (np.add, _widened(x, self.dtype))}

    def allowed(self, totals: Totals) -> list[Allowed]:
        return [exactly(totals["value"])]


class Sum(Bound):
    """Whatever the worst order can give, with a zero of either sign."""

    def terms(self, x: Array) -> Terms:
        (x,) = parts(x)
        finite = np.where(np.isfinite(x), x, 0)
        wide = _widened(finite, self.dtype)
        return {
            "value": (np.add, _widened(x, self.dtype)),
            "gain": (np.add, np.maximum(wide, 0)),
            "loss": (np.add, np.maximum(-wide, 0)),
            "gains": (np.add, (finite > 0).astype(np.int32)),
            "losses": (np.add, (finite < 0).astype(np.int32)),
            "quantum": (np.minimum, quantum_of(finite).astype(x.dtype)),
            "largest": (np.maximum, np.abs(finite)),
        }

    def allowed(self, totals: Totals) -> list[Allowed]:
        value, error = totals["value"], self._error(totals)
        least_gain, most_gain = self._one_sign(totals, totals["gain"], totals["gains"])
        least_loss, most_loss = self._one_sign(totals, totals["loss"], totals["losses"])
        # Rounding is monotonic, so terms of one sign never move the result the other way.
        floor = np.where(totals["losses"] == 0, least_gain, -most_loss)
        ceiling = np.where(totals["gains"] == 0, -least_loss, most_gain)

        rises = (value == np.inf) | self._overflows(totals, totals["gain"], totals["gains"])
        falls = (value == -np.inf) | self._overflows(totals, totals["loss"], totals["losses"])
        largest = float(self.dtype.limits.max)
        return [
            Allowed(
                value,
                np.maximum(np.maximum(value - error, floor), -largest),
                np.minimum(np.minimum(value + error, ceiling), largest),
                nan=np.isnan(value) | rises & falls,
                top=rises & (value > -np.inf),
                bottom=falls & (value < np.inf),
            )
        ]

    def _error(self, totals: Totals) -> Array:
        value, roundoff = totals["value"], self.dtype.roundoff
        count = totals["gains"] + totals["losses"]
        peak = np.maximum(totals["gain"], totals["loss"])  # no exact partial sum is larger
        before_last = growth(count - 2, roundoff) * (1 + roundoff)
        before_last += np.where(count <= _COMPENSATION_SHOWS, roundoff / 2, 0)
        compounded = before_last * peak + roundoff * SLACK * np.abs(value)
        # Past 1/u terms this is the lesser one: no addition errs by more than an operand's size.
        linear = count * roundoff * SLACK * (totals["gain"] + totals["loss"])

        partial_sums_fit = peak * roundoff <= totals["quantum"]
        total_fits = value.astype(self.dtype.limits.dtype).astype(value.dtype) == value
        exact = partial_sums_fit | (count <= 2) & total_fits
        return np.where(exact, 0, np.minimum(compounded, linear))

    def _one_sign(self, totals: Totals, size: Array, count: Array) -> tuple[Array, Array]:
        """The least and the greatest sum of the terms of one sign.

        The least holds only for a window with no term of the other sign.
        """
        exact_up_to = totals["quantum"].astype(size.dtype) / self.dtype.roundoff
        factor = 1 + count * self.dtype.roundoff * SLACK
        least = np.maximum(np.minimum(size, exact_up_to), totals["largest"])
        return np.maximum(least, size / factor), np.where(size <= exact_up_to, size, size * factor)

    def _overflows(self, totals: Totals, size: Array, count: Array) -> Array:
        """Whether the terms of one sign can overflow, given the roundings before the last."""
        roundoff = self.dtype.roundoff
        most = np.minimum(growth(count - 2, roundoff), count * roundoff * SLACK)
        most = np.where(size * roundoff > totals["quantum"], most, 0)
        return size * (1 + most) >= overflow_threshold(self.dtype)


class CloseSum(Sum):
    """What the usual orders give: those in which partial sums are no larger than by chance."""

    def terms(self, x: Array) -> Terms:
        terms = super().terms(x)
        size = terms["gain"][1] + terms["loss"][1]
        return terms | {"squares": (np.add, size * size)}

    def allowed(self, totals: Totals) -> list[Allowed]:
        (any_order,) = super().allowed(totals)
        usual_size = np.abs(totals["value"]) + 2 * np.sqrt(totals["squares"])
        count = totals["gains"] + totals["losses"]
        radius = usual_growth(count, self.dtype.roundoff) * usual_size
        zero_sign = sign_of(totals["value"]) * (totals["value"] == 0)
        return [replace(within(radius, any_order, self.dtype), zero_sign=zero_sign)]


class CloseSumWithEitherZero(CloseSum):
    def allowed(self, totals: Totals) -> list[Allowed]:
        (close,) = super().allowed(totals)
        return [replace(close, zero_sign=0)]


@dataclass(frozen=True)
class FlushedSum(Sum):
    """Subnormal inputs and partial sums may be taken for zero."""

    tiny: float  # an input below this size is subnormal

    def terms(self, x: Array) -> Terms:
        terms = super().terms(x)
        gain, loss = terms["gain"][1], terms["loss"][1]
        return terms | {
            "small_gain": (np.add, np.where(gain < self.tiny, gain, 0)),
            "small_loss": (np.add, np.where(loss < self.tiny, loss, 0)),
        }

    def allowed(self, totals: Totals) -> list[Allowed]:
        (any_order,) = super().allowed(totals)
        tiny = float(self.dtype.limits.tiny)
        cancels = (totals["gains"] > 0) & (totals["losses"] > 0) & (totals["quantum"] < tiny)
        lost = np.where(cancels, (totals["gains"] + totals["losses"] - 1) * tiny, 0)
        low = any_order.low - totals["small_gain"] - lost
        high = any_order.high + totals["small_loss"] + lost
        return [replace(any_order, low=low, high=high)]

    @property
    def has_gaps(self) -> bool:
        return True

    def can_give(self, result: Any, window: WindowValues) -> bool:
        values = window.elements[window.elements != 0]
        if window.most_inits or not 0 < values.size <= MOST_LEAVES:
            return True
        if not np.isfinite(result) or not np.isfinite(values).all():
            return True
        terms = [Fraction(float(value)) for value in values]
        one_rounding = sum(map(abs, terms), Fraction(0)) * Fraction(self.dtype.roundoff)
        rounds = one_rounding > float(quantum_of(values).min())
        error = one_rounding * len(terms) if rounds else Fraction(0)
        flushed_below = Fraction(float(self.dtype.limits.tiny)) + error
        droppable = {term for term in terms if abs(term) < self.tiny}

        def readings(value: Fraction) -> list[Fraction]:
            flushes = value in droppable or abs(value) < flushed_below
            return [value, Fraction(0)] if flushes else [value]

        def add(left: Fraction, right: Fraction) -> list[Fraction]:
            return [a + b for a in readings(left) for b in readings(right)]

        sums = results_of_all_trees(terms, add)
        wanted = Fraction(float(result))
        return any(abs(read - wanted) <= error for total in sums for read in readings(total))


@dataclass(frozen=True)
class ByParts(Bound):
    """A complex sum is a real sum for each part."""

    real_sum: Bound

    def terms(self, x: Array) -> Terms:
        return {
            f"{part}.{name}": term
            for part, values in (("real", x.real), ("imag", x.imag))
            for name, term in self.real_sum.terms(values).items()
        }

    def allowed(self, totals: Totals) -> list[Allowed]:
        found = []
        for prefix in ("real.", "imag."):
            names = [name for name in totals if name.startswith(prefix)]
            found += self.real_sum.allowed({n.removeprefix(prefix): totals[n] for n in names})
        return found

    @property
    def has_gaps(self) -> bool:
        return self.real_sum.has_gaps

    def can_give(self, result: Any, window: WindowValues) -> bool:
        return all(
            self.real_sum.can_give(part(result), replace(window, elements=part(window.elements)))
            for part in (np.real, np.imag)
        )
