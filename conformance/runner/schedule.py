"""Keeping every core busy with batches of cases, from whichever backends are ready."""

import threading
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from typing import TypeVar

from conformance.backends.backend import Backend
from conformance.errors import StartError
from conformance.runner.executor import Executor, Job
from conformance.runner.lane import Lane, Result
from conformance.spec.differences import Kind

T = TypeVar("T")


@dataclass(eq=False)
class _Backlog:
    """What one lane has yet to run, and how much of the machine it has had."""

    lane: Lane
    batches: Iterator[list[Job]]
    seconds: float = 0
    running: int = 0
    is_being_planned: bool = False


class Scheduler:
    """Starts the backends at once, so that their imports overlap with other work."""

    def __init__(self, executor: Executor, backends: Iterable[Backend]) -> None:
        self.executor = executor
        self.lanes = [Lane(backend, executor) for backend in backends]
        self._changed = threading.Condition()
        self._error: BaseException | None = None
        self._stopped = False
        for lane in self.lanes:
            self._spawn(lane.start)

    def close(self) -> None:
        with self._changed:
            self._stopped = True
            self._changed.notify_all()
        self.executor.close()

    def wait_until_started(self) -> None:
        def settled() -> bool:
            return all(lane.version is not None or lane.failure for lane in self.lanes)

        with self._changed:
            self._changed.wait_for(lambda: self._error or settled())

    def run(
        self,
        plan: Callable[[Lane], Iterator[list[Job]]],
        sink: Callable[[Lane, Result], None],
        tolerated_on: Callable[[Lane], Collection[Kind]],
    ) -> None:
        """Run each lane's batches. `sink`, and each lane's plan, is called by one thread at a time.

        `plan` is a generator, so that nothing is planned for a lane before it has started.
        """
        backlogs = [_Backlog(lane, plan(lane)) for lane in self.lanes]

        def work() -> None:
            while taken := self._take(backlogs):
                backlog, jobs = taken
                lane, began = backlog.lane, time.monotonic()
                try:
                    for result in lane.run_to_the_end(jobs, tolerated_on(lane)):
                        with self._changed:
                            if self._stopped:
                                return
                            sink(lane, result)
                except StartError as error:
                    self._give_up(lane, error)
                with self._changed:
                    backlog.running -= 1
                    backlog.seconds += time.monotonic() - began

        self._on_every_slot(work)

    def _take(self, backlogs: list[_Backlog]) -> tuple[_Backlog, list[Job]] | None:
        """The next batch of the lane that has had least time; None when there is no more."""
        while backlog := self._reserve(backlogs):
            jobs = None
            try:
                jobs = next(backlog.batches, None)  # it may ask the backend, so no lock is held
            except StartError as error:
                self._give_up(backlog.lane, error)
            with self._changed:
                backlog.is_being_planned = False
                self._changed.notify_all()
                if jobs:
                    backlog.running += 1
                    return backlog, jobs
                if backlog in backlogs:
                    backlogs.remove(backlog)
        return None

    def _reserve(self, backlogs: list[_Backlog]) -> _Backlog | None:
        with self._changed:
            while not self._stopped and not self._error:
                backlogs[:] = [backlog for backlog in backlogs if not backlog.lane.failure]
                if not backlogs:
                    break
                started = [backlog for backlog in backlogs if backlog.lane.version is not None]
                if ready := [backlog for backlog in started if not backlog.is_being_planned]:
                    backlog = min(ready, key=lambda backlog: (backlog.seconds, backlog.running))
                    backlog.is_being_planned = True
                    return backlog
                self._changed.wait()
        return None

    def _give_up(self, lane: Lane, error: StartError) -> None:
        if not self._stopped:
            lane.failure = str(error)

    def for_each(self, items: Iterable[T], work: Callable[[T], None]) -> None:
        """Work on the items, one to a slot."""
        queue: SimpleQueue[T] = SimpleQueue()
        for item in items:
            queue.put(item)

        def drain() -> None:
            while True:
                try:
                    item = queue.get_nowait()
                except Empty:
                    return
                work(item)

        self._on_every_slot(drain)

    def _on_every_slot(self, work: Callable[[], None]) -> None:
        """Call `work` in a thread for each slot, and wait. The first exception is raised here."""
        running = self.executor.slots

        def work_and_sign_off() -> None:
            nonlocal running
            work()
            with self._changed:
                running -= 1

        for _ in range(self.executor.slots):
            self._spawn(work_and_sign_off)
        with self._changed:
            self._changed.wait_for(lambda: self._error or not running)
        if self._error:
            raise self._error

    def _spawn(self, work: Callable[[], None]) -> None:
        """The thread is a daemon, so that Ctrl-C does not have to wait for it."""

        def work_and_tell() -> None:
            try:
                work()
            except BaseException as error:
                self._error = self._error or error
            with self._changed:
                self._changed.notify_all()

        threading.Thread(target=work_and_tell, daemon=True).start()
