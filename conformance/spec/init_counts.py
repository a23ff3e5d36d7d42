"""Guessing how often a backend has applied init. Trying every count is too slow for a long scan."""

from collections.abc import Callable

import numpy as np

from conformance.spec.dtypes import Array

_NEIGHBOURS = np.arange(-2, 3)  # a negative init changes a product's sign each time


def likely_counts(
    result_with: Callable[[Array], Array], actual: Array, most: int, is_product: bool
) -> Array:
    """For each element, a row of counts from 1 to `most` whose results are near the actual one.

    With each further init, a sum moves on in one direction, and so does a product's size. So the
    count is found by bisection. Where integers wrap, the guess may be wrong.
    """

    def measure(values: Array) -> Array:
        wide = values.astype(np.complex128)
        return np.abs(wide) if is_product else wide.real + wide.imag

    wanted = measure(actual)
    low, high = np.full(actual.size, 1), np.full(actual.size, most)
    rises = measure(result_with(high)) >= measure(result_with(low))
    for _ in range(most.bit_length()):
        middle = (low + high) // 2
        found = measure(result_with(middle))
        is_too_few = np.where(rises, found < wanted, found > wanted)
        low = np.where(is_too_few, np.minimum(middle + 1, high), low)
        high = np.where(is_too_few, high, middle)
    return np.asarray(np.clip(low[:, None] + _NEIGHBOURS, 1, most))
