"""For `check`: which mismatches a model meets only if its data holds NaN, an infinity or -0."""

from msgspec.structs import replace

from conformance.records.row import Row
from conformance.spec.differences import Difference, Kind
from conformance.spec.verdict import Status

_NOT_FINITE = ("nan", "inf")


def _needs_special_values(difference: Difference, features: list[str]) -> bool:
    if difference.kind == Kind.ZERO_SIGN or difference.expected in _NOT_FINITE:
        return True
    # From finite data, such a result would be made up.
    return difference.actual in _NOT_FINITE and ("nan" in features or "infinity" in features)


def as_caution(row: Row) -> Row:
    """The row as `divergent`, if it is such a mismatch. It keeps its kind and its known issue."""
    features = row.features.split()
    if row.differences and all(_needs_special_values(way, features) for way in row.differences):
        detail = "a caution: it needs NaN, an infinity or -0"
        return replace(row, status=Status.DIVERGENT, detail=detail, excused=False)
    return row
