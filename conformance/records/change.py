"""An entry of changes.json: how one case differs between two runs."""

from collections.abc import Iterable
from enum import StrEnum

from msgspec import Struct

ABSENT = "missing"  # stands for the status in the run that lacks the case


class Transition(StrEnum):
    REGRESSED = "regressed"
    FIXED = "fixed"
    CHANGED = "changed"
    ADDED = "added"
    REMOVED = "removed"


class Change(Struct, frozen=True, kw_only=True):
    change: Transition
    case: str
    backend: str  # its target
    before: str
    after: str
    known_issue: str | None


def in_order(changes: Iterable[Change]) -> list[Change]:
    """Regressions first."""
    order = list(Transition)
    return sorted(changes, key=lambda c: (order.index(c.change), c.backend, c.case))
