"""An entry of findings.json: one fault of one backend, or one reason why it is divergent."""

from enum import StrEnum
from typing import Annotated

from msgspec import Meta, Struct

from conformance.records.fault_class import FaultClass
from conformance.records.row import Row
from conformance.spec.differences import Kind
from conformance.spec.verdict import Status

# Reports read and write these paths, so a stored one must not lead out of the run's folder.
FolderName = Annotated[str, Meta(pattern=r"^[\w-]+$")]
FindingFile = Annotated[str, Meta(pattern=r"^findings/[\w-]+/\w+\.\w+$")]


class Shows(StrEnum):
    """Whether a failure comes back when its case has a process to itself."""

    ALONE = "alone"
    SOMETIMES = "sometimes"
    IN_COMPANY = "in company"


class Finding(Struct, frozen=True, kw_only=True):
    id: FolderName
    backend: str
    target: str
    version: str
    status: Status
    kind: Kind | None
    title: str
    happened: str
    known_issue: str | None
    excused: bool = False  # every one of its cases is
    reason: str | None
    upstream: str | None
    fault_class: FaultClass | None = None
    owner: str | None = None  # the project that owns the faulty code
    workaround: str | None = None
    fixed_in: str | None = None  # the first release without the fault
    trigger: str
    shows: Shows
    cases: Annotated[list[str], Meta(min_length=1)]
    minimal: FindingFile
    repro: FindingFile | None
    program: FindingFile
    report: FindingFile
    rule: FindingFile | None
    # The minimal case's row on this backend, and then on each of the run's others.
    results: Annotated[list[Row], Meta(min_length=1)]

    @property
    def standing(self) -> tuple[bool, bool]:
        """Sorts new faults first, then known ones, then divergences."""
        return self.status == Status.DIVERGENT, bool(self.known_issue)
