"""What a fault needs, as a condition and in words."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from conformance.spec.conditions import Condition
from conformance.suite.case import Case


class Need(NamedTuple):
    """Something that a failing case has, and that a case much like it passed without.

    One without words could not be tried. It is not claimed, but it keeps the condition narrow.
    """

    topic: str  # the feature or measure that it is about
    clause: str  # of a condition
    words: str
    names: frozenset[str] = frozenset()  # of the types, or of the reducers, that fail


@dataclass(frozen=True)
class Trigger:
    needs: tuple[Need, ...] = ()

    @cached_property
    def condition(self) -> Condition:
        return Condition(", ".join(need.clause for need in self.needs))

    @property
    def topics(self) -> set[str]:
        return {need.topic for need in self.needs if need.words}

    def holds(self, case: Case) -> bool:
        return self.condition.holds(case.op, case.features)

    def shares_a_type_and_reducer(self, other: "Trigger") -> bool:
        mine, theirs = (
            {need.topic: need.names for need in t.needs if need.names} for t in (self, other)
        )
        return all(mine[topic] & theirs[topic] for topic in mine.keys() & theirs.keys())

    def as_far_as_met_by(self, case: Case) -> "Trigger":
        return Trigger(tuple(need for need in self.needs if Trigger((need,)).holds(case)))

    def __str__(self) -> str:
        words = [need.words for need in self.needs if need.words]
        if len(words) < 2:
            return "".join(words)
        return f"{', '.join(words[:-1])}, and {words[-1]}"
