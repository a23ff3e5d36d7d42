"""The ways in which an element can differ from the reference."""

from typing import NamedTuple

import numpy as np

from conformance.spec.dtypes import Array, DType, parts

KINDS = ("value", "nan", "zero_sign", "shape", "dtype")
VALUE_CLASSES = ("finite", "zero", "limit", "inf", "nan")


class Difference(NamedTuple):
    """One way in which a result is wrong, with the classes of the two values."""

    kind: str
    expected: str = ""
    actual: str = ""
    operand: int = 0


def _classes(values: Array, dtype: DType) -> Array:
    """Each value's place in VALUE_CLASSES; for a complex one, that of its stranger part."""
    codes = []
    for part in parts(values):
        tests = [part == 0]
        if dtype.family != "bool":
            limits = dtype.limits
            tests += [(part != 0) & ((part == limits.max) | (part == limits.min))]
            tests += [np.isinf(part), np.isnan(part)]
        codes.append(np.select(tests, range(1, len(tests) + 1)))
    strangest = np.maximum(codes[0], codes[-1])
    return np.where(strangest == 1, np.minimum(codes[0], codes[-1]), strangest)


def difference_codes(right: Array, actual: Array, dtype: DType) -> Array:
    """A number below 100 for each element. Those with the same one differ in the same way."""
    with np.errstate(all="ignore"):
        wanted, got = _classes(right, dtype), _classes(actual, dtype)
        opposite = (parts(right)[0] < 0) != (parts(actual)[0] < 0)
        got[opposite & (got == VALUE_CLASSES.index("limit"))] = 0  # that is no clamping
        return (wanted * 10 + got) * 2 + (right == actual)


def differences(right: Array, actual: Array, dtype: DType, operand: int) -> list[Difference]:
    """Each way once, in the order of its first element."""
    codes = difference_codes(right, actual, dtype)
    found = []
    for code in codes[np.sort(np.unique(codes, return_index=True)[1])].tolist():
        classes = VALUE_CLASSES[code // 20], VALUE_CLASSES[code // 2 % 10]
        kind = "nan" if "nan" in classes else "zero_sign" if code % 2 else "value"
        found.append(Difference(kind, *classes, operand))
    return found
