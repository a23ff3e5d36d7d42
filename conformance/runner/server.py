"""The worker side: imports one framework once, then forks a worker whenever the parent asks.

So a crash costs a fork and not an import. The server ends, and takes its workers along, when the
parent's end of the socket closes, which also happens when the parent is killed.
It runs as a script under any interpreter that has NumPy, ml_dtypes and the framework.
"""

from __future__ import annotations

import contextlib
import ctypes
import fcntl
import gc
import importlib
import importlib.util
import os
import resource
import runpy
import shutil
import signal
import socket
import sys
import tempfile
import traceback
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

_PR_SET_PDEATHSIG = 1
_LIBC = ctypes.CDLL(None)


def die_with_parent() -> None:
    _LIBC.prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


def describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {str(error).strip() or 'no message'}"


class Requests:
    """Each public method is a request that the parent can make."""

    def __init__(self, runtime: Any) -> None:
        self.runtime = runtime

    def start(self, options: dict[str, object]) -> Any:
        self.options = options
        return self.runtime.start(**options)

    def compile(self, program: Any, arguments: list[Any]) -> Any:
        self.loaded = self.runtime.load(program, arguments, **self.options)
        return getattr(self.loaded, "route", "")

    def run(self, arguments: list[Any]) -> Any:
        return self.loaded(arguments)

    def batch(self, programs: list[Any], calls: list[Any]) -> Any:
        return self.runtime.run_many(programs, calls, **self.options)

    def printed(self, program: Any) -> Any:
        return self.runtime.printed(program)

    def script(self, name: str, files: dict[str, bytes]) -> str:
        """The message of its own assertion, if one fails."""
        with tempfile.TemporaryDirectory() as folder:
            for file, content in files.items():
                Path(folder, file).write_bytes(content)
            sys.path.insert(0, folder)
            path = os.path.join(folder, name)
            try:
                runpy.run_path(path, run_name="__main__")
            except AssertionError as error:
                raiser = traceback.extract_tb(error.__traceback__)[-1].filename
                if raiser != path and os.path.join("numpy", "testing") not in raiser:
                    raise
                return describe(error)
        return ""


def _serve(requests: Requests, connection: Connection) -> None:
    from conformance.runner.wire import Reply, encode, reply_for

    while True:
        request, *arguments = connection.recv()
        try:
            reply = encode((Reply.VALUE, getattr(requests, request)(*arguments)))
        except Exception as error:
            reply = encode((reply_for(error), describe(error)))
        connection.send_bytes(reply)


def _become_worker(runtime: Any, channel: int, log: int) -> None:
    # It stays open to the end. Once it closes, the parent takes the worker for dead, and kills it.
    connection, status = Connection(channel), 1
    try:
        os.setsid()
        die_with_parent()
        os.dup2(log, 1)
        os.dup2(log, 2)
        os.set_inheritable(channel, False)
        _serve(Requests(runtime), connection)
    except SystemExit as stop:
        status = stop.code if isinstance(stop.code, int) else int(stop.code is not None)
        print(describe(stop), file=sys.stderr)
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(status)


def _reap(pid: int) -> int:
    for kill in (os.killpg, os.kill):
        with contextlib.suppress(ProcessLookupError):
            kill(pid, signal.SIGKILL)
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def _fork_on_request(control: socket.socket, runtime: Any) -> None:
    workers: set[int] = set()
    try:
        control.send(b"ready")
        while True:
            request, descriptors, _, _ = socket.recv_fds(control, 64, 2)
            if not request:
                return
            if request == b"fork":
                if not (answer := os.fork()):
                    control.close()
                    _become_worker(runtime, *descriptors)
                workers.add(answer)
                for descriptor in descriptors:
                    os.close(descriptor)
            else:
                workers.remove(int(request))
                answer = _reap(int(request))
            control.send(str(answer).encode())
    finally:
        for pid in workers:
            _reap(pid)


def main(descriptor: str, scratch: str, runtime_name: str) -> None:
    control = socket.socket(fileno=int(descriptor))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # Import this package alone; the folder that holds it may hold other releases of frameworks.
    sys.path[:] = [entry for entry in sys.path if entry != str(Path(__file__).parent)]
    spec = importlib.util.spec_from_file_location(
        "conformance", Path(__file__).parents[1] / "__init__.py"
    )
    assert spec
    sys.modules["conformance"] = importlib.util.module_from_spec(spec)
    # Nothing reads the socket during the import, so let its closing raise SIGIO, which kills.
    fcntl.fcntl(control, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(control, fcntl.F_SETFL, os.O_ASYNC)
    gc.disable()
    try:
        for shared in ("ml_dtypes", "conformance.runner.wire"):
            importlib.import_module(shared)
        runtime = importlib.import_module(f"conformance.backends.{runtime_name}")
    except Exception as error:
        control.send(describe(error).encode()[:4000])
        return
    fcntl.fcntl(control, fcntl.F_SETFL, 0)
    gc.freeze()  # workers then neither scan nor copy what the import made
    gc.enable()
    os.mkdir(scratch, 0o700)
    os.environ["TMPDIR"] = tempfile.tempdir = scratch
    try:
        _fork_on_request(control, runtime)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
    os._exit(0)  # a framework's exit handlers take up to a second
