"""How a failure shows, apart from the case on which it shows."""

import re
from typing import NamedTuple

from conformance.runner.rows import Row, failed, headline

_PARTICULARS = re.compile(r"<[^<>]*>+|\[[^\]]*\]|\([^()]*\)|/\S+|-?\w*\d\w*")


class Symptom(NamedTuple):
    status: str
    kind: str = ""
    expected: str = ""  # classes of values, such as nan or finite
    actual: str = ""
    operand: int | None = None
    stage: str = ""
    signal: str = ""
    message: str = ""

    @property
    def gist(self) -> tuple[str, ...]:
        """What stays the same while a case shrinks."""
        message = gist_of(self.message) if self.status == "error" else ""
        return self.status, self.kind, self.stage, self.signal, message

    @property
    def family(self) -> tuple[str, ...]:
        """What failures with one cause share: a misplaced element may be a NaN or a zero."""
        return self._replace(kind="value" if self.expected else self.kind).gist


def gist_of(message: str) -> str:
    """A message without the shapes, sizes and paths that differ from case to case."""
    return _PARTICULARS.sub("#", headline(message)[:400])[:70]


def symptoms(row: Row) -> list[Symptom]:
    if not failed(row):
        return []
    if "differences" in row:
        return [Symptom(row["status"], *difference) for difference in row["differences"]]
    message = "\n".join(row[key] for key in ("detail", "stderr") if key in row)
    stage, signal = row.get("stage", ""), row.get("signal", "")
    return [Symptom(row["status"], stage=stage, signal=signal, message=message)]
