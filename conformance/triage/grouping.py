"""From one backend's new failures to its faults.

A failure belongs to a fault if it shrinks to a case that fails in the same manner as the fault's,
meets the fault's trigger, and needs nothing more than that trigger says, ordinary data aside.
Failures are taken simplest first, and one that belongs to no fault starts a new one. Shrinking is
costly, so a failure that already meets a trigger is spared it, unless it has a feature or a symptom
that none of that fault's shrunk failures had.

- Each failure ends in exactly one fault.
- Each failure of a fault meets one of the fault's triggers. If one gets there only by shrinking, as
  a hole becomes padding, the fault gets a further trigger that was tried on that failure.
- No trigger is ever widened, and no faults are joined for being alike. In doubt, there are two.
- Failures that are unsteady, or that the deadline leaves, have no trigger. They go by manner alone,
  and so do invalid cases.
"""

import time
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field, replace

from conformance.records.finding import Shows
from conformance.spec.constraints import CONSTRAINTS
from conformance.spec.differences import Kind
from conformance.spec.dtypes import DTYPES
from conformance.spec.reducers import REDUCERS
from conformance.spec.verdict import Status
from conformance.suite.case import Case
from conformance.triage.causes import CAUSES
from conformance.triage.diagnosis import Diagnosis
from conformance.triage.fault import Failure, Fault
from conformance.triage.shrink import size_of
from conformance.triage.symptoms import Gist
from conformance.triage.trials import OutOfTimeError
from conformance.triage.trigger import Need, Trigger

# Many a fault shows only on such data, in some type or with some reducer.
_ORDINARY_DATA = {"negative", "extreme", "subnormal", "infinity", "custom_init"}
_CAUSE_OF_KIND = {Kind.INFINITY: "infinity", Kind.INIT: "custom_init"}
_TELLING = frozenset({*CAUSES, *DTYPES, *REDUCERS})
_MOST_UNSTEADY = 8  # a backend that fails in a new way each time still gets few findings
_SEQUENCES_SOUGHT = 4  # for one fault


def _traits(failure: Failure) -> set[object]:
    return {*(failure.case.features & _TELLING), failure.symptom.gist}


def _ordinary_for(failure: Failure) -> set[str]:
    return _ORDINARY_DATA - {_CAUSE_OF_KIND.get(failure.symptom.kind or Kind.VALUE, "")}


@dataclass(eq=False)
class _Group:
    fault: Fault
    manner: Gist
    tried: set[object] = field(default_factory=set)  # the traits of its failures that were shrunk
    forms: set[object] = field(default_factory=set)  # of the shrunk cases that belong to it

    def covers(self, failure: Failure) -> bool:
        """Whether the failure may be one of this fault, going by the failure as it is."""
        if failure.symptom.manner != self.manner and failure.symptom.gist not in self.tried:
            return False
        if self.fault.shows != Shows.ALONE:
            return True
        return self.is_met_by(failure.case)

    def is_met_by(self, case: Case) -> bool:
        if case.invalid or self.fault.case.invalid:
            return bool(case.invalid and self.fault.case.invalid)
        return any(trigger.holds(case) for trigger in self.fault.triggers)

    def owns(self, small: Failure, topics: set[str]) -> bool:
        """`topics` are what the shrunk failure needs."""
        if small.symptom.manner != self.manner or self.fault.shows != Shows.ALONE:
            return False
        ordinary = _ordinary_for(small)
        needed = topics - ordinary - {"type", "reducer"}
        triggers = [trigger for trigger in self.fault.triggers if needed <= trigger.topics]
        if "window_size" in needed:  # how long a sum must be to go wrong depends on its data
            return any(t.without({"window_size", *ordinary}).holds(small.case) for t in triggers)
        return bool(triggers) and self.is_met_by(small.case)


def _form(small: Failure) -> object:
    causes = (small.case.features & CAUSES.keys()) - _ordinary_for(small)
    return small.case.layer.window, frozenset(causes), small.symptom.manner


