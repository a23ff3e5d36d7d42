"""A judge process, and its messages to the parent. It ends when the parent's socket closes."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from multiprocessing.connection import Connection
from multiprocessing.reduction import recv_handle
from typing import NamedTuple

from conformance.backends.backend import Backend
from conformance.runner.calls import Caller
from conformance.runner.judging import judged_to_the_end
from conformance.runner.process import DiedError, Worker


class Borrow(NamedTuple):
    """The answer is a worker's identity, and then its two descriptors."""

    backend: Backend
    isolated: bool


class Stop(NamedTuple):
    """The answer is the worker's exit status."""

    worker: str


class Done(NamedTuple):
    programs: dict[str, int]  # how many each borrowed worker has compiled


class _Borrowed:
    """The workers that one batch has borrowed."""

    def __init__(self, parent: Connection) -> None:
        self._parent = parent
        self._all: list[Worker] = []
        self._idle: dict[str, Worker] = {}  # by the backend's spec

    @contextmanager
    def worker(self, backend: Backend, isolated: bool = False) -> Iterator[Worker]:
        warm = None if isolated else self._idle.pop(backend.choice.spec, None)
        worker = warm or self._borrow(backend, isolated)
        try:
            yield worker
        finally:
            if isolated or worker.is_worn():
                worker.close()
            elif worker.alive:
                self._idle[backend.choice.spec] = worker

    def _borrow(self, backend: Backend, isolated: bool) -> Worker:
        self._parent.send(Borrow(backend, isolated))
        if isinstance(identity := self._parent.recv(), DiedError):
            raise identity
        connection = Connection(recv_handle(self._parent))
        log = Connection(recv_handle(self._parent))
        self._all.append(Worker(identity, connection, log, partial(self._stop, identity.name)))
        return self._all[-1]

    def _stop(self, name: str) -> int:
        self._parent.send(Stop(name))
        return int(self._parent.recv())

    def give_back(self) -> Done:
        for worker in self._all:
            worker.disconnect()
        return Done({worker.identity.name: worker.programs for worker in self._all})


def serve(descriptor: str, timeout: str) -> None:
    parent = Connection(int(descriptor))
    gc.freeze()  # what the imports made is never garbage
    with suppress(EOFError, ConnectionError):
        while True:
            batch, workers = parent.recv(), _Borrowed(parent)
            try:
                for done in judged_to_the_end(Caller(workers, float(timeout)).execute, batch):
                    parent.send(done)
            except OSError as error:
                parent.send(error)
            parent.send(workers.give_back())
