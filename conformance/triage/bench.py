"""Trying cases on one backend, one at a time and with the framework's stock settings."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from itertools import product

from conformance.records.row import Row
from conformance.runner.executor import Job
from conformance.runner.lane import Lane
from conformance.spec.differences import Kind
from conformance.spec.dtypes import Array
from conformance.spec.verdict import Status
from conformance.suite.case import Case
from conformance.triage.known import KnownIssues
from conformance.triage.moves import SMALL
from conformance.triage.symptoms import Symptom

# In a tiny case a wrong element often happens not to matter, so it takes several tries.
_REFILLS = [("count", 0), ("negative", 0), *product(("scattered", "random"), range(4))]


@dataclass(frozen=True)
class Bench:
    lane: Lane
    known: KnownIssues
    tolerated: Collection[Kind]

    def _rows(self, cases: list[Case], fresh: bool = False) -> list[Row]:
        """Run cases that share an op."""
        isolated = fresh or any(Status.CRASH in self.known.predicted(case) for case in cases)
        results = self.lane.run([Job(cases, isolated)], self.tolerated)
        return [self.known.mark(case, row) for case, row in results]

    def row(self, case: Case, fresh: bool = False) -> Row:
        return self._rows([case], fresh)[0]

    def refilled(self, case: Case) -> list[tuple[Case, Row]]:
        """Run the case on its own data, and on ordinary data in its first operand."""
        first, *others = case.inputs()
        fills: list[tuple[str | Array, int]] = [(first, 0), *_REFILLS]
        cases = [
            replace(case, name=str(n), data=(source, *others), seed=seed)
            for n, (source, seed) in enumerate(fills if first.size <= SMALL else fills[:4])
        ]
        return list(zip(cases, self._rows(cases), strict=True))

    def new_symptoms(self, case: Case, row: Row) -> list[Symptom]:
        return self.known.explain(case, row).unexplained
