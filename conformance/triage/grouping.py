"""From one backend's failing rows to a few faults."""

import time
from dataclasses import dataclass, field, replace

from conformance.records.finding import Shows
from conformance.records.row import Row
from conformance.spec.differences import Kind
from conformance.spec.verdict import Status
from conformance.suite.case import Case
from conformance.triage.bench import Bench
from conformance.triage.rule import Rule
from conformance.triage.shrink import Shrinker, size_of
from conformance.triage.symptoms import Symptom
from conformance.triage.trigger import CAUSES, INCIDENTAL, Trigger, trigger_of

_ODD_KINDS = (Kind.NAN, Kind.ZERO_SIGN)


@dataclass(frozen=True, eq=False)
class Failure:
    case: Case
    row: Row
    symptom: Symptom  # the first that no known issue covers


@dataclass(eq=False)
class Fault:
    case: Case  # the smallest that shows it
    row: Row
    cases: list[str]
    shows: Shows = Shows.ALONE
    rule: Rule | None = None
    excused: bool = False
    trigger: Trigger | None = None  # None unless shrinking finished
    detours: list[Trigger] = field(default_factory=list)  # other ways in which cases reach it
    symptoms: list[Symptom] = field(default_factory=list)
    shared: frozenset[str] = frozenset()  # the features of every one of its cases

    def claims(self, failure: Failure, directly: bool = False) -> bool:
        case = failure.case
        if bool(case.invalid) != bool(self.case.invalid):
            return False
        if self._never_applies_init and failure.symptom.kind == Kind.INIT:
            return True  # a default init matters too, if a conversion has changed it
        alike = any(symptom.gist == failure.symptom.gist for symptom in self.symptoms)
        ways = self.ways[:1] if directly else self.ways
        return alike and (not ways or any(way.holds(case) for way in ways))

    @property
    def _never_applies_init(self) -> bool:
        needs_only_an_init = self.trigger and self.trigger.condition.text == "custom_init"
        return bool(needs_only_an_init) and self.row.kind == Kind.INIT

    @property
    def ways(self) -> list[Trigger]:
        return [self.trigger, *self.detours] if self.trigger else []

    def explains(self, other: "Fault") -> bool:
        if not self.trigger or self.row.status != other.row.status or other.shows != Shows.ALONE:
            return False
        if self.claims(Failure(other.case, other.row, other.symptoms[0]), directly=True):
            return True
        if not other.trigger:
            return False
        alike = {s.family for s in self.symptoms} & {s.family for s in other.symptoms}
        mine, theirs = self.trigger.telling, other.trigger.telling
        # Misread geometry gives a wrong shape on some inputs, and wrong values on the rest.
        misread = self.row.kind == Kind.SHAPE and mine <= theirs
        same = mine == theirs and (mine or self.trigger.dtypes == other.trigger.dtypes)
        return bool(alike or misread or same) and self.trigger.resembles(other.trigger)

    def absorb(self, other: "Fault") -> None:
        mine, theirs = self.trigger, other.trigger
        self.trigger = mine.widened(theirs) if mine and theirs else mine or theirs
        self.cases += other.cases
        self.detours += other.detours
        self.symptoms += other.symptoms
        simplest = min(self, other, key=_urgency)
        self.case, self.row = simplest.case, simplest.row


def _urgency(failure: Failure | Fault) -> tuple[int, ...]:
    """Plain wrong values come first, as their fault may account for the odd ones too."""
    return failure.row.kind in _ODD_KINDS, *size_of(failure.case)


