"""What the bounds of the reducers that round have in common."""

from dataclasses import replace
from typing import Any

import numpy as np

from conformance.spec.allowed import Allowed
from conformance.spec.dtypes import Array, DType

# Covers double rounding, and the rounding of the reference itself.
SLACK = 1 + 2.0**-8


def growth(roundings: Any, roundoff: float) -> Any:
    """(1 + u)^n - 1: the greatest relative error after n roundings."""
    return np.expm1(np.maximum(roundings, 0) * np.log1p(roundoff)) * SLACK


def usual_growth(roundings: Any, roundoff: float) -> Any:
    """The relative error that still counts as close.

    Errors of either sign add up like a random walk. However many there are, a close result has
    more than half of its digits right.
    """
    walk = np.sqrt(np.maximum(roundings, 0)) + 2
    return np.minimum(walk * roundoff, np.sqrt(roundoff) / 2)


def quantum_of(x: Array) -> Array:
    """The largest power of two that divides each finite element; infinity for zero."""
    size = np.asarray(np.abs(x), np.float64)
    bits = size.view(np.int64)
    without_last_bit = (bits & (bits - 1)).view(np.float64)
    quantum = np.where(bits & (2**52 - 1), size - without_last_bit, size)
    return np.where(size == 0, np.inf, quantum)


def overflow_threshold(dtype: DType) -> Any:
    """The least size that rounds to infinity."""
    return dtype.wide(float(dtype.limits.max)) * (1 + dtype.wide(dtype.roundoff) / 2)


def within(radius: Any, allowed: Allowed, dtype: DType) -> Allowed:
    """The part of a set that lies within a radius of the exact result."""
    value = allowed.value
    radius = np.where(np.isfinite(value), radius, 0)
    return replace(
        allowed,
        low=np.maximum(allowed.low, value - radius),
        high=np.minimum(allowed.high, value + radius),
        nan=np.isnan(value),
        top=allowed.top & (value + radius >= overflow_threshold(dtype)),
        bottom=allowed.bottom & (value - radius <= -overflow_threshold(dtype)),
    )
