"""Trying cases on one backend, one at a time and with the framework's stock settings."""

from dataclasses import dataclass, replace
from itertools import product

from conformance.runner.executor import Executor, Job
from conformance.runner.rows import Row, to_row
from conformance.runner.schedule import Lane, run_jobs
from conformance.spec.dtypes import Array
from conformance.spec.op import Op
from conformance.suite.case import Case
from conformance.suite.probing import refused_features
from conformance.triage.known import KnownIssues
from conformance.triage.moves import SMALL
from conformance.triage.symptoms import Symptom

# In a tiny case a wrong element often happens not to matter, so it takes several tries.
_REFILLS = [("count", 0), ("negative", 0), *product(("scattered", "random"), range(4))]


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
        first, *others = case.inputs()
        fills: list[tuple[str | Array, int]] = [(first, 0), *_REFILLS]
        cases = [
            replace(case, name=str(n), data=(source, *others), seed=seed)
            for n, (source, seed) in enumerate(fills if first.size <= SMALL else fills[:4])
        ]
        return list(zip(cases, self._rows(cases), strict=True))

    def new_symptoms(self, case: Case, row: Row) -> list[Symptom]:
        return self.known.explain(case, row)[1]

    def probe(self) -> tuple[set[str], list[Case]]:
        """The features that the backend calls unsupported; or none, and a probe that hung."""
        hung: list[Case] = []

        def accepts(op: Op) -> bool:
            if hung or self.lane.backend.limit_on(op):
                return False
            case = Case("", op, ("count",) * len(op.dtypes), tags=("fuzz",))
            case = replace(case, name=f"probe-{case.id[:12]}")
            ((_, outcome),) = self.executor.execute(self.lane.backend, [Job([case])])
            if outcome.status == "timeout":
                hung.append(case)
            return outcome.status != "unsupported"

        refused = refused_features(accepts)
        return set() if hung else refused, hung
