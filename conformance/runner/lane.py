"""One backend's share of a run: giving it jobs, and judging what comes back."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from conformance.backends.backend import Backend
from conformance.errors import StartError, describe_harness_error
from conformance.records.row import Row
from conformance.runner.executor import Executor, Job
from conformance.runner.history import History
from conformance.runner.rows import judged_row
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
        cases = {case.name: case for job in jobs for case in job.cases}
        for name, attempt in self.executor.execute(self.backend, jobs):
            row = judged_row(cases[name], self.backend, self.version or "", attempt, tolerated)
            self.history.add(name, attempt.process, row.failed)
            yield Result(cases[name], row)

    def run_to_the_end(self, jobs: list[Job], tolerated: Collection[Kind]) -> Iterator[Result]:
        """As `run`, but an error of ours costs only its own case, and makes the run incomplete."""
        left = {case.name: replace(job, cases=[case]) for job in jobs for case in job.cases}
        alone = len(left) == 1
        try:
            for result in self.run(jobs, tolerated):
                del left[result.case.name]
                yield result
        except (StartError, OSError):
            raise
        except Exception as error:
            for name, job in left.items():
                if alone:
                    where = f"{self.backend.target}, case {name!r}"
                    self.harness_errors[name] = f"{where}: {describe_harness_error(error)}"
                else:
                    yield from self.run_to_the_end([job], tolerated)
