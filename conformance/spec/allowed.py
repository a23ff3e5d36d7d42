"""Sets of allowed values, one set for each output element."""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from conformance.spec.dtypes import Array, DType, format_value


@dataclass(frozen=True)
class Allowed:
    """The interval from `low` to `high` (empty if either is NaN), and the flagged values."""

    value: Any  # the reference
    low: Any
    high: Any
    nan: Any = False
    top: Any = False  # +inf, or an integer type's largest value
    bottom: Any = False
    zero_sign: Any = 0  # the sign that a zero must have; 0 for either

    def admits(self, actual: Array, dtype: DType) -> Array:
        admitted = (self.low <= actual) & (actual <= self.high)
        lowest, highest = dtype.range
        admitted |= self.top & (actual == highest) | self.bottom & (actual == lowest)
        if dtype.inexact:
            admitted |= self.nan & np.isnan(actual)
            admitted &= (actual != 0) | (self.zero_sign * sign_of(actual) >= 0)
        return np.asarray(admitted)

    def at(self, index: int) -> "Allowed":
        values = (getattr(self, field.name) for field in fields(self))
        return Allowed(*(value.flat[index] if np.ndim(value) else value for value in values))

    def hull(self, some: slice) -> "Allowed":
        """One set that holds all that these elements' sets do."""
        low, high, *flags = (
            np.broadcast_to(field, self.value.shape).reshape(-1)[some]
            for field in (self.low, self.high, self.nan, self.top, self.bottom)
        )
        ends = np.fmin.reduce(low), np.fmax.reduce(high)
        return Allowed(ends[0], *ends, *(flag.any() for flag in flags))

    def intervals(self, dtype: DType) -> list[tuple[Any, Any]]:
        """One element's set as closed intervals whose ends are values of the type."""
        real = dtype.limits.dtype if dtype.inexact else dtype.numpy
        found = [(self.low, self.high)] if self.low <= self.high else []
        flagged = zip((self.bottom, self.top, self.nan), (*dtype.range, np.nan), strict=True)
        found += [(value, value) for flag, value in flagged if flag]
        inward = []
        for exact_low, exact_high in found:
            with np.errstate(all="ignore"):
                low, high = (np.array(end).astype(real)[()] for end in (exact_low, exact_high))
                if dtype.inexact:
                    if float(low) < exact_low:
                        low = np.nextafter(low, real.type(np.inf))
                    if float(high) > exact_high:
                        high = np.nextafter(high, real.type(-np.inf))
                    if low == high == 0 and self.zero_sign:
                        low = high = real.type(self.zero_sign * 0.0)
                if not low > high:
                    inward.append((low, high))
        return inward

    def describe(self, dtype: DType) -> str:
        ends = [(format_value(low), format_value(high)) for low, high in self.intervals(dtype)]
        words = (low if low == high else f"{low} to {high}" for low, high in ends)
        return " or ".join(dict.fromkeys(words))


def sign_of(values: Any) -> Any:
    return 1 - 2 * np.signbit(values).astype(np.int8)


def exactly(value: Any) -> Allowed:
    if value.dtype.kind in "biu":
        return Allowed(value, value, value)
    return Allowed(value, value, value, nan=np.isnan(value), zero_sign=sign_of(value))
