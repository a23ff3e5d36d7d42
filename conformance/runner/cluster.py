"""An executor that spreads batches over a Dask cluster. Only rows come back from it."""

import contextlib
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from conformance.backends.backend import Backend
from conformance.errors import StartError
from conformance.generators.program import Program
from conformance.runner.attempt import Attempt
from conformance.runner.executor import Attempts, Batch, Job, Judged, Unjudged
from conformance.runner.local import LocalExecutor

_CONNECT_SECONDS = 15


def _call(timeout: float, memory_gib: float | None, method: str, *arguments: Any) -> Any:
    """Runs on a Dask worker, which keeps a warm pool for as long as it lives."""
    from distributed import get_worker

    worker = get_worker()
    executors = vars(worker).setdefault("conformance_executors", {})
    fresh = LocalExecutor(worker.state.nthreads, timeout, memory_gib)
    result = getattr(executors.setdefault((timeout, memory_gib), fresh), method)(*arguments)
    return list(result) if isinstance(result, Iterator) else result


def _release(dask_worker: Any) -> None:
    for executor in vars(dask_worker).get("conformance_executors", {}).values():
        executor.release_idle()


class Cluster:
    """Dask runs the batch of a lost worker again, and each batch's answer is taken once."""

    def __init__(self, address: str, timeout: float, memory_gib: float | None) -> None:
        self._limits = timeout, memory_gib
        try:
            from distributed import Client

            self._client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
            self._client.wait_for_workers(1, _CONNECT_SECONDS)
        except ImportError:
            raise StartError("--dask needs the extra `dask`: pip install distributed") from None
        except (OSError, ValueError) as error:
            raise StartError(f"no Dask cluster with workers at {address}: {error}") from None
        self.slots = sum(self._client.nthreads().values())

    def _remote(self, method: str, *arguments: Any) -> Any:
        try:
            future = self._client.submit(
                partial(_call, *self._limits, method, *arguments), pure=False
            )
            while True:
                with contextlib.suppress(TimeoutError):
                    return future.result(_CONNECT_SECONDS)
                self._client.wait_for_workers(1, _CONNECT_SECONDS * 8)
        except StartError:
            raise
        except Exception as error:
            raise StartError(f"the Dask cluster failed: {error!r}") from None

    def start(self, backend: Backend) -> str:
        return str(self._remote("start", backend))

    def execute(self, backend: Backend, jobs: list[Job]) -> Attempts:
        yield from self._remote("execute", backend, jobs)

    def judge(self, batch: Batch) -> Iterator[Judged | Unjudged]:
        yield from self._remote("judge", batch)

    def run_script(self, backend: Backend, name: str, files: Mapping[str, bytes]) -> Attempt:
        attempt: Attempt = self._remote("run_script", backend, name, files)
        return attempt

    def printed(self, backend: Backend, program: Program) -> str | None:
        text: str | None = self._remote("printed", backend, program)
        return text

    def close(self) -> None:
        if self._client.status == "running":
            with contextlib.suppress(OSError):
                self._client.run(_release)
            self._client.close()
