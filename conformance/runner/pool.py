"""Warm workers for every backend of a run."""

import contextlib
import os
import sys
import threading
from collections.abc import Hashable, Iterator
from typing import NamedTuple

import psutil

from conformance.backends.backend import Backend
from conformance.errors import StartError
from conformance.runner.process import START_TIMEOUT, DiedError, RaisedError, Server, Worker


class _Interpreter(NamedTuple):
    python: str
    build: str = ""

    def full_version(self, version: str) -> str:
        """With the build as its local part, by which `resume` and `merge` tell builds apart."""
        if not self.build:
            return version
        if not version:
            return f"build.{self.build}"
        return f"{version}{'.' if '+' in version else '+'}{self.build}"


class Pool:
    def __init__(self, slots: int, memory_gib: float | None) -> None:
        share = psutil.virtual_memory().total * 0.6 / min(slots, 4)
        self._memory_limit = int(memory_gib * 2**30 if memory_gib else share)
        self._most_idle = 2 * slots + 16
        self._lock = threading.RLock()
        self._interpreters: dict[Hashable, _Interpreter] = {}
        self._servers: dict[Hashable, Server] = {}
        self._replaced: list[Server] = []  # killed from outside, and perhaps still being asked
        self._idle: dict[Worker, str] = {}
        self._closed = False
        self.versions: dict[str, str] = {}  # of each backend that has had a worker

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self.release_idle()
            for server in (*self._servers.values(), *self._replaced):
                server.close()

    def release_idle(self) -> None:
        with self._lock:
            while self._idle:
                self._idle.popitem()[0].close()

    def _interpreter(self, backend: Backend) -> _Interpreter:
        """A release is looked up once, so that a branch which moves cannot change within a run."""
        release = backend.choice.release
        if not release:
            return _Interpreter(backend.choice.python or sys.executable)
        from conformance.runner.environments import prepare  # slow to import

        key = release, *backend.requirements()
        if key not in self._interpreters:
            self._interpreters.setdefault(key, _Interpreter(*prepare(backend, release)))
        return self._interpreters[key]

    def _server(self, backend: Backend) -> Server:
        python, env = self._interpreter(backend).python, backend.choice.env
        if backend.choice.release and not backend.built_in:  # a command may be one of its scripts
            env = {"PATH": os.pathsep.join([os.path.dirname(python), *os.get_exec_path()]), **env}
        key = python, backend.route.runtime, frozenset(env.items())
        with self._lock:
            if self._closed:
                raise StartError("the run is over")
            if key in self._servers and self._servers[key].gone:
                self._replaced.append(self._servers.pop(key))
            if key not in self._servers:
                self._servers[key] = Server(python, backend.route.runtime, env)
            server = self._servers[key]
        try:
            server.wait_until_ready()
        except StartError as error:
            if backend.choice.release:
                raise StartError(f"{error}\nDoes the release name all that it needs?") from None
            packages = " ".join(f"'{requirement}'" for requirement in backend.requirements())
            remedy = f"{python} -m pip install numpy ml_dtypes {packages}"
            raise StartError(f"{error}\nTo install what it needs: {remedy}") from None
        return server

    def _new_worker(self, backend: Backend) -> Worker:
        worker = self._server(backend).fork(self._memory_limit)
        try:
            version = worker.request(START_TIMEOUT, "start", dict(backend.options))
        except (RaisedError, DiedError) as error:
            worker.close()
            if isinstance(error, DiedError) and error.from_outside:
                raise
            last_words = error.stderr if isinstance(error, DiedError) else ""
            raise StartError(f"{error} {last_words}".strip()) from None
        self.versions[backend.choice.spec] = self._interpreter(backend).full_version(version)
        return worker

    def unstarted_worker(self, backend: Backend) -> contextlib.closing[Worker]:
        """It has imported the framework, and set nothing up. It serves once."""
        return contextlib.closing(self._server(backend).fork(self._memory_limit))

    @contextlib.contextmanager
    def worker(self, backend: Backend, isolated: bool = False) -> Iterator[Worker]:
        with self._lock:
            warm = (
                []
                if isolated
                else [w for w, spec in self._idle.items() if spec == backend.choice.spec]
            )
            if warm:
                del self._idle[warm[-1]]
        worker = warm[-1] if warm else self._new_worker(backend)
        try:
            yield worker
        finally:
            worn = worker.is_worn()
            with self._lock:
                if isolated or worn or not worker.alive or self._closed:
                    worker.close()
                else:
                    self._idle[worker] = backend.choice.spec
                if len(self._idle) > self._most_idle:
                    oldest = next(iter(self._idle))
                    del self._idle[oldest]
                    oldest.close()
