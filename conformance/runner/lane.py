"""One backend's share of a run: giving it jobs, and noting what comes of them."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from conformance.backends.backend import Backend
from conformance.errors import StartError
from conformance.records.row import Row
from conformance.runner.executor import Batch, Executor, Job, Judged, Unjudged
from conformance.runner.history import History
from conformance.runner.judging import judged
from conformance.spec.differences import Kind
from conformance.suite.case import Case


class Result(NamedTuple):
    case: Case
    row: Row


@dataclass(eq=False)
class Lane:
    backend: Backend
    executor: Executor
    version: str | None = None  # None until it has started
    failure: str = ""  # why it could not start or go on
    harness_errors: dict[str, str] = field(default_factory=dict)  # by the case that has no row
    history: History = field(default_factory=History)

    def start(self) -> None:
        try:
            self.version = self.executor.start(self.backend)
        except StartError as error:
            self.failure = str(error)

    def run(self, jobs: list[Job], tolerated: Collection[Kind]) -> Iterator[Result]:
        """They are judged in this process, which is quickest for a few."""
        batch = Batch(self.backend, self.version or "", jobs, tolerated)
        return self._results(batch, judged(self.executor.execute, batch))

    def run_to_the_end(self, jobs: list[Job], tolerated: Collection[Kind]) -> Iterator[Result]:
        """An error of ours costs only its own case, and makes the run incomplete."""
        batch = Batch(self.backend, self.version or "", jobs, tolerated)
        return self._results(batch, self.executor.judge(batch))

    def _results(self, batch: Batch, outcomes: Iterable[Judged | Unjudged]) -> Iterator[Result]:
        cases = batch.cases
        for done in outcomes:
            if isinstance(done, Unjudged):
                where = f"{self.backend.target}, case {done.name!r}"
                self.harness_errors[done.name] = f"{where}: {done.error}"
            else:
                self.history.add(done.name, done.process, done.row.failed)
                yield Result(cases[done.name], done.row)
