"""Bounds for float products, in any order and any precision at least that of the type."""

from dataclasses import dataclass, replace

import numpy as np

from conformance.spec.allowed import Allowed, sign_of
from conformance.spec.bounds.bound import Bound, Terms, Totals
from conformance.spec.bounds.rounding import (
    growth,
    overflow_threshold,
    quantum_of,
    usual_growth,
    within,
)
from conformance.spec.dtypes import Array, parts


class Product(Bound):
    """Whatever the worst order can give."""

    def terms(self, x: Array) -> Terms:
        (x,) = parts(x)
        ordinary = np.where(np.isfinite(x) & (x != 0), np.abs(x), 1).astype(self.dtype.wide)
        odd_part = ordinary / quantum_of(ordinary)
        return {
            # Zeros, infinities, NaN and the sign multiply exactly.
            "special": (np.multiply, (x / ordinary).astype(np.float32)),
            "size": (np.multiply, ordinary),
            "large": (np.multiply, np.maximum(ordinary, 1)),
            "small": (np.multiply, np.minimum(ordinary, 1)),
            "odd_part": (np.multiply, odd_part),
            "rounding_factors": (np.add, (odd_part != 1).astype(np.int32)),
            "factors": (np.add, (ordinary != 1).astype(np.int32)),
        }

    def allowed(self, totals: Totals) -> list[Allowed]:
        special, size = totals["special"], totals["size"]
        large, small, factors = totals["large"], totals["small"], totals["factors"]
        limits, relative = self.dtype.limits, self._relative_error(totals)
        step = self.dtype.wide(float(limits.smallest_subnormal))
        floor = self._floor(totals)
        # Below the normal range a product is still exact while its last bit fits.
        loses_bits = (relative > 0) | (small < step * totals["odd_part"])
        underflows = (floor < float(limits.tiny)) & loses_bits & (factors > 1)
        vanishes = (special == 0) | (underflows & (floor <= step * factors))

        lost = np.where(underflows, factors * step * large * (1 + relative), 0)
        error = size * relative + lost
        # Rounding to nearest at most doubles a value, however far it underflows.
        doubled = np.ldexp(size * (1 + relative), np.maximum(factors - 1, 0))
        least = np.maximum(size - error, 0)
        most = np.minimum(size + error, np.where(size > 0, doubled, np.inf))
        past_the_wide_range = np.isinf(large) & (floor < float(limits.tiny))
        least = np.where(past_the_wide_range | (special == 0), 0, least)
        most = np.where(past_the_wide_range, np.inf, most)
        most = np.where(special == 0, 0, np.minimum(most, float(limits.max)))
        most = np.where(np.isfinite(special), most, np.nan)

        negative, explodes = np.signbit(special), self._explodes(totals)
        infinite = explodes & (np.abs(special) > 0)
        value = np.where(np.abs(special) == 1, special * size, special)
        return [
            Allowed(
                value,
                np.where(negative, -most, least),
                np.where(negative, -least, most),
                nan=np.isnan(special) | explodes & vanishes,
                top=infinite & ~negative,
                bottom=infinite & negative,
                zero_sign=sign_of(special),
            )
        ]

    def _relative_error(self, totals: Totals) -> Array:
        roundoff = self.dtype.roundoff
        rounds = totals["odd_part"] * roundoff >= 1
        return np.where(rounds, growth(totals["rounding_factors"] - 1, roundoff), 0)

    def _floor(self, totals: Totals) -> Array:
        """No partial product is nearer to zero."""
        return totals["small"] * (1 - np.minimum(self._relative_error(totals), 1))

    def _explodes(self, totals: Totals) -> Array:
        """Whether a partial product can be infinite."""
        most = totals["large"] * (1 + self._relative_error(totals))
        return np.isinf(totals["special"]) | (most >= overflow_threshold(self.dtype))


