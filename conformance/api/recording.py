"""Keeping a run's folder up to date while the run goes on."""

import hashlib
import os
import platform
import threading
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from msgspec.structs import replace

from conformance.api.engine import Engine
from conformance.api.fuzzing import fitted_count
from conformance.records.folder import RunFolder
from conformance.records.info import BackendInfo, Machine, RunInfo
from conformance.records.row import Row
from conformance.runner.lane import Lane
from conformance.spec.verdict import Status
from conformance.suite.case import Case

_UNFINISHED = "The run has not finished. `conformance resume` continues it."
_ERRORS_KEPT = 20


class Progress:
    """Is told how a run is going, and by default says nothing."""

    def begin(self, folder: Path, total: int | None) -> None: ...

    def advance(self, row: Row) -> None: ...

    def phase(self, text: str) -> None: ...


def new_info(engine: Engine, all_cases: Sequence[Case], cases_in_shard: int) -> RunInfo:
    settings = engine.settings
    targets = [lane.backend.target for lane in engine.lanes]
    identities = sorted(case.id for case in all_cases)
    plan = str([targets, identities, settings.fuzz_seed, settings.fuzz_count])
    return RunInfo(
        conformance=version("reduce-window-conformance"),
        started=datetime.now(UTC).isoformat(timespec="seconds"),
        machine=Machine(platform.platform(), platform.python_version(), os.cpu_count()),
        settings=settings,
        plan=hashlib.sha256(plan.encode()).hexdigest()[:16],
        cases=cases_in_shard,
        backends=[],
        interruption=_UNFINISHED,
        rows=0,
    )


class Recorder:
    """Lanes are planned on several threads at once, while one at a time adds rows."""

    def __init__(
        self, folder: RunFolder, info: RunInfo, lanes: list[Lane], progress: Progress
    ) -> None:
        self.folder, self.info = folder, info
        self._lanes, self._progress = lanes, progress
        self._lock = threading.Lock()
        self._began = time.monotonic() - info.seconds
        self._done: dict[str, set[str]] = defaultdict(set)  # the names of cases, by target
        self._done.update({lane.backend.target: set() for lane in lanes})
        self.notable: list[Row] = []  # failing or divergent, and without their outputs
        for row in folder.rows():
            self._note(row)
        self.save()
        progress.begin(folder.path, self._rows_to_come())

    def _rows_to_come(self) -> int | None:
        settings = self.info.settings
        if settings.fuzz_time:
            return None
        if check := self.info.check:
            planned = sum(len(check.cases_for(lane.backend.target)) for lane in self._lanes)
            return planned - self.info.rows
        cases = self.info.cases + (settings.fuzz_count or 0) // settings.part.of
        fitted = sum(fitted_count(settings, lane) for lane in self._lanes) // settings.part.of
        return cases * len(self._lanes) + fitted - self.info.rows

    def still_to_run(self, lane: Lane, cases: Iterable[Case]) -> list[Case]:
        target = lane.backend.target
        if self.info.check:
            fitting = self.info.check.cases_for(target)
            cases = (case for case in cases if case.name in fitting)
        return [case for case in cases if case.name not in self._done[target]]

    def add_cases(self, cases: Iterable[Case]) -> None:
        with self._lock:
            self.folder.cases.add(cases)

    def add(self, row: Row) -> None:
        self.folder.add_row(row)
        self._note(row)
        self._progress.advance(row)

    def _note(self, row: Row) -> None:
        self._done[row.target].add(row.case)
        if row.failed or row.status == Status.DIVERGENT:
            self.notable.append(replace(row, outputs=()))

    def save(self, interruption: str = _UNFINISHED) -> None:
        """Write run.json. With an empty `interruption`, the run has come to its end."""
        with self._lock:
            self._update_info(interruption)
            self.folder.save_info(self.info)

    def _update_info(self, interruption: str) -> None:
        info = self.info
        # A backend that will not start for a resume still has the rows of its earlier version.
        earlier_versions = {entry.target: entry.version for entry in info.backends}
        info.backends = [
            BackendInfo(
                backend=lane.backend.name,
                target=lane.backend.target,
                version=earlier_versions.get(lane.backend.target)
                if lane.version is None
                else lane.version,
                built_in=lane.backend.built_in,
                digest=lane.backend.choice.digest,
                failure=lane.failure,
            )
            for lane in self._lanes
        ]
        errors = [error for lane in self._lanes for error in list(lane.harness_errors.values())]
        info.harness_errors = errors[:_ERRORS_KEPT]
        info.interruption = interruption
        info.rows = sum(len(names) for names in self._done.values())
        info.completed = not info.gaps(info.rows)
        info.seconds = round(time.monotonic() - self._began, 1)
