"""Running programs in workers, and finding the one at fault when a worker fails."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Protocol

from conformance.backends.backend import Backend
from conformance.backends.runtimes.common import BadResultError
from conformance.errors import StartError
from conformance.generators.program import Program
from conformance.runner.outcome import Outcome
from conformance.runner.pool import Pool
from conformance.runner.process import DiedError, RefusedError
from conformance.suite.case import Case

_KILLS_SURVIVED = 3
_MESSAGE_LENGTH = 2000

Outcomes = Iterator[tuple[str, Outcome]]  # by case name


@dataclass(frozen=True)
class Job:
    """Cases with the same op, and so the same program."""

    cases: list[Case]
    isolated: bool = False  # it may damage its process, which is then not used again


class Executor(Protocol):
    slots: int

    def start(self, backend: Backend) -> str:
        """Get the backend ready and return its version, or raise StartError."""

    def execute(self, backend: Backend, jobs: list[Job]) -> Outcomes:
        """Run the jobs, in one compile if there are several and the runtime can."""

    def run_script(self, backend: Backend, source: str) -> Outcome:
        """Run a script in a new process of the backend's environment."""

    def close(self) -> None: ...


class LocalExecutor:
    def __init__(self, slots: int | None, timeout: float, memory_gib: float | None) -> None:
        self.slots = slots or len(os.sched_getaffinity(0))
        self.pool = Pool(self.slots, memory_gib)
        self._timeout = timeout

    def start(self, backend: Backend) -> str:
        for attempt in range(_KILLS_SURVIVED + 1):
            try:
                with self.pool.worker(backend):
                    break
            except DiedError as death:
                if attempt == _KILLS_SURVIVED:
                    raise StartError(str(death)) from None
        return self.pool.versions[backend.spec]

    def close(self) -> None:
        self.pool.close()

    def run_script(self, backend: Backend, source: str) -> Outcome:
        try:
            with self.pool.worker(backend, isolated=True) as worker:
                worker.request(self._timeout + 2, "script", source)
        except (RefusedError, DiedError) as error:
            return _failure(error, backend, "", "script")
        return Outcome("ran")

    def execute(self, backend: Backend, jobs: list[Job]) -> Outcomes:
        work = [(job, backend.generate(job.cases[0].op)) for job in jobs]
        if backend.batch > 1:
            return self._together(backend, work)
        return (outcome for item in work for outcome in self._alone(backend, *item))

    def _together(self, backend: Backend, work: list[tuple[Job, Program]]) -> Outcomes:
        """A batch that fails is halved until the programs at fault stand alone."""
        if len(work) == 1:
            yield from self._alone(backend, *work[0])
            return
        sources = [program.source for _, program in work]
        calls = [[case.arguments() for case in job.cases] for job, _ in work]
        try:
            with self.pool.worker(backend) as worker:
                worker.programs += len(work)
                route, results = worker.request(self._timeout, "batch", sources, calls)
        except (RefusedError, DiedError) as error:
            yield from self._split(backend, work, error)
            return
        for (job, program), outputs in zip(work, results, strict=True):
            for case, arrays in zip(job.cases, outputs, strict=True):
                yield case.name, Outcome("ran", _route(program, route), arrays)

    def _split(
        self, backend: Backend, work: list[tuple[Job, Program]], error: Exception
    ) -> Outcomes:
        death = error if isinstance(error, DiedError) else None
        size = 1 if death and death.status == "timeout" else (len(work) + 1) // 2
        pieces = (work[start : start + size] for start in range(0, len(work), size))
        outcomes = [outcome for piece in pieces for outcome in self._together(backend, piece)]
        blameless = all(outcome.status == "ran" for _, outcome in outcomes)
        if blameless and death and death.signal and not death.from_outside:
            name, first = outcomes[0]
            company = f"{death}, in one compile with {len(work) - 1} other programs"
            crash = _failure(death, backend, first.route, "batch")
            outcomes[0] = name, replace(crash, detail=company)
        yield from outcomes

    def _alone(self, backend: Backend, job: Job, program: Program) -> Outcomes:
        outcomes = self._attempt(backend, job, program)
        for case, (name, outcome) in zip(job.cases, outcomes, strict=True):
            yield name, self._check_refusal(backend, case, outcome) if case.invalid else outcome

    def _attempt(self, backend: Backend, job: Job, program: Program) -> Outcomes:
        pending, kills = job.cases[::-1], 0
        runs = backend.runs(pending[0].op)
        while pending:
            stage, route = "compile", program.route
            try:
                with self.pool.worker(backend, job.isolated) as worker:
                    worker.programs += 1
                    arguments = pending[-1].arguments()
                    route = _route(
                        program, worker.request(self._timeout, stage, program.source, arguments)
                    )
                    stage = "run"
                    while pending:
                        try:
                            outputs = (
                                worker.request(self._timeout, stage, pending[-1].arguments())
                                if runs
                                else []
                            )
                            outcome = Outcome("ran" if runs else "verified", route, outputs)
                        except RefusedError as error:
                            outcome = _failure(error, backend, route, stage)
                        yield pending.pop().name, outcome
            except (RefusedError, DiedError) as error:
                if isinstance(error, DiedError) and error.from_outside and kills < _KILLS_SURVIVED:
                    kills += 1
                    continue
                kills = 0
                for _ in range(len(pending) if stage == "compile" else 1):
                    yield pending.pop().name, _failure(error, backend, route, stage)

    def _check_refusal(self, backend: Backend, case: Case, outcome: Outcome) -> Outcome:
        """A refusal counts only if the backend takes the same case once it is made valid."""
        if outcome.status != "error":
            return outcome
        if outcome.detail.startswith(BadResultError.__name__):
            return replace(outcome, status="ran")
        twin = case.valid_twin()
        if limit := backend.limit_on(twin.op):
            return replace(outcome, status="unsupported", detail=limit)
        ((_, control),) = self._attempt(backend, Job([twin]), backend.generate(twin.op))
        if control.status in ("ran", "verified"):
            return replace(outcome, status="refused")
        return replace(control, on_valid_twin=True)


def _route(program: Program, runtime_route: str) -> str:
    return " > ".join(filter(None, (program.route, runtime_route)))


def _failure(error: RefusedError | DiedError, backend: Backend, route: str, stage: str) -> Outcome:
    message = str(error)
    if isinstance(error, DiedError):
        return Outcome(error.status, route, [], stage, message, error.signal, error.stderr)
    stated = next((limit for text, limit in backend.refusals.items() if text in message), None)
    if stated or (error.unimplemented and not backend.built_in):
        return Outcome(
            "unsupported", route, stage=stage, detail=stated or message[:_MESSAGE_LENGTH]
        )
    return Outcome("error", route, stage=stage, detail=message[:_MESSAGE_LENGTH])
