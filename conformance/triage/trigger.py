"""What a fault needs, as a condition and in words."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from conformance.spec.conditions import Condition
from conformance.suite.case import Case


class Need(NamedTuple):
    """Something that a failing case has, and that a case much like it passed without."""

    topic: str  # the feature or measure that it is about
    clause: str  # of a condition
    words: str


@dataclass(frozen=True)
class Trigger:
    needs: tuple[Need, ...] = ()

    @cached_property
    def condition(self) -> Condition:
        return Condition(", ".join(need.clause for need in self.needs))

    @property
    def topics(self) -> set[str]:
        return {need.topic for need in self.needs}

    def holds(self, case: Case) -> bool:
        return self.condition.holds(case.op, case.features)

    def without(self, topics: set[str]) -> "Trigger":
        return Trigger(tuple(need for need in self.needs if need.topic not in topics))

    def as_far_as_met_by(self, case: Case) -> "Trigger":
        return Trigger(tuple(need for need in self.needs if Trigger((need,)).holds(case)))

    def __str__(self) -> str:
        words = [need.words for need in self.needs]
        if len(words) < 2:
            return "".join(words)
        return f"{', '.join(words[:-1])}, and {words[-1]}"
