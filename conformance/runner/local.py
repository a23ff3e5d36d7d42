"""The executor for this machine."""

import os
from collections.abc import Iterator, Mapping

from conformance.backends.backend import Backend
from conformance.errors import StartError
from conformance.generators.program import Program
from conformance.records.row import Stage
from conformance.runner.attempt import Attempt, Ending
from conformance.runner.calls import Caller, failed_attempt
from conformance.runner.executor import Attempts, Batch, Job, Judged, Unjudged
from conformance.runner.judges import Judges
from conformance.runner.judging import judged_to_the_end
from conformance.runner.pool import Pool
from conformance.runner.process import KILLS_SURVIVED, DiedError, RaisedError
from conformance.runner.wire import Reply

_SCRIPT_SECONDS = 30  # for what a script does before its call, such as importing a user's kernel
_CASES_JUDGED_HERE = 300  # a run with no more is over before a judge process would have started


class LocalExecutor:
    def __init__(self, slots: int | None, timeout: float, memory_gib: float | None) -> None:
        self.slots = slots or len(os.sched_getaffinity(0))
        self._timeout = timeout
        self._pool = Pool(self.slots, memory_gib)
        self._caller = Caller(self._pool, timeout)
        self._judges = Judges(self._pool, timeout)
        self._cases_seen = 0

    def start(self, backend: Backend) -> str:
        for kills in range(KILLS_SURVIVED + 1):
            try:
                with self._pool.worker(backend):
                    break
            except DiedError as death:
                if kills == KILLS_SURVIVED:
                    raise StartError(str(death)) from None
        return self._pool.versions[backend.choice.spec]

    def execute(self, backend: Backend, jobs: list[Job]) -> Attempts:
        return self._caller.execute(backend, jobs)

    def judge(self, batch: Batch) -> Iterator[Judged | Unjudged]:
        self._cases_seen += len(batch.cases)
        if self.slots == 1 or self._cases_seen <= _CASES_JUDGED_HERE:
            return judged_to_the_end(self.execute, batch)
        return self._judges.judge(batch)

    def run_script(self, backend: Backend, name: str, files: Mapping[str, bytes]) -> Attempt:
        try:
            with self._pool.unstarted_worker(backend) as worker:
                failed = worker.request(
                    self._timeout + _SCRIPT_SECONDS, "script", name, dict(files)
                )
        except (RaisedError, DiedError) as error:
            return failed_attempt(error, backend, "", Stage.RUN)
        if failed:
            return Attempt(Ending.RAISED, detail=failed, raised=Reply.FAILED_ASSERTION)
        return Attempt(Ending.RAN)

    def printed(self, backend: Backend, program: Program) -> str | None:
        try:
            with self._pool.worker(backend) as worker:
                return str(worker.request(self._timeout, "printed", program.source))
        except (RaisedError, DiedError):
            return None

    def release_idle(self) -> None:
        """Stop the processes that are not in use, but for the fork servers."""
        self._judges.release_idle()
        self._pool.release_idle()

    def close(self) -> None:
        self._judges.close()
        self._pool.close()
