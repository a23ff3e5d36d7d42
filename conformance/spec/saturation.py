"""What integer overflow may give where it does not wrap."""

import numpy as np

from conformance.spec.allowed import Allowed
from conformance.spec.dtypes import Array, DType
from conformance.spec.rules import Rule, Terms, Totals

_MOST_TERMS, _MOST_INITS = 14, 200


class SaturatingSum(Rule):
    def terms(self, x: Array) -> Terms:
        x = x.astype(np.longdouble)
        return {"gain": (np.add, np.maximum(x, 0)), "loss": (np.add, np.minimum(x, 0))}

    def allowed(self, totals: Totals) -> list[Allowed]:
        gain, loss = totals["gain"], totals["loss"]
        lowest, highest = map(np.longdouble, self.dtype.range)
        overflows = (gain > highest) | (loss < lowest)
        low = np.clip(np.minimum(gain, highest) + loss, lowest, highest)
        high = np.clip(np.maximum(loss, lowest) + gain, lowest, highest)
        # A sum taken in floating point converts to an end of the range when it does not fit.
        outside = (gain + loss > highest) | (gain + loss < lowest)
        return [
            Allowed(
                low,
                np.where(overflows, low, np.nan),
                high,
                top=outside,
                bottom=outside & (lowest < 0),
            )
        ]


class SaturatingProduct(Rule):
    def terms(self, x: Array) -> Terms:
        return {"size": (np.multiply, np.abs(x.astype(np.longdouble)))}

    def allowed(self, totals: Totals) -> list[Allowed]:
        lowest, highest = map(np.longdouble, self.dtype.range)
        overflows = totals["size"] > highest
        negated = np.where(overflows & (lowest < 0), -highest, np.nan)
        return [Allowed(negated, negated, negated, top=overflows, bottom=overflows & (lowest < 0))]


def saturation_reaches(value: int, terms: Array, init: int, inits: int, dtype: DType) -> bool:
    """Whether a sum that saturates might end at a value within SaturatingSum's interval.

    Whatever the order, it ends at the clamped values that no later step clamps again, plus some
    of the other terms and up to `inits` times init. With many, those lie too densely to check.
    """
    terms = terms[terms != 0].astype(np.int64)  # wrapping at 64 bits only admits more
    if terms.size > _MOST_TERMS or inits > _MOST_INITS or value in dtype.range:
        return True
    clamps = terms.size + 1 if init else terms.size // 2
    sums = np.zeros(1, np.int64)
    for term in terms:
        sums = np.append(sums, sums + term)
    low, high = np.array(dtype.range).astype(np.int64)
    lows, highs, counts = np.ogrid[: clamps + 1, : clamps + 1, : inits + 1]
    rest = value - lows * low - highs * high - counts * init
    clamped = ((lows + highs > 0) & (lows + highs <= clamps))[..., 0]
    return bool(np.isin(rest[clamped], sums).any())
