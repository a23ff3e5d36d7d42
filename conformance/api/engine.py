"""The backends of a run, started and ready to be given cases."""

import time
import warnings
import zlib
from collections import deque
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Self, TypeVar

from conformance.api.settings import Settings
from conformance.backends.choose import choose
from conformance.backends.table import BACKENDS
from conformance.errors import StartError, unknown
from conformance.runner.cluster import Cluster
from conformance.runner.executor import Job, LocalExecutor
from conformance.runner.outcome import Result
from conformance.runner.rows import Row, to_row
from conformance.runner.schedule import Lane, Scheduler, batches
from conformance.suite.case import Case, op_fields
from conformance.suite.fuzzer import stream
from conformance.triage.bench import Bench
from conformance.triage.findings import Finding, hand_over, triage
from conformance.triage.known import KnownIssues, Rule, load_rules

T = TypeVar("T")


class Engine:
    def __init__(self, settings: Settings) -> None:
        backends = choose(settings.backends)
        self.settings = settings.anchored([backend.spec for backend in backends])
        built_in = any(backend.built_in for backend in backends)
        self.rules = load_rules(settings.known_issues, settings.shipped_issues and built_in)
        names = {*BACKENDS, *(backend.family for backend in backends)}
        for rule in (rule for rule in self.rules if not names & rule.backends.keys()):
            cause = unknown("backend", next(iter(rule.backends)), sorted(names))
            warnings.warn(f"the known issue {rule.id!r} cannot apply: {cause}", stacklevel=1)
        limits = settings.timeout, settings.memory
        executor = (
            Cluster(settings.dask, *limits)
            if settings.dask
            else LocalExecutor(settings.jobs, *limits)
        )
        self.scheduler = Scheduler(executor, backends)
        self.lanes = self.scheduler.lanes
        self._probed: dict[Lane, tuple[set[str], list[Case]]] = {}
        self.known = cache(lambda lane: KnownIssues(self.rules, lane.backend, lane.version))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.scheduler.close()

    def in_shard(self, case: Case) -> bool:
        """Cases that share a program share a shard."""
        index, count = self.settings.part
        return count == 1 or zlib.crc32(str(op_fields(case.op)).encode()) % count == index - 1

    def execute(
        self, cases_for: Callable[[Lane], Iterator[Sequence[Case]]], sink: Callable[[Row], None]
    ) -> None:
        """Run each lane's groups of cases, and pass on the rows, marked with their known issues."""
        lanes = {lane.backend.label: lane for lane in self.lanes}

        def plan(lane: Lane) -> Iterator[list[Job]]:
            for cases in cases_for(lane):
                yield from batches(
                    lane.backend, cases, self.known(lane).predicted, self.settings.stock
                )

        def record(result: Result) -> None:
            sink(self.known(lanes[result.backend.label]).mark(result.case, to_row(result)))

        self.scheduler.run(plan, record)

    def probe(self) -> None:
        """Before fuzzing, ask the backends that state no limits what they leave out."""
        for lane in self.lanes:
            if lane.backend.probed and self.settings.fuzz_seed is not None:
                self.scheduler.wait_until_started()
                try:
                    if not lane.failure:
                        self._probed[lane] = self._bench(lane).probe()
                except StartError as error:
                    lane.failure = str(error)

    def fuzzed(self, lane: Lane, done: Container[str], deadline: float) -> Iterator[list[Case]]:
        backend, settings = lane.backend, self.settings
        if settings.fuzz_seed is None:
            return
        refused, hung = self._probed.get(lane, (set(), []))
        yield [case for case in hung if self.in_shard(case) and case.name not in done]
        # Versions are ignored here, or the cases would depend on what is installed.
        rules = [rule for rule in self.rules if rule.concerns(backend)]
        drawn = stream(
            settings.fuzz_seed,
            supported=lambda op: not backend.limit_on(op),
            known=lambda case: any(rule.holds(backend.family, case) for rule in rules),
            refused=refused,
        )
        drawn = islice(drawn, settings.fuzz_count)
        while time.monotonic() < deadline and (
            cases := list(islice(drawn, 4 * max(backend.batch, 4)))
        ):
            yield [case for case in cases if self.in_shard(case) and case.name not in done]

    def _bench(self, lane: Lane) -> Bench:
        return Bench(self.scheduler.executor, lane, self.known(lane))

    def _each(self, items: Sequence[T], work: Callable[[T], None]) -> None:
        queue = deque(items)

        def drain() -> None:
            while True:
                try:
                    item = queue.popleft()
                except IndexError:
                    return
                work(item)

        self.scheduler.in_parallel(drain)

    def findings(
        self, root: Path, failing: list[tuple[Case, Row]]
    ) -> tuple[list[Finding], list[tuple[Lane, Rule]]]:
        """Write a folder for each fault. Also gives the rules whose examples now pass."""
        found: list[tuple[Finding, Case]] = []
        stale: list[tuple[Lane, Rule]] = []
        settings = self.settings

        def investigate(lane: Lane) -> None:
            bench = self._bench(lane)
            own = [(case, row) for case, row in failing if row["target"] == lane.backend.label]
            try:
                faults, rules = triage(
                    bench, own, lambda r: settings.audit or not r.shipped, settings.shrink_time
                )
                found.extend(
                    (hand_over(root, bench, fault, settings.timeout), fault.case)
                    for fault in faults
                )
                stale.extend((lane, rule) for rule in rules)
            except StartError as error:
                lane.failure = str(error)
            except (ArithmeticError, LookupError, TypeError, ValueError) as error:
                # A mistake of ours here must not cost the run its reports.
                lane.failure = f"its failures could not be grouped: {error!r}"

        self._each([lane for lane in self.lanes if not lane.failure], investigate)
        self._compare_backends(found)
        order = [lane.backend.label for lane in self.lanes]
        findings = [finding for finding, _ in found]
        findings.sort(
            key=lambda f: (bool(f["known_issue"]), order.index(f["target"]), -len(f["cases"]))
        )
        return findings, stale

    def _compare_backends(self, found: list[tuple[Finding, Case]]) -> None:
        """Add to each finding what the other backends make of its minimal case."""
        cases = {case.id: replace(case, name=case.id) for _, case in found}
        rows = {(f["target"], case.id): f["results"][0] for f, case in found}

        def remaining(lane: Lane) -> Iterator[list[Case]]:
            yield [case for case in cases.values() if (lane.backend.label, case.id) not in rows]

        self.execute(remaining, lambda row: rows.update({(row["target"], row["id"]): row}))
        for finding, case in found:
            keys = [(lane.backend.label, case.id) for lane in self.lanes]
            finding["results"] += [rows[k] for k in keys if k in rows and k[0] != finding["target"]]
