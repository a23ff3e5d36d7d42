"""Keeping every core busy with batches of cases, from whichever backends are ready."""

import math
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from conformance.backends.backend import Backend
from conformance.errors import StartError
from conformance.runner.executor import Executor, Job
from conformance.runner.outcome import Outcome, Result, judge
from conformance.spec.op import Op
from conformance.suite.case import Case

_UNBATCHED = 8  # jobs handed out at once where each is compiled alone
_BATCH_ELEMENTS = 1 << 20
_CASES_TO_A_JOB = 64


@dataclass(eq=False)
class Lane:
    """One backend's share of a run."""

    backend: Backend
    version: str | None = None  # None until it has started
    failure: str = ""  # why it could not start or go on
    batches: Iterator[list[Job]] | None = None
    seconds: float = 0
    busy: int = 0


def run_jobs(executor: Executor, lane: Lane, jobs: list[Job]) -> Iterator[Result]:
    backend, runnable = lane.backend, []

    def result(case: Case, outcome: Outcome) -> Result:
        return Result(case, backend, lane.version or "", outcome, judge(case, outcome))

    for job in jobs:
        if limit := backend.limit_on(job.cases[0].op):
            yield from (result(case, Outcome("unsupported", detail=limit)) for case in job.cases)
        else:
            runnable.append(job)
    cases = {case.name: case for job in runnable for case in job.cases}
    for name, outcome in executor.execute(backend, runnable) if runnable else ():
        yield result(cases[name], outcome)


def batches(
    backend: Backend, cases: Iterable[Case], expected: Callable[[Case], set[str]], stock: bool
) -> Iterator[list[Job]]:
    """Group cases by program, and programs into batches.

    `expected` gives the failures that known issues predict, so that those cases spoil no batch.
    """
    by_op: dict[Op, list[Case]] = {}
    for case in cases:
        by_op.setdefault(case.op, []).append(case)
    batch: list[Job] = []
    programs = elements = 0
    step = 1 if stock else _CASES_TO_A_JOB
    for op, sharing in by_op.items():
        supported = not backend.limit_on(op)
        for own in (sharing[start : start + step] for start in range(0, len(sharing), step)):
            failures = set().union(*map(expected, own)) - {"mismatch"} if supported else set()
            if supported and (stock or failures or own[0].invalid):
                yield [Job(own, isolated=bool(failures & {"crash", "timeout"}))]
                continue
            batch.append(Job(own))
            programs += supported
            elements += math.prod(op.shape) * len(own) * supported
            if programs >= max(backend.batch, _UNBATCHED) or elements > _BATCH_ELEMENTS:
                yield batch
                batch, programs, elements = [], 0, 0
    if batch:
        yield batch


class Scheduler:
    """Starts the backends at once, so that their imports overlap with other work."""

    def __init__(self, executor: Executor, backends: Iterable[Backend]) -> None:
        self.executor = executor
        self.lanes = [Lane(backend) for backend in backends]
        self._changed = threading.Condition()
        self._error: BaseException | None = None
        self._stopped = False
        for lane in self.lanes:
            self._spawn(self._start, lane)

    def _spawn(self, work: Callable[..., None], *arguments: object) -> threading.Thread:
        def guarded() -> None:
            try:
                work(*arguments)
            except BaseException as error:
                self._error = self._error or error
            with self._changed:
                self._changed.notify_all()

        thread = threading.Thread(target=guarded, daemon=True)
        thread.start()
        return thread

    def _start(self, lane: Lane) -> None:
        try:
            lane.version = self.executor.start(lane.backend)
        except StartError as error:
            lane.failure = str(error)

    def in_parallel(self, work: Callable[[], None]) -> None:
        """Call `work` on every slot and wait. The first exception is raised here."""
        running = [self.executor.slots]

        def counted() -> None:
            work()
            with self._changed:
                running[0] -= 1

        for _ in range(running[0]):
            self._spawn(counted)
        with self._changed:
            self._changed.wait_for(lambda: self._error or not running[0])
        if self._error:
            raise self._error

    def wait_until_started(self) -> None:
        with self._changed:
            self._changed.wait_for(lambda: self._error or not self._starting())

    def _starting(self) -> bool:
        return any(lane.version is None and not lane.failure for lane in self.lanes)

    def run(
        self, plan: Callable[[Lane], Iterator[list[Job]]], sink: Callable[[Result], None]
    ) -> None:
        """Run each lane's batches. `plan` and `sink` are called by one thread at a time."""
        waiting = list(self.lanes)

        def take() -> tuple[Lane, list[Job]] | None:
            with self._changed:
                while not self._stopped and not self._error:
                    waiting[:] = [lane for lane in waiting if not lane.failure]
                    ready = [lane for lane in waiting if lane.version is not None]
                    if not waiting:
                        break
                    if not ready:
                        self._changed.wait()
                        continue
                    lane = min(ready, key=lambda lane: (lane.seconds, lane.busy))
                    lane.batches = lane.batches or plan(lane)
                    if jobs := next(lane.batches, None):
                        lane.busy += 1
                        return lane, jobs
                    lane.batches = None
                    waiting.remove(lane)
            return None

        def work() -> None:
            while taken := take():
                lane, began = taken[0], time.monotonic()
                try:
                    for result in run_jobs(self.executor, *taken):
                        with self._changed:
                            if self._stopped:
                                return
                            sink(result)
                except StartError as error:
                    lane.failure = "" if self._stopped else str(error)
                with self._changed:
                    lane.busy -= 1
                    lane.seconds += time.monotonic() - began

        self.in_parallel(work)

    def close(self) -> None:
        with self._changed:
            self._stopped = True
            self._changed.notify_all()
        self.executor.close()
