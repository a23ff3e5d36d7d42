"""A failure, and a fault: the one cause of some failures."""

from dataclasses import dataclass, field

from conformance.records.finding import Shows
from conformance.records.row import Row
from conformance.suite.case import Case
from conformance.triage.rule import Rule
from conformance.triage.symptoms import Symptom
from conformance.triage.trigger import Trigger


@dataclass(frozen=True, eq=False)
class Failure:
    case: Case
    row: Row
    symptom: Symptom  # the first that no known issue covers
    is_control: bool = False  # another failure, without what a fault needs


@dataclass(eq=False)
class Fault:
    case: Case  # the smallest that shows it
    row: Row
    cases: list[str] = field(default_factory=list)
    rule: Rule | None = None
    excused: bool = False

    # Of a new fault.
    failures: list[Failure] = field(default_factory=list)
    triggers: list[Trigger] = field(default_factory=list)  # none unless shrinking finished
    shows: Shows = Shows.ALONE
    earlier: list[Case] = field(default_factory=list)  # the calls that must come before `case`
    earlier_trigger: Trigger | None = None  # what the first of those needs
