"""The parent's side of the judge processes, which let a run's Python use every core.

A judge writes a batch's programs, has them run, and judges the results. The workers stay the
parent's, which lends them for the batch, so that all judges share one import of each framework.
"""

import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack
from multiprocessing import Pipe
from multiprocessing.reduction import send_handle
from typing import Any

from conformance.errors import StartError
from conformance.runner.executor import Batch, Judged, Unjudged
from conformance.runner.judge_process import Borrow, Done, Stop
from conformance.runner.pool import Pool
from conformance.runner.process import KILLS_SURVIVED, DiedError, Worker

# With -m, the classes of its messages would be those of `__main__`, and not the parent's.
_SERVE = "import sys; from conformance.runner.judge_process import serve; serve(*sys.argv[1:])"


class _LostJudgeError(Exception):
    """Its process is gone."""


class _Judge:
    def __init__(self, timeout: float) -> None:
        self._connection, theirs = Pipe()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-Pc", _SERVE, str(theirs.fileno()), str(timeout)],
                stdin=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                env={**os.environ, "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
                start_new_session=True,  # Ctrl-C is for the parent to handle
            )

    def send(self, message: object, *descriptors: int) -> None:
        try:
            self._connection.send(message)
            for descriptor in descriptors:
                send_handle(self._connection, descriptor, self._process.pid)
        except ConnectionError:
            raise _LostJudgeError from None

    def receive(self) -> Any:
        try:
            return self._connection.recv()
        except (EOFError, OSError):
            raise _LostJudgeError from None

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()

    def close(self) -> None:
        self.kill()
        self._connection.close()


class Judges:
    """Each thread that calls `judge` has a process to itself for as long as its batch takes."""

    def __init__(self, pool: Pool, timeout: float) -> None:
        self._pool, self._timeout = pool, timeout
        self._lock = threading.Lock()
        self._idle: list[_Judge] = []
        self._busy: set[_Judge] = set()
        self._closed = False

    def judge(self, batch: Batch) -> Iterator[Judged | Unjudged]:
        """If a judge is killed, a new one takes the rest."""
        left = batch.cases
        for _ in range(KILLS_SURVIVED + 1):
            try:
                for done in self._in_one_process(batch):
                    del left[done.name]
                    yield done
                return
            except _LostJudgeError:
                batch = batch.only(left)
        for name in left:
            yield Unjudged(name, "each process that was to judge it died; is memory short?")

    def _in_one_process(self, batch: Batch) -> Iterator[Judged | Unjudged]:
        judge, is_done = self._take(), False
        lent: dict[str, Worker] = {}  # by name
        with ExitStack() as loans:
            try:
                judge.send(batch)
                while not isinstance(message := judge.receive(), Done):
                    if isinstance(message, Borrow):
                        self._lend(judge, message, lent, loans)
                    elif isinstance(message, Stop):
                        judge.send(lent[message.worker].close())
                    elif isinstance(message, Exception):
                        raise message
                    else:
                        yield message
                for name, programs in message.programs.items():
                    lent[name].programs += programs
                is_done = True
            finally:
                self._put_back(judge, is_done)
                if not is_done:  # they may be in the middle of a request
                    for worker in lent.values():
                        worker.close()

    def _lend(self, judge: _Judge, wish: Borrow, lent: dict[str, Worker], loans: ExitStack) -> None:
        try:
            worker = loans.enter_context(self._pool.worker(wish.backend, wish.isolated))
        except DiedError as death:  # it was killed as it started, and the judge will try again
            judge.send(death)
        else:
            lent[worker.identity.name] = worker
            judge.send(worker.identity, *worker.descriptors)

    def _take(self) -> _Judge:
        with self._lock:
            if self._closed:
                raise StartError("the run is over")
            judge = self._idle.pop() if self._idle else _Judge(self._timeout)
            self._busy.add(judge)
            return judge

    def _put_back(self, judge: _Judge, is_ready: bool) -> None:
        with self._lock:
            self._busy.remove(judge)
            if is_ready and not self._closed:
                self._idle.append(judge)
            else:
                judge.close()

    def release_idle(self) -> None:
        with self._lock:
            while self._idle:
                self._idle.pop().close()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for judge in self._busy:
                judge.kill()  # the thread that waits for it closes the rest
        self.release_idle()
