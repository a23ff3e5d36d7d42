"""From one backend's new failures to its faults.

Two failures are one fault if, once shrunk, they fail in the same manner, need the same things, and
share a type and a reducer with which they fail; or if neither result is wider than its input's
type, where both should be. Failures are taken simplest first, and one that matches no earlier fault
starts a new one.

Shrinking is costly, so a failure that already meets a fault's trigger is spared it. It is shrunk
all the same if it has a feature or a symptom that is new to that fault, if it meets another fault's
trigger too, or if it still fails without what the fault needs.

- Each failure ends in exactly one fault.
- Each failure of a fault meets one of the fault's triggers. For one that does not meet the first,
  the fault gets a further trigger, which was tried on that failure.
- No trigger is ever widened, and nothing but that rule joins two faults. In doubt, there are two.
- Failures that are unsteady, or that the deadline leaves, have no trigger. They go by manner alone,
  and so do invalid cases.
"""

import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace

from conformance.records.finding import Shows
from conformance.spec.constraints import CONSTRAINTS
from conformance.spec.differences import Kind
from conformance.spec.verdict import Status
from conformance.suite.case import Case
from conformance.triage.causes import CAUSES
from conformance.triage.diagnosis import Diagnosis
from conformance.triage.fault import Failure, Fault
from conformance.triage.likeness import (
    are_one_fault,
    form,
    is_rounding,
    is_slightly_off,
    look,
    traits,
)
from conformance.triage.shrink import size_of
from conformance.triage.trials import OutOfTimeError
from conformance.triage.trigger import Need, Trigger

_MOST_UNSTEADY = 8  # a backend that fails in a new way each time still gets few findings
_TIES_SETTLED = 100  # failures that are shrunk only because they meet the triggers of two faults
_CONTROLS_RUN = 500  # failures that are run again without what their fault needs
_SEQUENCES_SOUGHT = 4  # for one fault


@dataclass(eq=False)
class _Group:
    fault: Fault
    first: Failure  # shrunk
    tried: set[object] = field(default_factory=set)  # the traits of its failures that were shrunk
    forms: set[object] = field(default_factory=set)  # what those came down to
    examples: dict[Trigger, Failure] = field(default_factory=dict)

    def add_trigger(self, trigger: Trigger, small: Failure) -> None:
        self.fault.triggers.append(trigger)
        self.examples.setdefault(trigger, small)

    def may_have(self, failure: Failure) -> bool:
        """Going by the failure as it is."""
        symptom = failure.symptom
        if symptom.manner != self.first.symptom.manner and symptom.gist not in self.tried:
            return False
        return self.fault.shows != Shows.ALONE or self.is_met_by(failure.case)

    def is_met_by(self, case: Case) -> bool:
        if bool(case.invalid) != bool(self.first.case.invalid):
            return False
        return any(trigger.holds(case) for trigger in self.fault.triggers)

    def is_the_fault_of(self, small: Failure, trigger: Trigger) -> bool:
        examples = self.examples.items()
        return any(are_one_fault(small, trigger, example, its) for its, example in examples)