class CloseProduct(Product):
    """What an order gives in which no partial product leaves the range before the result does."""

    def allowed(self, totals: Totals) -> list[Allowed]:
        (any_order,) = super().allowed(totals)
        relative = usual_growth(totals["rounding_factors"], self.dtype.roundoff)
        step = float(self.dtype.limits.smallest_subnormal)
        return [within(relative * totals["size"] + 2 * step, any_order, self.dtype)]


@dataclass(frozen=True)
class FlushedProduct(Product):
    """A subnormal input or partial product is taken for zero."""

    tiny: float  # an input below this size is subnormal

    def terms(self, x: Array) -> Terms:
        terms = super().terms(x)
        return terms | {"subnormal_input": (np.logical_or, terms["size"][1] < self.tiny)}

    def allowed(self, totals: Totals) -> list[Allowed]:
        special = totals["special"]
        flushes = totals["subnormal_input"] | (self._floor(totals) < float(self.dtype.limits.tiny))
        zero = np.where(flushes & np.isfinite(special), 0.0, np.nan)
        return [Allowed(zero, zero, zero, nan=flushes & self._explodes(totals))]


@dataclass(frozen=True)
class ComplexProduct(Bound):
    """Whatever the worst order can give."""

    flushed_below: float = 0.0

    def terms(self, x: Array) -> Terms:
        wide = x.astype(np.result_type(self.dtype.wide, np.complex64))
        ordinary = np.where(np.isfinite(wide) & (wide != 0), wide, 1)
        quantum = np.minimum(quantum_of(ordinary.real), quantum_of(ordinary.imag))
        return {
            "value": (np.multiply, ordinary),
            "zero": (np.logical_or, wide == 0),
            "special": (np.logical_or, ~np.isfinite(wide)),
            "large": (np.multiply, np.maximum(np.abs(ordinary), 1)),
            "grain": (np.multiply, np.minimum(quantum, 1).astype(self.dtype.wide)),
            "odd_part": (np.multiply, (np.abs(ordinary.real) + np.abs(ordinary.imag)) / quantum),
            "factors": (np.add, (wide != 1).astype(np.int32)),
            "sole_factor": (np.add, np.where(wide != 1, wide, 0)),
        }

    def allowed(self, totals: Totals) -> list[Allowed]:
        limits, factors, large = self.dtype.limits, totals["factors"], totals["large"]
        special, zero = totals["special"], totals["zero"]
        rounds = totals["odd_part"] * self.dtype.roundoff > 1
        relative = np.where(rounds, growth(factors - 1, 3 * self.dtype.roundoff), 0)
        step = max(self.flushed_below, float(limits.smallest_subnormal))
        lost = np.where(totals["grain"] < step, 4 * factors * large * (1 + relative) * step, 0)

        value = np.where(special, complex(np.nan, np.nan), np.where(zero, 0, totals["value"]))
        # Multiplying by one may be skipped, which matters when the other factor is infinite.
        value = np.where(factors == 1, totals["sole_factor"], value)
        error = np.where(special | zero, 0, np.abs(value) * relative + lost)
        past_the_wide_range = ~special & ~np.isfinite(error)
        explodes = special | (factors > 1) & (large * (1 + relative) >= float(limits.max))
        return [
            Allowed(
                part,
                np.where(past_the_wide_range, -np.inf, part - error),
                np.where(past_the_wide_range, np.inf, part + error),
                nan=explodes,
                top=explodes,
                bottom=explodes,
            )
            for part in parts(value)
        ]


class CloseComplexProduct(ComplexProduct):
    def allowed(self, totals: Totals) -> list[Allowed]:
        limits, size = self.dtype.limits, np.abs(totals["value"])
        relative = 3 * usual_growth(totals["factors"], self.dtype.roundoff)
        radius = relative * size + 4 * float(limits.smallest_subnormal)
        # Once a part is infinite, the next step mixes it into both.
        too_large = ~totals["zero"] & ~(size + radius < float(limits.max))
        found = []
        for any_order in super().allowed(totals):
            explodes = any_order.nan & (totals["special"] | too_large)
            close = within(radius, any_order, self.dtype)
            found.append(replace(close, nan=explodes, top=explodes, bottom=explodes))
        return found
