"""Running programs in workers, and finding the one at fault when a worker fails."""

import time
from collections import deque
from collections.abc import Iterator
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from itertools import chain, islice
from typing import Protocol

from conformance.backends.backend import Backend
from conformance.generators.program import Program, Unsupported
from conformance.records.row import Death, Stage
from conformance.runner.attempt import Attempt, Ending
from conformance.runner.executor import Attempts, Job
from conformance.runner.process import KILLS_SURVIVED, DiedError, RaisedError, Worker
from conformance.runner.wire import Reply
from conformance.spec.int8_steps import has_a_scale
from conformance.suite.case import Case

_MESSAGE_LENGTH = 4200  # room for a command's last words
# Compile time grows faster than the program. A batch may take this many times what its parts do.
_BATCH_SLOWDOWN = 4


class Workers(Protocol):
    def worker(self, backend: Backend, isolated: bool = False) -> AbstractContextManager[Worker]:
        """A worker that nothing else uses meanwhile. An isolated one is new, and serves once."""


class Caller:
    def __init__(self, workers: Workers, timeout: float) -> None:
        self._workers, self._timeout = workers, timeout

    def execute(self, backend: Backend, jobs: list[Job]) -> Attempts:
        work = []
        for job in jobs:
            program = backend.program(job.cases[0].op)
            if isinstance(program, Unsupported):
                yield from ((case.name, _unsupported(program)) for case in job.cases)
            elif backend.route.calibrated:
                yield from self._calibrated(backend, job, program)
            else:
                work.append((job, program))
        if work and backend.route.batch > 1:
            yield from self._together(backend, work)
        else:
            for job, program in work:
                yield from self._alone(backend, job, program)

    def _calibrated(self, backend: Backend, job: Job, program: Program) -> Attempts:
        """What is compiled depends on the data, so each case has a compile of its own."""
        for case in job.cases:
            if has_a_scale(case.layer, case.inputs()):
                yield from self._alone(backend, replace(job, cases=[case]), program)
            else:
                yield case.name, _unsupported(Unsupported("int8 has no scale for such values"))

    def _together(self, backend: Backend, work: list[tuple[Job, Program]]) -> Attempts:
        if len(work) == 1:
            yield from self._alone(backend, *work[0])
            return
        sources = [program.source for _, program in work]
        calls = [[case.arguments() for case in job.cases] for job, _ in work]
        try:
            with self._workers.worker(backend) as worker:
                worker.programs += len(work)
                route, results = worker.request(self._timeout, "batch", sources, calls)
        except (RaisedError, DiedError) as error:
            yield from self._split(backend, work, failed_attempt(error, backend, "", Stage.BATCH))
            return
        for (job, program), outputs in zip(work, results, strict=True):
            for case, arrays in zip(job.cases, outputs, strict=True):
                yield case.name, Attempt(Ending.RAN, _route(program, route), arrays)

    def _split(
        self, backend: Backend, work: list[tuple[Job, Program]], failure: Attempt
    ) -> Attempts:
        """Halve a batch that failed, until the programs at fault stand alone.

        If every program works alone, the fault needs a batch. It is recorded on the first case.
        """
        # Halving a hang would wait for it again at each step.
        size = 1 if failure.death == Death.TIME_LIMIT else (len(work) + 1) // 2
        began = time.monotonic()
        attempts: list[tuple[str, Attempt]] = []
        for start in range(0, len(work), size):
            attempts += self._together(backend, work[start : start + size])
        seconds = time.monotonic() - began
        none_at_fault = all(attempt.ending == Ending.RAN for _, attempt in attempts)
        if none_at_fault and self._is_a_fault(failure, seconds):
            name, first = attempts[0]
            detail = f"{failure.detail}, in one compile of {len(work)} programs"
            attempts[0] = name, replace(failure, route=first.route, detail=detail)
        yield from attempts

    def _is_a_fault(self, failure: Attempt, seconds_in_pieces: float) -> bool:
        """Whether a batch's failure is the backend's, and not due to its size or to a kill."""
        if failure.death == Death.TIME_LIMIT:
            return seconds_in_pieces * _BATCH_SLOWDOWN < self._timeout
        too_large = failure.death == Death.MEMORY_LIMIT or failure.raised == Reply.OUT_OF_MEMORY
        killed = failure.signal in DiedError.FROM_OUTSIDE
        return not (too_large or killed or failure.ending == Ending.UNSUPPORTED)

    def _alone(self, backend: Backend, job: Job, program: Program) -> Attempts:
        sizes = [case.at_each_size() for case in job.cases]
        every_size = replace(job, cases=list(chain.from_iterable(sizes)))
        attempts = self._compile_and_run(backend.set_up_for(job.cases[0].op), every_size, program)
        for case, *resized in sizes:
            attempt, *others = islice(attempts, 1 + len(resized))
            attempt = replace(attempt, at_other_sizes=tuple(others))
            if case.invalid and attempt.ending == Ending.RAISED:
                attempt = self._check_refusal(backend, case, attempt)
            yield case.name, attempt
        next(attempts, None)  # which gives the worker back

    def _compile_and_run(self, backend: Backend, job: Job, program: Program) -> Iterator[Attempt]:
        """An attempt for each case. If the worker dies, a new one takes the rest."""
        pending, kills = deque(job.cases), 0
        while pending:
            stage, route, process = Stage.COMPILE, program.route, ""
            try:
                with self._workers.worker(backend, job.isolated) as worker:
                    worker.programs += 1
                    process = worker.identity.name
                    for earlier in job.after:
                        self._call_in_passing(worker, backend, earlier)
                    arguments = pending[0].arguments()
                    taken = worker.request(self._timeout, "compile", program.source, arguments)
                    stage, route = Stage.RUN, _route(program, taken)
                    while pending:
                        attempt = self._call(worker, backend, pending[0], route)
                        pending.popleft()
                        yield replace(attempt, process=process)
            except (RaisedError, DiedError) as error:
                if isinstance(error, DiedError) and error.from_outside and kills < KILLS_SURVIVED:
                    kills += 1
                    continue
                kills = 0
                for _ in range(len(pending) if stage == Stage.COMPILE else 1):
                    pending.popleft()
                    yield replace(failed_attempt(error, backend, route, stage), process=process)

    def _call_in_passing(self, worker: Worker, backend: Backend, case: Case) -> None:
        if isinstance(program := backend.program(case.op), Program):
            with suppress(RaisedError):
                worker.request(self._timeout, "compile", program.source, case.arguments())
                self._call(worker, backend, case, route="")

    def _call(self, worker: Worker, backend: Backend, case: Case, route: str) -> Attempt:
        if not backend.runs(case.op):
            return Attempt(Ending.VERIFIED, route)
        try:
            outputs = worker.request(self._timeout, "run", case.arguments())
        except RaisedError as error:
            return failed_attempt(error, backend, route, Stage.RUN)
        return Attempt(Ending.RAN, route, outputs)

    def _check_refusal(self, backend: Backend, case: Case, refusal: Attempt) -> Attempt:
        """A refusal counts only if the backend takes the same case once it is made valid."""
        if refusal.raised == Reply.BAD_RESULT:
            # The backend accepted the case. It was we who raised, over what it returned.
            return replace(refusal, ending=Ending.RAN)
        ((_, control),) = self.execute(backend, [Job([case.valid_twin()])])
        if control.ending.accepted:
            return replace(refusal, ending=Ending.REFUSED)
        if control.ending == Ending.UNSUPPORTED:
            return replace(
                refusal, ending=control.ending, detail=control.detail, declined=control.declined
            )
        return replace(control, on_valid_twin=True)


def _unsupported(why: Unsupported) -> Attempt:
    return Attempt(Ending.UNSUPPORTED, detail=why.reason, declined=why.by_framework)


def _route(program: Program, runtime_route: str) -> str:
    return " > ".join(step for step in (program.route, runtime_route) if step)


def failed_attempt(
    error: RaisedError | DiedError, backend: Backend, route: str, stage: Stage
) -> Attempt:
    message = str(error)
    if isinstance(error, DiedError):
        died = Attempt(Ending.DIED, route, stage=stage, detail=message)
        return replace(died, death=error.death, signal=error.signal, stderr=error.stderr)
    for text, limit in backend.route.refusals.items():
        if text in message:
            return Attempt(Ending.UNSUPPORTED, route, stage=stage, detail=limit, declined=True)
    declined = error.reply == Reply.NOT_IMPLEMENTED and not backend.built_in
    ending = Ending.UNSUPPORTED if declined else Ending.RAISED
    detail = message[:_MESSAGE_LENGTH]
    return Attempt(ending, route, stage=stage, detail=detail, raised=error.reply, declined=declined)
