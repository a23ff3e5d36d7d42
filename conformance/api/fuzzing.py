"""The random cases of a run."""

import math
import random
import time
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice

from conformance.api.engine import Engine
from conformance.api.sharding import in_shard
from conformance.errors import InputError, StartError
from conformance.records.settings import Settings
from conformance.runner.executor import Job
from conformance.runner.lane import Lane
from conformance.spec.layer import Layer
from conformance.spec.verdict import Status
from conformance.suite.case import Case
from conformance.suite.fuzzer import stream
from conformance.suite.probing import refused_features

_DEFAULT_SECONDS = 60


def with_fuzzing(
    settings: Settings, seed: int | None, seconds: float | None, count: int | None
) -> Settings:
    if seed is None and settings.shard:
        raise InputError("the shards of a fuzz run need one --seed")
    if seconds is None and count is None:
        seconds = _DEFAULT_SECONDS
    seed = random.randrange(10**6) if seed is None else int(seed)
    return replace(settings, fuzz_seed=seed, fuzz_time=seconds, fuzz_count=count)


@dataclass
class _Probed:
    refused: set[str] = field(default_factory=set)  # the features that the backend leaves out
    hung: list[Case] = field(default_factory=list)  # the probe that ended the asking, if one did


def _probe(lane: Lane) -> _Probed:
    hung: list[Case] = []

    def accepts(layer: Layer) -> bool:
        if hung:
            return False
        case = Case("probe", layer, ("count",) * len(layer.operands)).marked_as_fuzzed()
        (result,) = lane.run([Job([case])], tolerated=())
        if result.row.status == Status.TIMEOUT:
            hung.append(case)
        return result.row.status != Status.UNSUPPORTED

    refused = refused_features(accepts)
    return _Probed(hung=hung) if hung else _Probed(refused=refused)


class Fuzzing:
    """The clock starts once the backends have started, and have been asked what they leave out."""

    def __init__(self, engine: Engine, seconds_spent: float) -> None:
        self._engine, self._settings = engine, engine.settings
        self._probed: dict[Lane, _Probed] = {}
        if self._settings.fuzz_time:
            engine.scheduler.wait_until_started()
        if self._settings.fuzz_seed is not None:
            self._probe_lanes()
        self._deadline = time.monotonic() + (self._settings.fuzz_time or math.inf) - seconds_spent

    def _probe_lanes(self) -> None:
        for lane in self._engine.lanes:
            if lane.backend.route.probed:
                self._engine.scheduler.wait_until_started()
                try:
                    if not lane.failure:
                        self._probed[lane] = _probe(lane)
                except StartError as error:
                    lane.failure = str(error)

    def cases(self, lane: Lane) -> Iterator[list[Case]]:
        """A few batches' worth at a time; none unless the run fuzzes."""
        backend, settings = lane.backend, self._settings
        if settings.fuzz_seed is None:
            return
        probed = self._probed.get(lane, _Probed())
        yield in_shard(probed.hung, settings.part)
        # Versions are ignored here, or the cases would depend on what is installed.
        rules = [rule for rule in self._engine.rules if rule.concerns(backend)]
        endless = stream(
            settings.fuzz_seed,
            supported=lambda op: not backend.limit_on(op),
            known=lambda case: any(rule.holds(backend.family, case) for rule in rules),
            refused=probed.refused,
        )
        drawn = islice(endless, settings.fuzz_count)
        # However short the time, each backend gets its first few cases.
        while cases := list(islice(drawn, 4 * max(backend.route.batch, 4))):
            yield in_shard(cases, settings.part)
            if time.monotonic() > self._deadline:
                return
