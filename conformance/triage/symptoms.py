"""How a failure shows, apart from the case on which it shows."""

import math
import re
from typing import NamedTuple

import numpy as np

from conformance.records.row import Row, Stage, main_line
from conformance.spec.differences import Kind
from conformance.spec.dtypes import parse_value
from conformance.spec.verdict import Status
from conformance.suite.case import Case

_PARTICULARS = re.compile(r"<[^<>]*>+|\[[^\]]*\]|\([^()]*\)|/\S+|-?\w*\d\w*")


class Gist(NamedTuple):
    """The part of a symptom that stays the same while a case shrinks."""

    status: Status
    kind: Kind | None
    stage: Stage | None
    signal: str
    message: str


class Symptom(NamedTuple):
    status: Status
    kind: Kind | None = None
    broad_kind: Kind | None = None  # `value` or `nan`, where `kind` is a special case of one
    expected: str = ""  # classes of values, such as nan or finite
    actual: str = ""
    operand: int | None = None
    stage: Stage | None = None
    signal: str = ""
    message: str = ""

    @property
    def gist(self) -> Gist:
        message = gist_of(self.message) if self.status == Status.ERROR else ""
        return Gist(self.status, self.broad_kind, self.stage, self.signal, message)

    @property
    def manner(self) -> Gist:
        """The gist, with two changes.

        Misread geometry gives wrong values or else a wrong shape, so those are one manner. A limit
        in place of an infinity hardly comes by chance, so that is a manner of its own.
        """
        if self.kind == Kind.SHAPE:
            return self.gist._replace(kind=Kind.VALUE)
        if self.kind == Kind.INFINITY:
            return self.gist._replace(kind=Kind.INFINITY)
        return self.gist


def gist_of(message: str) -> str:
    """A message without the shapes, sizes and paths that differ from case to case."""
    return _PARTICULARS.sub("#", main_line(message)[:400])[:70]


def symptoms(row: Row) -> list[Symptom]:
    if not row.failed:
        return []
    if row.differences:
        return [
            Symptom(row.status, way.kind, way.broad_kind, way.expected, way.actual, way.operand)
            for way in row.differences
        ]
    message = "\n".join(text for text in (row.detail, row.stderr) if text)
    return [Symptom(row.status, stage=row.stage, signal=row.signal, message=message)]


def _error_of_mean(case: Case, row: Row) -> float:
    """In the row's first wrong element. It is infinite unless that is a mean of integers."""
    layer = case.layer
    if not layer.mean or layer.operands[0].dtype.inexact or row.index is None:
        return math.inf
    return abs(int(row.actual) - int(row.expected))


def is_one_off_mean(case: Case, row: Row) -> bool:
    """Wrong rounding gives that, in any mean."""
    return _error_of_mean(case, row) == 1


def is_slightly_off_mean(case: Case, row: Row) -> bool:
    error = _error_of_mean(case, row)
    return error < math.inf and error <= max(1, abs(int(row.expected)) / 16)


def has_only_the_inputs_range(case: Case, row: Row) -> bool:
    """Whether the input's type can hold the wrong value, and cannot hold the right one."""
    if row.index is None or case.layer.derivative:
        return False
    narrow, wide = (
        case.layer.input_types[row.operand].dtype,
        case.layer.result_types[row.operand].dtype,
    )

    def fits(text: str) -> bool:
        value = np.array(parse_value(text, wide), wide.numpy)
        source = value if narrow.family == "complex" else value.real
        with np.errstate(all="ignore"):
            return bool(source.astype(narrow.numpy).item() == value.item())

    return fits(row.actual) and not fits(row.expected)