class _Grouper:
    def __init__(self, diagnosis: Diagnosis) -> None:
        self._diagnosis = diagnosis
        self.groups: list[_Group] = []
        self._ties_settled = self._controls_run = 0
        self._cures: dict[tuple[Trigger, ...], bool] = {}
        self.shrunk: dict[Failure, Failure] = {}  # as far as there was time

    def likeliest(self, failure: Failure) -> _Group | None:
        """A fault that may have it: one with its kind of symptom, whose trigger says most."""

        def needs_met(group: _Group) -> tuple[bool, int]:
            met = (t for t in group.fault.triggers if t.holds(failure.case))
            most = max((len(trigger.needs) for trigger in met), default=-1)
            return most >= 0 and look(failure) == look(group.first), most

        return max((g for g in self.groups if g.may_have(failure)), key=needs_met, default=None)

    def is_in_doubt(self, failure: Failure) -> bool:
        first, *others = [group for group in self.groups if group.may_have(failure)]
        if others and self._ties_settled < _TIES_SETTLED:
            self._ties_settled += 1
            return True
        return not others and not traits(failure) <= first.tried

    def failing_control(self, failure: Failure) -> Failure | None:
        """The failure without what its likeliest fault needs, if it then fails all the same."""
        group = self.likeliest(failure)
        if not group or group.fault.shows != Shows.ALONE or failure.case.invalid:
            return None
        triggers = tuple(group.fault.triggers)
        if self._controls_run >= _CONTROLS_RUN or not self._is_cured(group.first, triggers):
            return None
        self._controls_run += 1
        return self._diagnosis.failing_control(failure, triggers)

    def start_for_doubt(self, failure: Failure) -> Failure | None:
        """A control is the better start, as the failure itself could slide to the known fault."""
        if not self.is_in_doubt(failure):
            return None
        return self.failing_control(failure) or failure

    def _is_cured(self, small: Failure, triggers: tuple[Trigger, ...]) -> bool:
        if triggers not in self._cures:
            self._cures[triggers] = not self._diagnosis.failing_control(small, triggers)
        return self._cures[triggers]

    def place(self, failure: Failure, start: Failure) -> None:
        """`start` is what is shrunk: the failure, or its control."""
        known = list(self.groups)
        group = self._fault_of(start)
        if start.is_control and group in known:  # making the control may have woken that fault
            group = self.likeliest(failure) or group
        if group.fault.triggers and not group.is_met_by(failure.case):
            group = self._with_trigger_for(failure, group)
        group.tried |= traits(failure)
        group.fault.failures.append(failure)

    def _fault_of(self, failure: Failure) -> _Group:
        return self._by_rough_shrinking(failure) or self._by_diagnosis(failure)

    def _with_trigger_for(self, failure: Failure, group: _Group) -> _Group:
        """It got to the fault only by changing, as when a hole becomes padding.

        That may have been chance. So it is shrunk as it is, and must then get there once more.
        """
        lacking = CAUSES.keys() - failure.case.features

        def has_changed(case: Case) -> bool:
            return group.is_met_by(case) or not lacking.isdisjoint(case.features)

        small = self._diagnosis.shrunk(failure, avoided=has_changed)
        trigger = self._diagnosis.trigger(small).as_far_as_met_by(failure.case)
        if is_rounding(small, trigger) and not is_slightly_off(group.first):  # it slid there
            home = self._new_group(small)
        else:
            home = self._fault_of(small)
        if not home.is_met_by(failure.case):
            home.add_trigger(trigger, small)
        return home

    def _new_group(self, small: Failure, shows: Shows = Shows.ALONE) -> _Group:
        self.groups.append(_Group(Fault(small.case, small.row, shows=shows), small))
        return self.groups[-1]

    def _by_form(self, small: Failure) -> _Group | None:
        alike = (group for group in self.groups if form(small) in group.forms)
        return next((group for group in alike if group.is_met_by(small.case)), None)

    def _by_rough_shrinking(self, failure: Failure) -> _Group | None:
        """Most failures soon come down to a case that has been seen."""
        if any(group.fault.shows == Shows.ALONE for group in self.groups):
            return self._by_form(self._diagnosis.roughly_shrunk(failure))
        return None

    def _by_diagnosis(self, failure: Failure) -> _Group:
        diagnosis = self._diagnosis
        if (shows := diagnosis.shows(failure)) != Shows.ALONE:
            return self._unsteady(failure, shows)
        small = diagnosis.shrunk(failure)
        if not diagnosis.again(small):  # what an earlier call left behind has misled the shrinking
            self._diagnosis = diagnosis = diagnosis.in_new_processes()
            small = diagnosis.shrunk(failure)
        self.shrunk[failure] = small
        if group := self._by_form(small):
            return group
        trigger = diagnosis.trigger(small)
        group = next((g for g in self.groups if g.is_the_fault_of(small, trigger)), None)
        group = group or self._new_group(small)
        if not group.is_met_by(small.case):
            group.add_trigger(trigger, small)
        group.forms.add(form(small))
        return group

    def _unsteady(self, failure: Failure, shows: Shows) -> _Group:
        unsteady = [group for group in self.groups if group.fault.shows != Shows.ALONE]
        group = next((group for group in unsteady if group.may_have(failure)), None)
        if group is None and len(unsteady) >= _MOST_UNSTEADY:
            raise OutOfTimeError
        group = group or self._new_group(failure, shows)
        fault = group.fault
        is_unexplained = fault.shows == Shows.IN_COMPANY and not fault.earlier
        if is_unexplained and len(fault.failures) < _SEQUENCES_SOUGHT:
            group.fault = replace(self._diagnosis.in_company(failure), failures=fault.failures)
        if group.fault.earlier:
            self._diagnosis = self._diagnosis.in_new_processes()
        return group


