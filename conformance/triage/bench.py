"""Trying cases on one backend, one at a time and with the framework's stock settings."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from itertools import product

from conformance.records.row import Row
from conformance.runner.executor import Job
from conformance.runner.lane import Lane
from conformance.spec.differences import Kind
from conformance.spec.verdict import Status
from conformance.suite.case import Case
from conformance.triage.data_moves import SMALL
from conformance.triage.known import KnownIssues
from conformance.triage.symptoms import Symptom

# In a tiny case a wrong element often happens not to matter, so it takes several tries.
_REFILLS = [("count", 0), ("negative", 0), *product(("scattered", "random"), range(3))]


@dataclass(frozen=True)
class Bench:
    lane: Lane
    known: KnownIssues
    tolerated: Collection[Kind]
    always_fresh: bool = False

    def rows(self, cases: list[Case], fresh: bool = False) -> list[Row]:
        """Run cases that share an op."""
        is_known_to_crash = any(Status.CRASH in self.known.predicted(case) for case in cases)
        isolated = fresh or self.always_fresh or is_known_to_crash
        results = self.lane.run([Job(cases, isolated)], self.tolerated)
        return [self.known.mark(case, row) for case, row in results]

    def row(self, case: Case, fresh: bool = False) -> Row:
        return self.rows([case], fresh)[0]

    def refilled(self, case: Case) -> list[tuple[Case, Row]]:
        """Run the case with ordinary data in its first operand."""
        _, *others = case.inputs()
        refills = _REFILLS if case.layer.input_size <= SMALL else _REFILLS[:3]
        cases = [
            replace(case, name=str(n), data=(pattern, *others), seed=seed)
            for n, (pattern, seed) in enumerate(refills)
        ]
        return list(zip(cases, self.rows(cases), strict=True))

    def new_symptoms(self, case: Case, row: Row) -> list[Symptom]:
        return self.known.explain(case, row).unexplained
