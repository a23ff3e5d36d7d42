"""The support matrix: the one cell that a case belongs to, and what a row says about that cell."""

from enum import StrEnum

from conformance.records.case_log import CaseLog
from conformance.records.row import Row
from conformance.report.page.geometry import as_list
from conformance.spec.dtypes import DTYPES
from conformance.spec.layer import Layer
from conformance.spec.reducers import REDUCERS
from conformance.spec.verdict import Status
from conformance.triage.cautions import has_finite_data, needs_special_values

_POOLED = ("max", "mean", "add", "min")
_POOL_LAYOUTS = {"channels_first", "channels_last", "spatial"}
_NO_POOL_HAS = {"base_dilation", "negative_padding", "custom_init", "empty_input", "empty_output"}
_SCANS = {"prefix_scan", "suffix_scan", "exclusive_scan"}
_SEVERAL, _INVALID = "several operands", "invalid op, to be refused"
KINDS = [
    *(f"{name} {form}" for name in _POOLED for form in ("pool", "scan", "window", "derivative")),
    *(
        f"{name} {form}"
        for name in REDUCERS
        if name not in _POOLED
        for form in ("scan", "window", "derivative")
    ),
    _SEVERAL,
    _INVALID,
]
_FAMILIES = ("float", "integer", "bool", "complex")
TYPES = sorted(DTYPES, key=lambda name: _FAMILIES.index(DTYPES[name].family))


class Support(StrEnum):
    WRONG = "wrong"
    FAILS = "fails"  # it gives no answer
    SPECIAL = "special"  # wrong only on NaN, an infinity or -0
    DIVERGENT = "divergent"
    RIGHT = "right"
    VERIFIED = "verified"  # a verifier accepted it, and nothing was computed
    UNSUPPORTED = "unsupported"


def kind_of(row: Row) -> str:
    features = set(row.features.split())
    if row.invalid:
        return _INVALID
    if isinstance(row.reducer, list):
        return _SEVERAL
    if row.derivative:
        return f"{row.reducer} derivative"
    if features & _SCANS:
        return f"{row.reducer} scan"
    if row.reducer in _POOLED and features & _POOL_LAYOUTS and not features & _NO_POOL_HAS:
        return f"{row.reducer} pool"
    return f"{row.reducer} window"


def type_of(row: Row, geometry: Layer) -> str:
    """The type that the window reduces, which for a joint reducer is that of its keys."""
    if isinstance(row.reducer, list) and len(set(as_list(row.dtype))) > 1:
        return "mixed"
    return geometry.operands[0].dtype.name


def _may_be_special(row: Row) -> bool:
    """Whether the row would be special, if its data held NaN or an infinity."""
    return needs_special_values(row, data_is_finite=False)


class SupportJudge:
    """Calls a mismatch special where `check` would call it a caution."""

    def __init__(self, rows: list[Row], cases: CaseLog) -> None:
        # A row's features do not say whether its infinity is in the data, a pad or an init.
        unclear = {
            row.case
            for row in rows
            if _may_be_special(row) and {"pad", "custom_init"} & set(row.features.split())
        }
        loaded = cases.read(unclear) if unclear else {}
        self._is_finite = {name: has_finite_data(case) for name, case in loaded.items()}

    def _has_finite_data(self, row: Row) -> bool:
        if row.case in self._is_finite:
            return self._is_finite[row.case]
        return {"nan", "infinity"}.isdisjoint(row.features.split())

    def support(self, row: Row) -> Support:
        if row.status == Status.UNSUPPORTED:
            return Support.UNSUPPORTED
        if row.status == Status.PASS:
            return Support.VERIFIED if row.detail and not row.invalid else Support.RIGHT
        if needs_special_values(row, self._has_finite_data(row)):
            return Support.SPECIAL
        if row.status == Status.DIVERGENT:
            return Support.DIVERGENT
        gave_an_answer = row.status in (Status.MISMATCH, Status.ACCEPTED_INVALID)
        return Support.WRONG if gave_an_answer else Support.FAILS
