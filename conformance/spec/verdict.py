"""The verdict on one case on one backend."""

from dataclasses import dataclass
from enum import StrEnum

from conformance.spec.differences import Difference


class Status(StrEnum):
    PASS = "pass"
    DIVERGENT = "divergent"
    UNSUPPORTED = "unsupported"
    MISMATCH = "mismatch"
    ERROR = "error"
    CRASH = "crash"
    TIMEOUT = "timeout"
    ACCEPTED_INVALID = "accepted_invalid"

    @property
    def works(self) -> bool:
        return self in (Status.PASS, Status.DIVERGENT)

    @property
    def is_failure(self) -> bool:
        return not self.works and self != Status.UNSUPPORTED


@dataclass(frozen=True)
class Verdict:
    status: Status
    detail: str = ""
    differences: tuple[Difference, ...] = ()  # that of the first wrong element comes first
    exact: bool = False  # the result is the reference, bit for bit
    # The first wrong element, or else a divergent one.
    operand: int = 0
    index: tuple[int, ...] | None = None
    expected: str = ""
    actual: str = ""
    allowed: str = ""