def _simplest_first(failure: Failure) -> tuple[object, ...]:
    """Plain wrong values come first, as their fault may account for the odd ones too."""
    is_odd = failure.symptom.broad_kind in (Kind.NAN, Kind.ZERO_SIGN)
    return is_odd, size_of(failure.case), failure.case.name


def group(diagnosis: Diagnosis, failures: list[Failure]) -> list[Fault]:
    grouper = _Grouper(diagnosis)
    pending = dict.fromkeys(sorted(failures, key=_simplest_first))

    def place_each(start_for: Callable[[Failure], Failure | None]) -> None:
        for failure in list(pending):
            if time.monotonic() > diagnosis.deadline:
                raise OutOfTimeError
            if start := start_for(failure):
                grouper.place(failure, start)
                del pending[failure]

    # Failures that no fault accounts for come before the doubts about those that one does.
    with suppress(OutOfTimeError):
        place_each(lambda failure: None if grouper.likeliest(failure) else failure)
        place_each(grouper.start_for_doubt)
        place_each(grouper.failing_control)

    left: dict[tuple[Status, Kind | None, str], list[Failure]] = defaultdict(list)
    for failure in pending:
        if cover := grouper.likeliest(failure):
            cover.fault.failures.append(failure)
        else:
            manner = failure.symptom.manner
            left[manner.status, manner.kind, manner.signal].append(failure)
    faults = [_finished(group, diagnosis) for group in _joined(grouper.groups)]
    for alike in left.values():
        small = grouper.shrunk.get(alike[0], alike[0])
        faults.append(Fault(small.case, small.row, failures=alike, shows=diagnosis.shows(small)))
    for fault in faults:
        fault.cases = [failure.case.name for failure in sorted(fault.failures, key=_simplest_first)]
    return faults


def _joined(groups: list[_Group]) -> list[_Group]:
    """A fault may gain the very trigger that another one was started for."""
    kept: list[_Group] = []
    for group in (group for group in groups if group.fault.failures):
        shown = group.examples.items()
        same = (k for k in kept if any(k.is_the_fault_of(small, t) for t, small in shown))
        if twin := next(same, None):
            twin.fault.failures += group.fault.failures
            for trigger, small in shown:
                twin.add_trigger(trigger, small)
        else:
            kept.append(group)
    return kept


def _finished(group: _Group, diagnosis: Diagnosis) -> Fault:
    """It keeps the triggers that its failures need. The plainest and widest comes first."""
    fault, triggers = group.fault, []
    if not fault.triggers:
        return fault
    if fault.case.invalid:
        return replace(fault, triggers=[_broken_constraints(fault)])
    unmet = [failure.case for failure in fault.failures]

    def merit(trigger: Trigger) -> tuple[bool, int]:
        met = sum(map(trigger.holds, unmet))
        return met > 0 and len(group.examples[trigger].case.data) == 1, met

    while unmet:
        triggers.append(max(fault.triggers, key=merit))
        unmet = [case for case in unmet if not triggers[-1].holds(case)]
    small = diagnosis.in_common_terms(group.examples[triggers[0]], triggers[0])
    return replace(fault, case=small.case, row=small.row, triggers=triggers)


def _broken_constraints(fault: Fault) -> Trigger:
    names = {failure.case.invalid for failure in fault.failures}
    in_order = [name for name in CONSTRAINTS if name in names]
    return Trigger((Need("invalid", " or ".join(in_order), "/".join(in_order)),))
