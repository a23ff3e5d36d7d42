"""The ways in which an element can differ from the reference."""

from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from conformance.errors import InputError, unknown
from conformance.spec.dtypes import Array, DType, parts


class Kind(StrEnum):
    VALUE = "value"
    NAN = "nan"
    ZERO_SIGN = "zero_sign"
    INFINITY = "infinity"  # the type's finite limit in place of an infinity
    INIT = "init"  # what leaving init out gives
    SHAPE = "shape"
    DTYPE = "dtype"


TOLERABLE = (Kind.NAN, Kind.INFINITY, Kind.ZERO_SIGN, Kind.INIT)
# From the plainest to the strangest.
VALUE_CLASSES = ("finite", "zero", "limit", "inf", "nan")


def tolerated_kinds(words: Iterable[str]) -> list[Kind]:
    """The kinds that the values of --tolerate name. A value may name several, with commas."""
    names = {name.strip().lower() for word in words for name in word.split(",")} - {""}
    if strangers := names - set(TOLERABLE):
        raise InputError(f"--tolerate: {unknown('kind', min(strangers), map(str, TOLERABLE))}")
    return [kind for kind in TOLERABLE if kind in names]


class Difference(NamedTuple):
    """One way in which a result is wrong, with the classes of the two values."""

    kind: Kind
    expected: str = ""
    actual: str = ""
    operand: int = 0

    @property
    def broad_kind(self) -> Kind:
        """The kind that `init` or `infinity` is a special case of."""
        if self.kind not in (Kind.INIT, Kind.INFINITY):
            return self.kind
        return Kind.NAN if "nan" in (self.expected, self.actual) else Kind.VALUE


def _value_classes(values: Array, dtype: DType) -> Array:
    """Each value's place in VALUE_CLASSES; for a complex one, that of its stranger part."""
    by_part = []
    for part in parts(values):
        tests = {"zero": part == 0}
        if dtype.family != "bool":
            at_limit = (part == dtype.limits.max) | (part == dtype.limits.min)
            tests |= {"limit": at_limit, "inf": np.isinf(part), "nan": np.isnan(part)}
        by_part.append(np.select(list(tests.values()), list(map(VALUE_CLASSES.index, tests))))
    strangest, plainest = np.maximum(by_part[0], by_part[-1]), np.minimum(by_part[0], by_part[-1])
    # A complex number is zero only if both parts are.
    return np.where(strangest == VALUE_CLASSES.index("zero"), plainest, strangest)


def group_by_difference(
    right: Array, actual: Array, lacks_init: Array, dtype: DType, operand: int
) -> dict[Difference, Array]:
    """The positions of the elements that differ in each way, in the order of their first ones."""
    wanted, got = _value_classes(right, dtype), _value_classes(actual, dtype)
    other_sign = (parts(right)[0] < 0) != (parts(actual)[0] < 0)
    looks_clamped = (wanted == VALUE_CLASSES.index("inf")) & (got == VALUE_CLASSES.index("limit"))
    got[other_sign & looks_clamped] = VALUE_CLASSES.index("finite")

    traits = (wanted, got, right == actual, lacks_init)
    codes = np.ravel_multi_index(traits, (len(VALUE_CLASSES), len(VALUE_CLASSES), 2, 2))
    groups: dict[Difference, Array] = {}
    for first in np.sort(np.unique(codes, return_index=True)[1]):
        classes = VALUE_CLASSES[wanted[first]], VALUE_CLASSES[got[first]]
        kind = _kind(classes, bool(right[first] == actual[first]), bool(lacks_init[first]))
        difference = Difference(kind, *classes, operand)
        positions = np.flatnonzero(codes == codes[first])
        if difference in groups:
            positions = np.union1d(groups[difference], positions)
        groups[difference] = positions
    return groups


def _kind(classes: tuple[str, str], compare_equal: bool, lacks_init: bool) -> Kind:
    if lacks_init and not compare_equal:
        return Kind.INIT
    if "nan" in classes:
        return Kind.NAN
    if compare_equal:
        return Kind.ZERO_SIGN
    return Kind.INFINITY if classes == ("inf", "limit") else Kind.VALUE
