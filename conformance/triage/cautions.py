"""For `check`: which mismatches a model meets only if its data holds NaN, an infinity or -0."""

from msgspec.structs import replace

from conformance.records.row import Row
from conformance.spec.differences import Difference, Kind
from conformance.spec.features import array_features
from conformance.spec.verdict import Status
from conformance.suite.case import Case

_NOT_FINITE = ("nan", "inf")


def _needs_special_values(difference: Difference, data_is_finite: bool) -> bool:
    if difference.kind in (Kind.ZERO_SIGN, Kind.INFINITY):
        return True
    if data_is_finite:  # an infinity in the layer itself, such as a pad's, excuses nothing more
        return False
    return difference.expected in _NOT_FINITE or difference.actual in _NOT_FINITE


def needs_special_values(row: Row, data_is_finite: bool) -> bool:
    ways = row.differences
    return bool(ways) and all(_needs_special_values(way, data_is_finite) for way in ways)


def has_finite_data(case: Case) -> bool:
    return array_features(case.arguments()).isdisjoint({"nan", "infinity"})


def as_caution(case: Case, row: Row) -> Row:
    """The row as `divergent`, if it is such a mismatch. It keeps its kind and its known issue."""
    if row.differences and needs_special_values(row, has_finite_data(case)):
        detail = "a caution: it needs NaN, an infinity or -0"
        return replace(row, status=Status.DIVERGENT, detail=detail, excused=False)
    return row
