"""Handles on a fork server and on its workers."""

import contextlib
import os
import selectors
import shutil
import signal
import socket
import subprocess
import tempfile
import threading
import time
import uuid
from collections.abc import Callable, Mapping
from functools import cached_property, partial
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from conformance.backends.last_words import LastWords
from conformance.errors import StartError
from conformance.records.row import Death
from conformance.runner.wire import Reply, encode

START_TIMEOUT = 300
KILLS_SURVIVED = 3  # from outside, of the processes that work on one case
# Frameworks keep what they compile, so a worker is replaced before it grows large.
_RETIRE_AT_BYTES = 1 << 30
_RETIRE_AT_PROGRAMS = 1500
_WATCH_SECONDS = 0.2
_KEPT_BYTES = 2000
_KILLED = -signal.SIGKILL.value
_ENVIRONMENT = {
    "PYTHONUNBUFFERED": "1",
    "TF_CPP_MIN_LOG_LEVEL": "2",
    "XLA_PYTHON_CLIENT_PREALLOCATE": "false",  # several workers may share a GPU
}


class RaisedError(Exception):
    """The request raised an exception in the worker, which lives on."""

    def __init__(self, message: str, reply: Reply) -> None:
        super().__init__(message)
        self.reply = reply


class DiedError(Exception):
    """The worker crashed, or was stopped for its time or its memory."""

    FROM_OUTSIDE = ("SIGKILL", "SIGTERM")

    def __init__(self, death: Death, cause: str, signal_name: str = "", stderr: str = "") -> None:
        super().__init__(cause)
        self.death, self.signal, self.stderr = death, signal_name, stderr

    def __reduce__(self) -> tuple[Any, ...]:
        return DiedError, (self.death, str(self), self.signal, self.stderr)

    @property
    def from_outside(self) -> bool:
        return self.signal in self.FROM_OUTSIDE


class Server:
    def __init__(self, python: str, runtime: str, env: Mapping[str, str]) -> None:
        self._lock = threading.Lock()
        self._failure: str | None = None
        self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._control.settimeout(START_TIMEOUT)
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        # The workers' temporary files. Whichever of parent and server lives longer removes them.
        self._scratch = Path(tempfile.gettempdir(), f"conformance-{uuid.uuid4().hex[:12]}")
        script = Path(__file__).with_name("server.py")
        with theirs:
            self._process = subprocess.Popen(
                [python, script, str(theirs.fileno()), self._scratch, runtime],
                stdin=subprocess.DEVNULL,
                stdout=self._log,
                stderr=self._log,
                pass_fds=[theirs.fileno()],
                env={**_ENVIRONMENT, **os.environ, **env},
                start_new_session=True,  # Ctrl-C is for the parent to handle
            )

    def wait_until_ready(self) -> None:
        with self._lock:
            if self._failure is None:
                try:
                    reply = self._control.recv(4096).decode(errors="replace")
                except TimeoutError:
                    reply = f"its import did not finish in {START_TIMEOUT} s"
                if not reply and self.killed:
                    raise DiedError(Death.SIGNAL, "the fork server was killed", "SIGKILL")
                self._log.seek(0)
                log = self._log.read()[-_KEPT_BYTES:].decode(errors="replace")
                self._failure = "" if reply == "ready" else reply or f"it died on import: {log}"
        if self._failure:
            raise StartError(self._failure)

    @property
    def killed(self) -> bool:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(1)
        return self._process.returncode in (-signal.SIGKILL, -signal.SIGTERM)

    @property
    def gone(self) -> bool:
        return not self._failure and self._process.poll() is not None

    def fork(self, memory_limit: int) -> "Worker":
        connection, theirs = Pipe()
        log, their_log = Pipe(duplex=False)
        with theirs, their_log:
            pid = self._ask("fork", [theirs.fileno(), their_log.fileno()])
        identity = WorkerIdentity(pid, uuid.uuid4().hex, memory_limit)
        return Worker(identity, connection, log, partial(self._stop, pid))

    def _stop(self, pid: int) -> int:
        try:
            return self._ask(str(pid), [])
        except DiedError:  # the worker died with its server, but what it started did not
            with contextlib.suppress(OSError):
                os.killpg(pid, signal.SIGKILL)
            return _KILLED

    def _ask(self, request: str, descriptors: list[int]) -> int:
        with self._lock:
            try:
                socket.send_fds(self._control, [request.encode()], descriptors)
                return int(self._control.recv(64))
            except (OSError, ValueError):
                self._process.kill()
                self._process.wait()
                raise DiedError(Death.SIGNAL, "the fork server was killed", "SIGKILL") from None

    def close(self) -> None:
        with contextlib.suppress(OSError):
            self._control.shutdown(socket.SHUT_RDWR)
        if self._failure is None:  # still importing, so it has no workers and is not listening
            self._process.kill()
        self._process.wait()
        self._control.close()
        self._log.close()
        shutil.rmtree(self._scratch, ignore_errors=True)


