"""Which features one backend met, and with what results."""

from collections import Counter, defaultdict
from itertools import combinations

from conformance.records.row import Row
from conformance.spec.features import COUNTED
from conformance.spec.verdict import Status


class Coverage:
    def __init__(self) -> None:
        # By a row's features and its mark: `known` or `new` for a failure, or else its status.
        self._rows: Counter[tuple[str, str]] = Counter()

    def add(self, row: Row) -> None:
        mark = str(row.status)
        if row.failed:
            mark = "known" if row.excused else "new"
        self._rows[row.features, mark] += 1

    def marks_by_feature(self) -> dict[str, Counter[str]]:
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        for (features, mark), count in self._rows.items():
            for feature in features.split():
                counts[feature][mark] += count
        return counts

    def pairs(self, executed_only: bool) -> set[tuple[str, str]]:
        """The pairs of features that some case has."""
        chosen = {
            features
            for features, mark in self._rows
            if mark != Status.UNSUPPORTED or not executed_only
        }
        pairs: set[tuple[str, str]] = set()
        for features in chosen:
            pairs.update(combinations([word for word in features.split() if word in COUNTED], 2))
        return pairs
