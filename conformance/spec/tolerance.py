"""The values of one element that are wrong only in a tolerated way."""

from collections.abc import Collection, Iterator

import numpy as np

from conformance.spec.allowed import Allowed, sign_of
from conformance.spec.differences import Kind
from conformance.spec.dtypes import Array, DType

ANYTHING = Allowed(0, -np.inf, np.inf, nan=True)
_ANY_NUMBER = Allowed(0, -np.inf, np.inf)
_NAN = Allowed(np.nan, np.nan, np.nan, nan=True)


def tolerated_values(
    right: list[Array], dtype: DType, tolerated: Collection[Kind], may_be_nan: bool
) -> Iterator[list[Allowed]]:
    """`right` and each answer have an entry for each real component. Kind `init` is not here."""
    if not dtype.inexact:
        return

    def in_one_part(odd: Allowed, other: Allowed) -> list[list[Allowed]]:
        return [[odd, other], [other, odd]] if right[1:] else [[odd]]

    if np.isnan(right).any():
        if Kind.NAN in tolerated:
            yield [ANYTHING, ANYTHING] if right[1:] else [_ANY_NUMBER]
        return
    if Kind.NAN in tolerated and may_be_nan:
        yield from in_one_part(_NAN, ANYTHING)
    if Kind.ZERO_SIGN in tolerated:
        for at in np.flatnonzero(np.equal(right, 0)):
            equal = [Allowed(part, part, part) for part in right]
            equal[at] = Allowed(0.0, 0.0, 0.0, zero_sign=-sign_of(right[at]))
            yield equal
    if Kind.INFINITY in tolerated and np.isinf(right).any():
        largest = float(dtype.limits.max)
        for limit in (-largest, largest):
            if right[1:] or (limit < 0) == (right[0] < 0):
                yield from in_one_part(Allowed(limit, limit, limit), Allowed(0, -largest, largest))