def group(bench: Bench, failures: list[Failure], seconds: float) -> list[Fault]:
    """Shrink the simplest failure, set aside those that its trigger explains, and repeat."""
    deadline = time.monotonic() + seconds
    pending = sorted(failures, key=_urgency)
    faults: list[Fault] = []
    while pending:
        first = pending.pop(0)
        late = time.monotonic() > deadline
        leftovers = [f for f in faults if not f.trigger and f.row.status == first.row.status]
        # A backend that fails in every way still ends promptly, and with few findings.
        if len(leftovers) >= (3 if late else 8):
            fault = leftovers[-1]
            fault.cases.append(first.case.name)
            fault.symptoms.append(first.symptom)
        else:
            fault = _investigate(bench, first, deadline)
            _admit(faults, fault)
            if fault.trigger and not fault.claims(first):  # or each like it would be shrunk too
                fault.detours.append(fault.trigger.by_way_of(first.case))
        claimed = {failure for failure in pending if fault.claims(failure)}
        if fault.shows == Shows.IN_COMPANY:  # others with this symptom may well show alone
            sample = claimed.intersection(pending[:: len(pending) // 4 + 1])
            claimed -= {other for other in sample if _confirm(bench, other.case, other.symptom)}
        fault.cases += [failure.case.name for failure in pending if failure in claimed]
        pending = [failure for failure in pending if failure not in claimed]
    by_name = {failure.case.name: failure for failure in failures}
    _look_behind(bench, faults, by_name, deadline)
    for fault in faults:
        members = {by_name[name].case.features for name in fault.cases}
        fault.shared = fault.case.features.intersection(*members)
    return faults


def _admit(faults: list[Fault], fault: Fault) -> None:
    while twin := next((f for f in faults if f.explains(fault) or fault.explains(f)), None):
        faults.remove(twin)
        fault.absorb(twin)
    faults.append(fault)


def _look_behind(
    bench: Bench, faults: list[Fault], by_name: dict[str, Failure], deadline: float
) -> None:
    """A case may meet a fault's trigger by chance. Shrink one for each cause that it lacks."""
    for fault in [fault for fault in faults if fault.trigger and not fault.case.invalid]:
        spare = CAUSES.keys() - INCIDENTAL - fault.case.features
        untried = set(spare)
        for suspect in sorted((by_name[name] for name in fault.cases[1:]), key=_urgency):
            if time.monotonic() > deadline or fault not in faults:
                break
            if not suspect.case.features & untried or suspect.case.name not in fault.cases:
                continue
            untried -= suspect.case.features
            shrinker = Shrinker(bench, suspect.case, suspect.row, suspect.symptom, deadline)
            if shrinker.shed(spare):
                continue
            small = Failure(shrinker.case, shrinker.row, suspect.symptom)
            if any(other.claims(small, directly=True) for other in faults):
                continue
            if (other := _investigate(bench, small, deadline)).trigger:
                moved = {name for name in fault.cases[1:] if other.claims(by_name[name])}
                moved.add(suspect.case.name)
                other.cases = sorted(moved)
                fault.cases = [name for name in fault.cases if name not in moved]
                _admit(faults, other)
                if fault in faults:  # they are two, so the other's cases are no detour to this
                    fault.detours = [way for way in fault.detours if not way.holds(other.case)]


def _confirm(bench: Bench, case: Case, symptom: Symptom) -> Row | None:
    row = bench.row(case, fresh=True)
    return row if symptom.gist in [seen.gist for seen in bench.new_symptoms(case, row)] else None


def _investigate(bench: Bench, failure: Failure, deadline: float) -> Fault:
    case, symptom = failure.case, failure.symptom
    fault = Fault(case, failure.row, [case.name], symptoms=[symptom])
    tries = [
        _confirm(bench, case, symptom) for _ in range(1 if symptom.status == Status.TIMEOUT else 3)
    ]
    if not any(tries):
        tries += [_confirm(bench, case, symptom) for _ in tries]
    if not all(tries):
        fault.shows = Shows.SOMETIMES if any(tries) else Shows.IN_COMPANY
        return fault
    shrinker = Shrinker(bench, case, failure.row, symptom, deadline)
    shrinker.shrink()
    if symptom.broad_kind in _ODD_KINDS and (plain := _on_plain_data(bench, shrinker.case)):
        # The odd value only made visible a fault that does not need it.
        fault = _investigate(bench, plain, deadline)
        return replace(fault, cases=[case.name], symptoms=[*fault.symptoms, symptom])
    finished = not shrinker.out_of_time
    if row := tries[0] if shrinker.case is case else _confirm(bench, shrinker.case, symptom):
        fault.case, fault.row = shrinker.case, row
        if finished:
            fault.trigger = trigger_of(bench, fault.case, symptom, deadline)
    return fault


def _on_plain_data(bench: Bench, case: Case) -> Failure | None:
    for variant, row in bench.refilled(case):
        for symptom in bench.new_symptoms(variant, row):
            if symptom.broad_kind == Kind.VALUE:
                return Failure(variant, row, symptom)
    return None
