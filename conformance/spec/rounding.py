"""Rules for the reducers that round: bounds that hold for every order and every wider precision.

docs/verdicts.md derives them.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from conformance.spec.allowed import Allowed, sign_of
from conformance.spec.dtypes import Array, DType, parts
from conformance.spec.rules import Rule, Terms, Totals

# Covers double rounding, and the rounding of the reference itself.
_SLACK = 1 + 2.0**-8


def _growth(roundings: Any, roundoff: float) -> Any:
    """(1 + u)^n - 1: the relative error after n roundings."""
    return np.expm1(np.maximum(roundings, 0) * np.log1p(roundoff)) * _SLACK


def _quantum(x: Array) -> Array:
    """The largest power of two that divides each finite element; infinity for zero."""
    size = np.asarray(np.abs(x), np.float64)
    bits = size.view(np.int64)
    without_last_bit = (bits & (bits - 1)).view(np.float64)
    quantum = np.where(bits & (2**52 - 1), size - without_last_bit, size)
    return np.where(size == 0, np.inf, quantum)


def _overflow_threshold(dtype: DType) -> Any:
    return dtype.wide(float(dtype.limits.max)) * (1 + dtype.wide(dtype.roundoff) / 2)


@dataclass(frozen=True)
class Sum(Rule):
    flush_below: float = 0.0
    signed_zero: bool = True

    def terms(self, x: Array) -> Terms:
        terms: Terms = {}
        for number, part in enumerate(parts(x)):
            finite = np.where(np.isfinite(part), part, 0)
            wide = finite.astype(self.dtype.wide)
            own: Terms = {
                "value": (np.add, part.astype(self.dtype.wide)),
                "gain": (np.add, np.maximum(wide, 0)),
                "loss": (np.add, np.maximum(-wide, 0)),
                "gains": (np.add, (finite > 0).astype(np.int32)),
                "losses": (np.add, (finite < 0).astype(np.int32)),
                "quantum": (np.minimum, _quantum(finite).astype(part.dtype)),
            }
            if self.flush_below:
                small = np.where(np.abs(wide) < self.flush_below, wide, 0)
                own["small_gain"] = (np.add, np.maximum(small, 0))
                own["small_loss"] = (np.add, np.maximum(-small, 0))
            terms |= {f"{number}{name}": term for name, term in own.items()}
        return terms

    def allowed(self, totals: Totals) -> list[Allowed]:
        return [
            self._allowed({key[1:]: total for key, total in totals.items() if key[0] == part})
            for part in ("01" if self.dtype.family == "complex" else "0")
        ]

    def _allowed(self, totals: Totals) -> Allowed:
        value, gain, loss = totals["value"], totals["gain"], totals["loss"]
        roundings, roundoff = totals["gains"] + totals["losses"] - 1, self.dtype.roundoff
        peak = np.maximum(gain, loss)  # no exact partial sum is larger
        rounds = peak * roundoff > totals["quantum"]
        earlier = _growth(roundings - 1, roundoff) * peak
        error = earlier * (1 + roundoff) + roundoff * _SLACK * np.abs(value)
        fits = value.astype(self.dtype.limits.dtype).astype(value.dtype) == value
        error = np.where(rounds & ((roundings > 1) | ~fits), error, 0)
        low, high = value - error, value + error
        if self.flush_below:
            cancels = (gain > 0) & (loss > 0) & (totals["quantum"] < self.flush_below)
            lost = np.where(cancels, roundings * self.flush_below, 0)
            low, high = low - totals["small_gain"] - lost, high + totals["small_loss"] + lost

        def overflows(size: Array, count: Array) -> Array:
            """Whether the terms of one sign can, given the roundings before the last."""
            growth = np.where(rounds, _growth(count - 2, roundoff), 0)
            return size * (1 + growth) >= _overflow_threshold(self.dtype)

        rises = (value == np.inf) | overflows(gain, totals["gains"])
        falls = (value == -np.inf) | overflows(loss, totals["losses"])
        largest = float(self.dtype.limits.max)
        return Allowed(
            value,
            np.maximum(low, -largest),
            np.minimum(high, largest),
            nan=np.isnan(value) | rises & falls,
            top=rises & (value > -np.inf),
            bottom=falls & (value < np.inf),
            zero_sign=sign_of(value) * (value == 0) if self.signed_zero else 0,
        )


@dataclass(frozen=True)
class Product(Rule):
    flush_below: float = 0.0

    def terms(self, x: Array) -> Terms:
        (x,) = parts(x)
        ordinary = np.where(np.isfinite(x) & (x != 0), np.abs(x), 1).astype(self.dtype.wide)
        odd = ordinary / _quantum(ordinary)
        return {
            # Zeros, infinities, NaN and the sign multiply exactly.
            "special": (np.multiply, (x / ordinary).astype(np.float32)),
            "large": (np.multiply, np.maximum(ordinary, 1)),
            "small": (np.multiply, np.minimum(ordinary, 1)),
            "odd": (np.multiply, odd),
            "count": (np.add, (odd != 1).astype(np.int32)),
            "factors": (np.add, (ordinary != 1).astype(np.int32)),
        }

    def allowed(self, totals: Totals) -> list[Allowed]:
        special, large, small = totals["special"], totals["large"], totals["small"]
        limits, roundoff = self.dtype.limits, self.dtype.roundoff
        rounds = totals["odd"] * roundoff >= 1
        growth = np.where(rounds, _growth(totals["count"] - 1, roundoff), 0)
        floor = small * (1 - np.minimum(growth, 1))  # no partial product is nearer to zero
        step = self.dtype.wide(float(limits.smallest_subnormal))
        # Below the normal range a product is still exact while its last bit fits.
        underflows = (floor < float(limits.tiny)) & (rounds | (small < step * totals["odd"]))
        underflows &= totals["factors"] > 1
        flushes = floor < self.flush_below
        vanishes = (special == 0) | (underflows & (floor <= step * totals["factors"])) | flushes
        overflows = large * (1 + growth) >= _overflow_threshold(self.dtype)
        explodes = np.isinf(special) | overflows

        size = large * small
        lost = np.where(underflows, totals["factors"] * step * large * (1 + growth), 0)
        error = size * growth + lost
        unknown = np.isinf(large) & (floor < float(limits.tiny))  # past even the wide range
        least = np.where(unknown | (special == 0) | flushes, 0, np.maximum(size - error, 0))
        # Rounding to nearest at most doubles a value, however far it underflows.
        doubled = np.ldexp(size * (1 + growth), np.maximum(totals["factors"] - 1, 0))
        most = np.minimum(size + error, np.where(small > 0, doubled, np.inf))
        most = np.where(unknown, np.inf, most)
        most = np.where((special == 0) | flushes, 0, np.minimum(most, float(limits.max)))
        most = np.where(np.isfinite(special), most, np.nan)
        negative = np.signbit(special)
        infinite = explodes & (np.abs(special) > 0)
        return [
            Allowed(
                np.where(
                    np.abs(special) == 1, special * np.where(np.isnan(size), 1, size), special
                ),
                np.where(negative, -most, least),
                np.where(negative, -least, most),
                nan=np.isnan(special) | explodes & vanishes,
                top=infinite & ~negative,
                bottom=infinite & negative,
                zero_sign=np.where(flushes, 0, sign_of(special)),
            )
        ]


@dataclass(frozen=True)
class ComplexProduct(Rule):
    flush_below: float = 0.0

    def terms(self, x: Array) -> Terms:
        wide = x.astype(np.result_type(self.dtype.wide, np.complex64))
        ordinary = np.where(np.isfinite(wide) & (wide != 0), wide, 1)
        quantum = np.minimum(_quantum(ordinary.real), _quantum(ordinary.imag))
        return {
            "value": (np.multiply, ordinary),
            "zero": (np.logical_or, wide == 0),
            "special": (np.logical_or, ~np.isfinite(wide)),
            "large": (np.multiply, np.maximum(np.abs(ordinary), 1)),
            "grain": (np.multiply, np.minimum(quantum, 1).astype(self.dtype.wide)),
            "odd": (np.multiply, (np.abs(ordinary.real) + np.abs(ordinary.imag)) / quantum),
            "count": (np.add, (wide != 1).astype(np.int32)),
            "sole": (np.add, np.where(wide != 1, wide, 0)),
        }

    def allowed(self, totals: Totals) -> list[Allowed]:
        limits, count, large = self.dtype.limits, totals["count"], totals["large"]
        special, zero = totals["special"], totals["zero"]
        rounds = totals["odd"] * self.dtype.roundoff > 1
        growth = np.where(rounds, _growth(count - 1, 3 * self.dtype.roundoff), 0)
        step = max(self.flush_below, float(limits.smallest_subnormal))
        lost = np.where(totals["grain"] < step, 4 * count * large * (1 + growth) * step, 0)
        value = np.where(special, complex(np.nan, np.nan), np.where(zero, 0, totals["value"]))
        # Multiplying by one may be skipped, which matters when the other factor is infinite.
        value = np.where(count == 1, totals["sole"], value)
        error = np.where(special | zero, 0, np.abs(value) * growth + lost)
        unknown = ~special & ~np.isfinite(error)  # past even the wide range
        wild = special | (count > 1) & (large * (1 + growth) >= float(limits.max))
        return [
            Allowed(
                part,
                np.where(unknown, -np.inf, part - error),
                np.where(unknown, np.inf, part + error),
                *[wild] * 3,
            )
            for part in parts(value)
        ]


class LogSumExp(Rule):
    def terms(self, x: Array) -> Terms:
        (x,) = parts(x)
        count = (x > -np.inf).astype(np.int32)
        return {"value": (np.logaddexp, x.astype(self.dtype.wide)), "count": (np.add, count)}

    def allowed(self, totals: Totals) -> list[Allowed]:
        value = totals["value"]
        # Each step rounds its result, and takes an exp and a log1p that are good to a few ulp.
        error = totals["count"] * self.dtype.roundoff * (np.abs(value) + 8) * _SLACK
        error = np.where(np.isfinite(value), error, 0)
        return [Allowed(value, value - error, value + error, nan=np.isnan(value))]
