"""From one failure to a fault: making sure of it, shrinking it, and finding what it needs."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import product

from conformance.records.finding import Shows
from conformance.records.row import Row
from conformance.spec.dtypes import DTYPES
from conformance.spec.reducers import REDUCERS
from conformance.spec.verdict import Status
from conformance.suite.case import Case
from conformance.triage.bench import Bench
from conformance.triage.company import SequenceBench, last_row, shortest_sequence
from conformance.triage.controls import without_needs
from conformance.triage.fault import Failure, Fault
from conformance.triage.needs import feature_needs, type_and_reducer_needs
from conformance.triage.shrink import Shrinker
from conformance.triage.size_needs import size_needs
from conformance.triage.trials import OutOfTimeError, Trials
from conformance.triage.trigger import Need, Trigger
from conformance.triage.variants import if_valid, retyped

_TRIES = 3
_CALLS_SHRUNK = 4  # of a sequence


@dataclass(frozen=True)
class Diagnosis:
    """Its methods raise OutOfTimeError where the deadline leaves them without an answer."""

    bench: Bench
    deadline: float
    grace: float  # further seconds, to finish finding what a shrunk case needs
    channels_last: bool  # the layout of the backend's failing pools
    calls_before: Callable[[Case], Sequence[Case]]  # in the process in which a case failed

    def in_new_processes(self) -> "Diagnosis":
        """Slower, but no call can then affect the next."""
        return replace(self, bench=replace(self.bench, always_fresh=True))

    def again(self, failure: Failure) -> Row | None:
        """Its row from a new process, if it fails there in the same manner."""
        row = self.bench.row(failure.case, fresh=True)
        manners = [seen.manner for seen in self.bench.new_symptoms(failure.case, row)]
        return row if failure.symptom.manner in manners else None

    def shows(self, failure: Failure) -> Shows:
        tries = 1 if failure.symptom.status == Status.TIMEOUT else _TRIES
        rows = [self.again(failure) for _ in range(tries)]
        if not any(rows):
            rows += [self.again(failure) for _ in range(tries)]
        if all(rows):
            return Shows.ALONE
        return Shows.SOMETIMES if any(rows) else Shows.IN_COMPANY

    def shrunk(
        self, failure: Failure, avoided: Callable[[Case], bool] = lambda _: False
    ) -> Failure:
        """The deadline may cut it short."""
        return Shrinker(self.bench, failure, self.deadline, avoided).shrink()

    def roughly_shrunk(self, failure: Failure) -> Failure:
        return Shrinker(self.bench, failure, self.deadline).shrink_op()

    def failing_control(self, failure: Failure, triggers: Sequence[Trigger]) -> Failure | None:
        """The case without what the triggers name, if it still fails in the same manner."""
        control = without_needs(failure.case, triggers)
        if control is None or self.bench.lane.backend.limit_on(control.op):
            return None
        row = self.bench.row(control)
        symptoms = self.bench.new_symptoms(control, row)
        alike = (seen for seen in symptoms if seen.manner == failure.symptom.manner)
        return next((Failure(control, row, seen, is_control=True) for seen in alike), None)

    def trigger(self, small: Failure) -> Trigger:
        if time.monotonic() > self.deadline:  # the case may not be fully shrunk
            raise OutOfTimeError
        case, trials = small.case, Trials(self.bench, small.symptom, self.deadline + self.grace)
        if case.invalid:
            return Trigger((Need("invalid", "invalid", "an invalid op"),))
        needs = [*feature_needs(trials, case), *size_needs(trials, case, self.channels_last)]
        return Trigger((*type_and_reducer_needs(trials, case, needs), *needs))

    def in_common_terms(self, small: Failure, trigger: Trigger) -> Failure:
        """With the type and reducer that a reader knows best, if the fault allows those."""
        own = small.case.layer.operands[0]
        if small.case.invalid or own.accumulator != own.dtype or len(small.case.data) > 1:
            return small
        dtypes = [DTYPES["float32"], DTYPES["int32"], own.dtype]
        reducers = [REDUCERS["add"], REDUCERS["max"], own.reducer]
        if small.case.layer.mean or own.reducer in reducers[:2]:
            reducers = [own.reducer]
        for dtype, reducer in product(dtypes, reducers):
            if (dtype, reducer) == (own.dtype, own.reducer) or time.monotonic() > self.deadline:
                break
            case = if_valid(retyped, small.case, dtype, reducer)
            if case and trigger.holds(case) and (row := self.again(replace(small, case=case))):
                return Failure(case, row, small.symptom)
        return small

    def in_company(self, failure: Failure) -> Fault:
        """The fault has earlier calls only if those made the failure come back."""
        case, symptom = failure.case, failure.symptom
        fault = Fault(case, failure.row, shows=Shows.IN_COMPANY)
        earlier = self.calls_before(case)
        calls = earlier and shortest_sequence(self.bench, earlier, case, symptom, self.deadline)
        if not calls:
            return fault
        for position in [*reversed(range(len(calls)))][:_CALLS_SHRUNK] * 2:
            bench = SequenceBench.of(self.bench, calls, position)
            call = Failure(calls[position], bench.row(calls[position]), symptom)
            calls = bench.calls_with(replace(self, bench=bench).shrunk(call).case)
        if not (row := last_row(self.bench, calls)).failed:
            return fault  # it was not steady enough to shrink
        *fault.earlier, fault.case = calls
        fault.row = row
        if symptom.status != Status.MISMATCH:  # the first call did damage, and the last one met it
            first = replace(self, bench=SequenceBench.of(self.bench, calls, 0))
            with suppress(OutOfTimeError):
                fault.earlier_trigger = first.trigger(Failure(calls[0], row, symptom))
        return fault