class _Grouper:
    def __init__(self, diagnosis: Diagnosis) -> None:
        self._diagnosis = diagnosis
        self.groups: list[_Group] = []
        self._smallest: dict[_Group, Failure] = {}
        self.shrunk: dict[Failure, Failure] = {}  # as far as there was time

    def best_cover(self, failure: Failure) -> _Group | None:
        """Of the faults that may have it, the one whose trigger says most."""

        def needs_met(group: _Group) -> int:
            met = (t for t in group.fault.triggers if t.holds(failure.case))
            return max((len(trigger.needs) for trigger in met), default=-1)

        covering = [group for group in self.groups if group.covers(failure)]
        return max(covering, key=needs_met) if covering[1:] else next(iter(covering), None)

    def place(self, failure: Failure) -> None:
        group = self._by_rough_shrinking(failure) or self._by_diagnosis(failure)
        if group.fault.triggers and not group.is_met_by(failure.case):
            small = self._diagnosis.shrunk(failure, avoided=group.is_met_by)
            trigger = self._diagnosis.trigger(small).as_far_as_met_by(failure.case)
            group.fault.triggers.append(trigger)
        group.tried |= _traits(failure)
        group.fault.failures.append(failure)

    def _by_form(self, small: Failure) -> _Group | None:
        alike = (group for group in self.groups if _form(small) in group.forms)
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
        needs = diagnosis.needs_of_op_and_data(small)
        topics = {need.topic for need in needs}
        group = next((group for group in self.groups if group.owns(small, topics)), None)
        group = group or self._new_group(small, diagnosis.trigger(small, needs))
        group.forms.add(_form(small))
        return group

    def _new_group(self, small: Failure, trigger: Trigger) -> _Group:
        """It takes over each earlier fault whose smallest case belongs to it."""
        group = _Group(Fault(small.case, small.row, triggers=[trigger]), small.symptom.manner)
        for earlier, smallest in list(self._smallest.items()):
            if group.owns(smallest, earlier.fault.triggers[0].topics):
                self.groups.remove(earlier)
                del self._smallest[earlier]
                group.tried |= earlier.tried
                group.forms |= earlier.forms
                group.fault.failures += earlier.fault.failures
                for other in earlier.fault.triggers:
                    cases = (failure.case for failure in earlier.fault.failures)
                    if any(other.holds(case) and not group.is_met_by(case) for case in cases):
                        group.fault.triggers.append(other)
        self.groups.append(group)
        self._smallest[group] = small
        return group

    def _unsteady(self, failure: Failure, shows: Shows) -> _Group:
        unsteady = [group for group in self.groups if group.fault.shows != Shows.ALONE]
        group = next((group for group in unsteady if group.manner == failure.symptom.manner), None)
        if group is None and len(unsteady) >= _MOST_UNSTEADY:
            raise OutOfTimeError
        if group is None:
            group = _Group(Fault(failure.case, failure.row, shows=shows), failure.symptom.manner)
            self.groups.append(group)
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
    with suppress(OutOfTimeError):
        # Failures that no fault accounts for come before the doubts about those that one does.
        for is_doubting in (False, True):
            for failure in list(pending):
                cover = grouper.best_cover(failure)
                if cover is None or (is_doubting and not _traits(failure) <= cover.tried):
                    if time.monotonic() > diagnosis.deadline:
                        raise OutOfTimeError
                    grouper.place(failure)
                    del pending[failure]

    left: dict[tuple[Status, Kind | None, str], list[Failure]] = defaultdict(list)
    for failure in pending:
        if cover := grouper.best_cover(failure):
            cover.fault.failures.append(failure)
        else:
            manner = failure.symptom.manner
            left[manner.status, manner.kind, manner.signal].append(failure)
    faults = [group.fault for group in grouper.groups if group.fault.failures]
    for alike in left.values():
        small = grouper.shrunk.get(alike[0], alike[0])
        faults.append(Fault(small.case, small.row, failures=alike))
    for fault in faults:
        fault.cases = [failure.case.name for failure in fault.failures]
        if fault.triggers and fault.case.invalid:
            fault.triggers = [_broken_constraints(fault)]
    return faults


def _broken_constraints(fault: Fault) -> Trigger:
    names = {failure.case.invalid for failure in fault.failures}
    in_order = [name for name in CONSTRAINTS if name in names]
    return Trigger((Need("invalid", " or ".join(in_order), "/".join(in_order)),))
