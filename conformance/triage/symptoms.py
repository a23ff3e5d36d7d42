"""How a failure shows, apart from the case on which it shows."""

import re
from typing import NamedTuple

from conformance.records.row import Row, Stage, main_line
from conformance.spec.differences import Kind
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


def is_slightly_off_mean(case: Case, row: Row) -> bool:
    """Whether the row's first wrong element is a mean of integers, and close to the right one."""
    layer = case.layer
    if not layer.mean or layer.operands[0].dtype.inexact or row.index is None:
        return False
    right = int(row.expected)
    return abs(int(row.actual) - right) <= max(1, abs(right) / 16)
