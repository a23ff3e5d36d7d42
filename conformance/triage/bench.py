"""Trying cases on one backend, one at a time and with the framework's stock settings."""

from dataclasses import dataclass, replace

from conformance.runner.executor import Executor, Job
from conformance.runner.rows import Row, to_row
from conformance.runner.schedule import Lane, run_jobs
from conformance.suite.case import Case
from conformance.triage.known import KnownIssues
from conformance.triage.symptoms import Symptom


@dataclass(frozen=True)
class Bench:
    executor: Executor
    lane: Lane
    known: KnownIssues

    def _rows(self, cases: list[Case], fresh: bool = False) -> list[Row]:
        """Run cases that share an op."""
        isolated = fresh or any("crash" in self.known.predicted(case) for case in cases)
        results = run_jobs(self.executor, self.lane, [Job(cases, isolated)])
        return [self.known.mark(result.case, to_row(result)) for result in results]

    def row(self, case: Case, fresh: bool = False) -> Row:
        return self._rows([case], fresh)[0]

    def refilled(self, case: Case) -> list[tuple[Case, Row]]:
        """Run the case on its own data, and on ordinary data in its first operand."""
        sources = (case.data[0], "scattered", "negative", "random")
        cases = [
            replace(case, name=str(n), data=(source, *case.data[1:]))
            for n, source in enumerate(sources)
        ]
        return list(zip(cases, self._rows(cases), strict=True))

    def new_symptoms(self, case: Case, row: Row) -> list[Symptom]:
        return self.known.explain(case, row)[1]
