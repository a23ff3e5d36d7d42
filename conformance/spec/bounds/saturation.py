"""What integer overflow may give where it does not wrap."""

from collections.abc import Sequence
from functools import lru_cache, reduce
from typing import Any

import numpy as np

from conformance.spec.allowed import Allowed
from conformance.spec.bounds.bound import Bound, Terms, Totals, WindowValues
from conformance.spec.bounds.trees import MOST_LEAVES, results_of_all_trees
from conformance.spec.dtypes import Array, DType

# With more than these, the results that saturation can give lie too densely to check.
_MOST_TERMS = 14
_MOST_INITS = 200


def _converts_to_lowest(dtype: DType) -> bool:
    """x86 turns a float that is too large for int32 or int64 into the type's least value."""
    return dtype.name in ("int32", "int64")


class SaturatingSum(Bound):
    def terms(self, x: Array) -> Terms:
        x = x.astype(np.longdouble)
        return {"gain": (np.add, np.maximum(x, 0)), "loss": (np.add, np.minimum(x, 0))}

    def allowed(self, totals: Totals) -> list[Allowed]:
        gain, loss = totals["gain"], totals["loss"]
        lowest, highest = map(np.longdouble, self.dtype.range)
        overflows = (gain > highest) | (loss < lowest)
        gains_first = np.clip(np.minimum(gain, highest) + loss, lowest, highest)
        losses_first = np.clip(np.maximum(loss, lowest) + gain, lowest, highest)
        converted = (gain + loss > highest) & _converts_to_lowest(self.dtype)
        low = np.where(overflows, gains_first, np.nan)
        return [Allowed(gains_first, low, losses_first, bottom=converted)]

    @property
    def has_gaps(self) -> bool:
        return True

    def can_give(self, result: Any, window: WindowValues) -> bool:
        result, (lowest, highest) = int(result), self.dtype.range
        terms = window.elements[window.elements != 0]
        if result in (lowest, highest) or terms.size > _MOST_TERMS:
            return True
        numbers = terms.tolist()
        if result == reduce(lambda a, b: min(max(a + b, lowest), highest), numbers, 0):
            return True  # the usual order, which is quick to try
        if terms.size <= MOST_LEAVES and not window.most_inits:
            return result in _saturated_sums(tuple(sorted(numbers)), lowest, highest)
        return window.most_inits > _MOST_INITS or self._is_ends_plus_terms(result, terms, window)

    def _is_ends_plus_terms(self, result: int, terms: Array, window: WindowValues) -> bool:
        """In any order, the result is some clamped values plus the terms added after them."""
        terms = terms.astype(np.int64)  # wrapping at 64 bits only admits more
        subset_sums = np.zeros(1, np.int64)
        for term in terms:
            subset_sums = np.append(subset_sums, subset_sums + term)
        clamps = terms.size + 1 if window.most_inits else terms.size // 2
        lowest, highest, init, wanted = np.array(
            [*self.dtype.range, window.init, result], self.dtype.numpy
        ).astype(np.int64)
        lows, highs, inits = np.ogrid[: clamps + 1, : clamps + 1, : window.most_inits + 1]
        rest = wanted - lows * lowest - highs * highest - inits * init
        clamped = ((lows + highs > 0) & (lows + highs <= clamps))[..., 0]
        return bool(np.isin(rest[clamped], subset_sums).any())


@lru_cache(maxsize=1024)
def _saturated_sums(terms: Sequence[int], lowest: int, highest: int) -> set[int]:
    return results_of_all_trees(terms, lambda a, b: [min(max(a + b, lowest), highest)])


class SaturatingProduct(Bound):
    """Saturating keeps the sign, and a saturated product stays so unless a factor is zero."""

    def terms(self, x: Array) -> Terms:
        return {
            "value": (np.multiply, x.astype(np.longdouble)),
            "minus_one": (np.logical_or, x.astype(np.longdouble) == -1),
        }

    def allowed(self, totals: Totals) -> list[Allowed]:
        value = totals["value"]
        highest = np.longdouble(self.dtype.limits.max)
        too_high, too_low = value > highest, value < -highest
        # The other factors may saturate at the top, before -1 turns the sign.
        negated = np.where(too_low & totals["minus_one"], -highest, np.nan)
        bottom = too_low | too_high & _converts_to_lowest(self.dtype)
        return [Allowed(negated, negated, negated, top=too_high, bottom=bottom)]
