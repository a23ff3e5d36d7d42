"""Results that are legal and yet not the reference's, grouped by their reason."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Set
from math import prod

from msgspec.structs import replace

from conformance.records.row import Row
from conformance.suite.case import Case
from conformance.triage.fault import Fault


def divergences(
    rows: Iterable[Row], read: Callable[[Set[str]], dict[str, Case]], strict: bool
) -> list[Fault]:
    """Each is shown by its smallest case, as it was run. A row counts under each of its reasons."""
    by_reason: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        for reason in row.detail.split("; "):
            by_reason[reason].append(row)
    for reason, alike in by_reason.items():
        # The element that a row points at is that of its first reason.
        alike.sort(key=lambda row: (not row.detail.startswith(reason), prod(row.shape), row.case))
    cases = read({alike[0].case for alike in by_reason.values()}) if by_reason else {}
    return [
        Fault(
            cases[alike[0].case],
            replace(alike[0], detail=reason),
            [row.case for row in alike],
            excused=not strict,
        )
        for reason, alike in by_reason.items()
    ]
