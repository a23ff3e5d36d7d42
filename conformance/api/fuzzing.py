"""The cases that a run draws for each backend: those fitted to a user's, and fuzzed ones."""

import math
import random
import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice

from conformance.api.engine import Engine
from conformance.api.sharding import in_shard
from conformance.errors import InputError
from conformance.records.settings import Settings
from conformance.runner.asking import Asker
from conformance.runner.lane import Lane
from conformance.spec.conditions import parse_where
from conformance.suite.case import Case
from conformance.suite.fitting import Demand, fitted_turns, fuzzed_turns
from conformance.suite.fuzzer import stream

_DEFAULT_SECONDS = 60
_FITTED_CASES = 1500


def with_fuzzing(
    settings: Settings, seed: int | None, seconds: float | None, count: int | None, where: str
) -> Settings:
    if seed is None and settings.shard:
        raise InputError("the shards of a fuzz run need one --seed")
    if seconds is None and count is None:
        seconds = _DEFAULT_SECONDS
    seed = random.randrange(10**6) if seed is None else int(seed)
    if where and not _first_case(seed, where):
        raise InputError(f"--where: the fuzzer drew no case that meets {where!r}")
    return replace(settings, fuzz_seed=seed, fuzz_time=seconds, fuzz_count=count, fuzz_where=where)


def _first_case(seed: int, where: str) -> list[Case]:
    """One that meets the condition, whether or not a backend takes it; or none."""
    turns = fuzzed_turns(seed, Demand(where=parse_where(where)), known=lambda _: False)
    return list(islice(chain.from_iterable(turns), 1))


def fitted_count(settings: Settings, lane: Lane) -> int:
    return _FITTED_CASES if settings.fitted and not lane.backend.built_in else 0


class Fuzzing:
    """The clock starts once the backends have started."""

    def __init__(self, engine: Engine, seconds_spent: float) -> None:
        self._engine, self._settings = engine, engine.settings
        if self._settings.fuzz_time:
            engine.scheduler.wait_until_started()
        self._deadline = time.monotonic() + (self._settings.fuzz_time or math.inf) - seconds_spent

    def cases(self, lane: Lane) -> Iterator[list[Case]]:
        """A few batches' worth at a time."""
        for cases in chain(self._fitted(lane), self._fuzzed(lane)):
            yield in_shard(cases, self._settings.part)

    def _demand(self, lane: Lane) -> Demand:
        demand = Demand(can_run=lambda op: not lane.backend.limit_on(op))
        return demand if lane.backend.built_in else replace(demand, takes=Asker(lane).takes)

    def _fitted(self, lane: Lane) -> Iterator[list[Case]]:
        if count := fitted_count(self._settings, lane):
            yield from _in_groups(fitted_turns(self._demand(lane)), lane, count, math.inf)

    def _fuzzed(self, lane: Lane) -> Iterator[list[Case]]:
        backend, seed, where = lane.backend, self._settings.fuzz_seed, self._settings.fuzz_where
        if seed is None:
            return
        # Versions are ignored here, or the cases would depend on what is installed.
        rules = [rule for rule in self._engine.rules if rule.concerns(backend)]

        def is_known(case: Case) -> bool:
            return any(rule.holds(backend.family, case) for rule in rules)

        demand = replace(self._demand(lane), where=parse_where(where))
        turns: Iterator[list[Case]]
        if backend.built_in and not where:
            turns = ([case] for case in stream(seed, demand.can_run, is_known))
        else:
            turns = fuzzed_turns(seed, demand, is_known)
        groups = _in_groups(turns, lane, self._settings.fuzz_count, self._deadline)
        # A backend that takes nothing must have a row that says so, or the run would be green.
        yield next(groups, []) or _first_case(seed, where)
        yield from groups


def _in_groups(
    turns: Iterator[list[Case]], lane: Lane, count: int | None, deadline: float
) -> Iterator[list[Case]]:
    """Up to `count` cases. However near the deadline, the backend gets its first few."""
    size = 4 * max(lane.backend.route.batch, 4)
    group: list[Case] = []
    for case in islice(chain.from_iterable(turns), count):
        group.append(case)
        if len(group) == size:
            yield group
            group = []
            if time.monotonic() > deadline:
                return
    if group:
        yield group
