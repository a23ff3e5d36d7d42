"""What a run asks of the place where cases are run: this machine, or a cluster."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol

from conformance.backends.backend import Backend
from conformance.generators.program import Program
from conformance.records.row import Row
from conformance.runner.attempt import Attempt
from conformance.spec.differences import Kind
from conformance.suite.case import Case

Attempts = Iterator[tuple[str, Attempt]]  # by case name


@dataclass(frozen=True)
class Job:
    """Cases with the same op, and so the same program."""

    cases: list[Case]
    isolated: bool = False  # it may damage its process, which is then not used again
    after: tuple[Case, ...] = ()  # calls that its process makes first, whatever comes of them


@dataclass(frozen=True)
class Batch:
    """Jobs for one backend, with all else that it takes to make their rows."""

    backend: Backend
    version: str
    jobs: list[Job]
    tolerated: Collection[Kind]

    @property
    def cases(self) -> dict[str, Case]:
        return {case.name: case for job in self.jobs for case in job.cases}

    def only(self, names: Collection[str]) -> "Batch":
        jobs = (
            replace(job, cases=[case for case in job.cases if case.name in names])
            for job in self.jobs
        )
        return replace(self, jobs=[job for job in jobs if job.cases])


class Judged(NamedTuple):
    name: str
    row: Row
    process: str  # the worker, if the case had a compile to itself there


class Unjudged(NamedTuple):
    """A case that has no row, through an error of ours."""

    name: str
    error: str


class Executor(Protocol):
    slots: int

    def start(self, backend: Backend) -> str:
        """Get the backend ready and return its version, or raise StartError."""

    def execute(self, backend: Backend, jobs: list[Job]) -> Attempts:
        """Run the jobs, in one compile if there are several and the runtime can."""

    def judge(self, batch: Batch) -> Iterator[Judged | Unjudged]:
        """Run the jobs and judge them, so that no result has to come back."""

    def run_script(self, backend: Backend, name: str, files: Mapping[str, bytes]) -> Attempt:
        """Run one of the files, among the others, in a new process of the backend's environment."""

    def printed(self, backend: Backend, program: Program) -> str | None:
        """The program in the framework's own text, if the runtime manages to print it."""

    def close(self) -> None: ...