class WorkerIdentity(NamedTuple):
    pid: int
    name: str  # a process id may come again, or be another machine's
    memory_limit: int


class Worker:
    def __init__(
        self,
        identity: WorkerIdentity,
        connection: Connection,
        log: Connection,
        stop: Callable[[], int],
    ) -> None:
        """`stop` ends the process and whatever it started, and gives its exit status."""
        self.identity, self._connection, self._log, self._stop = identity, connection, log, stop
        self._output = LastWords()
        self.alive = True
        self.programs = 0

    @property
    def descriptors(self) -> tuple[int, int]:
        return self._connection.fileno(), self._log.fileno()

    @cached_property
    def _process(self) -> psutil.Process:
        return psutil.Process(self.identity.pid)

    def is_worn(self) -> bool:
        return self.programs > _RETIRE_AT_PROGRAMS or self.memory() > _RETIRE_AT_BYTES

    def memory(self, with_children: bool = False) -> int:
        """The largest resident size. A sum would count again the pages that forks share."""
        sizes = [0]
        with contextlib.suppress(psutil.Error):
            worker = self._process
            for process in (worker, *(worker.children(recursive=True) if with_children else ())):
                sizes.append(process.memory_info().rss)
        return max(sizes)

    def request(self, timeout: float, *message: Any) -> Any:
        self._output = LastWords()
        try:
            self._connection.send_bytes(encode(message))
            self._await_reply(timeout)
            reply, value = self._connection.recv()
        except (EOFError, OSError):
            raise self._cause_of_death() from None
        if reply != Reply.VALUE:
            raise RaisedError(value, reply)
        return value

    def _await_reply(self, timeout: float) -> None:
        """Drain the worker's output meanwhile, keeping only a little."""
        checked = started = time.monotonic()
        with selectors.PollSelector() as selector:
            selector.register(self._connection, selectors.EVENT_READ)
            selector.register(self._log, selectors.EVENT_READ)
            while True:
                ready = [key.fileobj for key, _ in selector.select(_WATCH_SECONDS)]
                if self._log in ready:
                    chunk = os.read(self._log.fileno(), 1 << 20)
                    self._output.add(chunk)
                    if not chunk:
                        selector.unregister(self._log)
                if self._connection in ready:
                    return
                now = time.monotonic()
                if now - started > timeout:
                    raise self._stopped(Death.TIME_LIMIT, f"no answer in {timeout:g} s")
                if now - checked >= _WATCH_SECONDS:
                    checked = now
                    if self.memory(with_children=True) > self.identity.memory_limit:
                        limit = self.identity.memory_limit / 2**30
                        raise self._stopped(
                            Death.MEMORY_LIMIT, f"stopped at the memory limit of {limit:.3g} GiB"
                        )

    def _stopped(self, death: Death, cause: str) -> DiedError:
        self.close()
        return DiedError(death, cause, stderr=str(self._output))

    def _cause_of_death(self) -> DiedError:
        code, stderr = self.close(), str(self._output)
        if code >= 0:
            death = Death.EXIT if code else Death.QUIET_EXIT
            return DiedError(death, f"exited with status {code}", stderr=stderr)
        name = next((known.name for known in signal.Signals if known == -code), "")
        return DiedError(Death.SIGNAL, f"killed by {name or f'signal {-code}'}", name, stderr)

    def close(self) -> int:
        """Stop the worker, and return its exit status."""
        if not self.alive:
            return _KILLED
        self.alive = False
        status = self._stop()
        self.disconnect()
        return status

    def disconnect(self) -> None:
        self._connection.close()
        self._log.close()
