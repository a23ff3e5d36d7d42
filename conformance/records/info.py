"""run.json: what a run was asked to do, and how far it got."""

from msgspec import Struct

from conformance.records.checked import Check
from conformance.records.settings import Settings

FORMAT_VERSION = 2


class Machine(Struct, frozen=True):
    platform: str
    python: str
    cores: int | None


class BackendInfo(Struct, frozen=True, kw_only=True):
    backend: str
    target: str
    version: str | None  # None if it did not start
    built_in: bool = True
    digest: str | None = None  # of the user's file; None if the run did not record it
    failure: str  # why it could not start or go on


class StaleRule(Struct, frozen=True):
    """A known issue whose example now passes."""

    rule: str
    target: str
    version: str


class BackendTotals(Struct, frozen=True, kw_only=True):
    """One backend in one run."""

    target: str
    version: str | None  # None if it did not start
    finished: bool
    results: int
    known: int  # failures that are excused
    new: int  # failures that are not

    @property
    def failures(self) -> int:
        return self.known + self.new


class Totals(Struct, frozen=True, rename={"passed": "pass"}):
    """One run, as a point of the trend."""

    started: str
    results: int
    passed: int
    known: int  # failures that are excused
    new: int  # failures that are not
    backends: list[BackendTotals] = []


class BaselineBackend(Struct, frozen=True, kw_only=True):
    target: str
    version: str
    compared_with: str | None  # its target in the newer run; None if it was removed


class Baseline(Struct, frozen=True, kw_only=True):
    """The run that changes.json compares with."""

    folder: str
    started: str
    finished: bool
    backends: list[BaselineBackend]


class RunInfo(Struct, kw_only=True):
    format_version: int = FORMAT_VERSION
    conformance: str  # the harness's release
    started: str
    seconds: float = 0
    machine: Machine
    settings: Settings
    plan: str  # a digest of the backends and cases, which the shards of a run share
    cases: int  # without the fuzzed ones
    check: Check | None = None
    merged: bool = False
    stale: list[StaleRule] = []
    baseline: Baseline | None = None
    history: list[Totals] = []
    backends: list[BackendInfo]
    completed: bool = False  # for users' scripts: whether `gaps` was empty when this was saved
    interruption: str
    harness_errors: list[str] = []  # each cost one case its row
    rows: int

    @property
    def is_lone_shard(self) -> bool:
        return self.settings.shard is not None and not self.merged

    @property
    def planned_rows(self) -> int:
        """Without those of fuzzed cases."""
        if check := self.check:
            return sum(len(check.cases_for(entry.target)) for entry in self.backends)
        return self.cases * len(self.backends)

    def gaps(self, rows_found: int) -> list[str]:
        """Why the run is incomplete, given how many rows results.jsonl has."""
        gaps = []
        count = f"results.jsonl has {rows_found:,} of {self.rows:,} rows."
        if self.interruption:
            gaps.append(self.interruption)
        elif rows_found < self.rows:
            gaps.append(f"{count} `conformance resume` mends it.")
        elif rows_found > self.rows:
            gaps.append(f"{count} Some were added.")
        gaps += [f"{entry.target}: {entry.failure}" for entry in self.backends if entry.failure]
        return gaps + self.harness_errors
