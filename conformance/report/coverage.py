"""Which pairs of features one backend met."""

from itertools import combinations

from conformance.records.row import Row
from conformance.spec.features import COUNTED
from conformance.spec.verdict import Status


class Coverage:
    def __init__(self) -> None:
        self._given: set[str] = set()  # each row's features
        self._executed: set[str] = set()

    def add(self, row: Row) -> None:
        self._given.add(row.features)
        if row.status != Status.UNSUPPORTED:
            self._executed.add(row.features)

    def pairs(self, executed_only: bool) -> set[tuple[str, str]]:
        """The pairs of features that some case has."""
        pairs: set[tuple[str, str]] = set()
        for features in self._executed if executed_only else self._given:
            pairs.update(combinations([word for word in features.split() if word in COUNTED], 2))
        return pairs
