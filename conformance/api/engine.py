"""The backends of a run, started and ready to be given cases."""

from collections.abc import Callable, Iterator, Sequence
from typing import Self

from conformance.backends.catalogue import ROUTES
from conformance.backends.choose import choose
from conformance.errors import unknown
from conformance.records.row import Row
from conformance.records.settings import Settings
from conformance.runner.batching import batches
from conformance.runner.cluster import Cluster
from conformance.runner.executor import Executor, Job
from conformance.runner.lane import Lane, Result
from conformance.runner.local import LocalExecutor
from conformance.runner.schedule import Scheduler
from conformance.spec.differences import Kind, tolerated_kinds
from conformance.suite.case import Case
from conformance.triage.bench import Bench
from conformance.triage.cautions import as_caution
from conformance.triage.known import KnownIssues, warn_cannot_apply
from conformance.triage.rule_files import load_rules


class Engine:
    def __init__(self, settings: Settings) -> None:
        backends = choose(settings.backends)
        self.settings = settings.anchored([backend.choice.spec for backend in backends])
        self._tolerated = tolerated_kinds(settings.tolerate)
        built_in = any(backend.built_in for backend in backends)
        self.rules = load_rules(settings.known_issues, settings.shipped_issues and built_in)
        names = {*ROUTES, *(backend.family for backend in backends)}
        for rule in self.rules:
            if names.isdisjoint(rule.backends):
                warn_cannot_apply(rule, unknown("backend", min(rule.backends), sorted(names)))
        self.scheduler = Scheduler(_executor(settings), backends)
        self.lanes = self.scheduler.lanes
        self._known: dict[Lane, KnownIssues] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.scheduler.close()

    def known(self, lane: Lane) -> KnownIssues:
        """Which rules apply depends on the version, so the lane must have started."""
        if lane not in self._known:
            assert lane.version is not None
            accept_known = self.settings.accept_known
            self._known[lane] = KnownIssues(self.rules, lane.backend, lane.version, accept_known)
        return self._known[lane]

    def _tolerated_on(self, lane: Lane) -> set[Kind]:
        return {*self._tolerated, *lane.backend.route.tolerated}

    def bench(self, lane: Lane) -> Bench:
        return Bench(lane, self.known(lane), self._tolerated_on(lane))

    def execute(
        self, cases_for: Callable[[Lane], Iterator[Sequence[Case]]], sink: Callable[[Row], None]
    ) -> None:
        """Run each lane's groups of cases, and pass on the rows, marked with their known issues."""

        def plan(lane: Lane) -> Iterator[list[Job]]:
            predicted = self.known(lane).predicted
            for cases in cases_for(lane):
                yield from batches(lane.backend, cases, predicted, self.settings.stock)

        def mark(lane: Lane, result: Result) -> None:
            row = self.known(lane).mark(result.case, result.row)
            sink(as_caution(result.case, row) if self.settings.cautions else row)

        self.scheduler.run(plan, mark, self._tolerated_on)


def _executor(settings: Settings) -> Executor:
    if settings.dask:
        return Cluster(settings.dask, settings.timeout, settings.memory)
    return LocalExecutor(settings.jobs, settings.timeout, settings.memory)
