"""What changed since the baseline, grouped by cause, so that a large fault hides no small one."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from conformance.records.change import Change, Transition
from conformance.report.overview import Overview
from conformance.report.page.cards import Card


class _Cause(NamedTuple):
    transition: Transition
    text: str
    finding: str | None = None  # the id of the card that describes it


@dataclass(frozen=True)
class ChangeGroup:
    id: str
    transition: Transition
    cause: str
    finding: str | None
    changes: list[Change]

    @property
    def has_rows(self) -> bool:
        return self.transition != Transition.REMOVED

    @property
    def counts(self) -> Counter[str]:
        """Its changes, by target."""
        return Counter(change.backend for change in self.changes)


class Comparison:
    def __init__(self, overview: Overview, cards: list[Card]) -> None:
        self._info = info = overview.info
        self._targets = {entry.target for entry in info.backends}
        self._cards = {key: card for card in reversed(cards) for key in card.results}
        by_cause = defaultdict(list)
        for change in overview.changes or ():
            by_cause[self._cause(change)].append(change)
        order = list(Transition)
        causes = sorted(by_cause, key=lambda c: (order.index(c.transition), -len(by_cause[c])))
        self.groups = [
            ChangeGroup(str(number), *cause, by_cause[cause])
            for number, cause in enumerate(causes, 1)
        ]

    def _cause(self, change: Change) -> _Cause:
        transition, target = change.change, change.backend
        if transition == Transition.ADDED:
            return _Cause(transition, "Not in the baseline")
        if transition == Transition.REMOVED:
            if target in self._targets:
                return _Cause(transition, "Cases that were taken out or edited")
            return _Cause(transition, f"{target} was removed from the run")
        if transition == Transition.FIXED:
            return _Cause(transition, change.known_issue or f"Was {change.before}")
        if card := self._cards.get((target, change.case)):
            return _Cause(transition, card.finding.title, card.id)
        rule = f", under {change.known_issue}" if change.known_issue else ""
        return _Cause(transition, f"Was {change.before}, and is now {change.after}{rule}")

    @property
    def removed_targets(self) -> list[str]:
        """The baseline's backends and releases that this run has no counterpart of."""
        if baseline := self._info.baseline:
            return [entry.target for entry in baseline.backends if entry.compared_with is None]
        changed = (target for group in self.groups for target in group.counts)
        return sorted(set(changed) - self._targets)

    @property
    def added_targets(self) -> list[str]:
        """This run's backends that the baseline has no counterpart of."""
        if not (baseline := self._info.baseline):
            return []
        return sorted(self._targets - {entry.compared_with for entry in baseline.backends})

    def successor(self, target: str) -> str | None:
        """The release that took the place of one of the baseline's."""
        backends = self._info.baseline.backends if self._info.baseline else []
        found = (entry.compared_with for entry in backends if entry.target == target)
        return next((other for other in found if other != target), None)
