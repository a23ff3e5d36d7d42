"""Some of the cases that a backend ran, to measure how well a condition fits a fault."""

from collections.abc import Callable, Iterable, Set
from dataclasses import dataclass

from conformance.records.row import Row
from conformance.spec.verdict import Status
from conformance.suite.case import Case

_MOST = 3000


@dataclass(frozen=True)
class Sample:
    passing: list[Case]
    failing: list[Case]
    share: float  # of the cases that ran

    @classmethod
    def of(cls, rows: Iterable[Row], read: Callable[[Set[str]], dict[str, Case]]) -> "Sample":
        """Identities are digests, so the lowest are a fair sample, and the same one every time."""
        ran = sorted(
            (row.id, row.case, row.failed) for row in rows if row.status != Status.UNSUPPORTED
        )
        taken = ran[:_MOST]
        cases = read({name for _, name, _ in taken})
        return cls(
            passing=[cases[name] for _, name, failed in taken if not failed],
            failing=[cases[name] for _, name, failed in taken if failed],
            share=len(taken) / max(1, len(ran)),
        )
