"""Trying cases on one backend, one at a time and with the framework's stock settings."""

from dataclasses import dataclass

from conformance.runner.pool import Executor, Job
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

    def rows(self, cases: list[Case], fresh: bool = False) -> list[Row]:
        """Run cases that share an op."""
        isolated = fresh or any("crash" in self.known.predicted(case) for case in cases)
        results = run_jobs(self.executor, self.lane, [Job(cases, isolated)])
        return [self.known.mark(result.case, to_row(result)) for result in results]

    def row(self, case: Case, fresh: bool = False) -> Row:
        return self.rows([case], fresh)[0]

    def new_symptoms(self, case: Case, row: Row) -> list[Symptom]:
        return self.known.explain(case, row)[1]
