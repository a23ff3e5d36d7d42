"""A run's outcome, for the exit status, the closing line, the reports and pytest alike."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from conformance.errors import ExitStatus, counted
from conformance.records.row import Row
from conformance.spec.verdict import Status


def fails_the_run(row: Row, strict: bool) -> bool:
    return (row.failed and not row.excused) or (strict and row.status == Status.DIVERGENT)


@dataclass
class Tally:
    """The counts of one backend's rows."""

    statuses: Counter[Status] = field(default_factory=Counter)
    new: int = 0  # failures that no rule explains
    unexcused: int = 0  # failures of the user's own cases, which a shipped rule only explains
    excused: int = 0

    def add(self, row: Row) -> None:
        self.statuses[row.status] += 1
        if not row.failed:
            return
        if row.excused:
            self.excused += 1
        elif row.known_issue:
            self.unexcused += 1
        else:
            self.new += 1

    @property
    def failing(self) -> int:
        return self.new + self.unexcused

    @property
    def took_no_case(self) -> bool:
        """Whether it was given cases, and all were unsupported."""
        return set(self.statuses) == {Status.UNSUPPORTED}


@dataclass(frozen=True)
class Outcome:
    exit_status: ExitStatus
    headline: str
    problems: list[str]  # why the run says less than it was meant to


def decide(
    tallies: Mapping[str, Tally],
    users_backends: Collection[str],
    gaps: Sequence[str],
    strict: bool,
    regressions: int = 0,
    unchecked: Sequence[str] = (),
    lacks_baseline: bool = False,
    unstarted: Sequence[str] = (),
) -> Outcome:
    """`tallies` are by target, and `gaps` say why the run did not finish.

    `unchecked` names each layer of a model of which the run says less than it should.
    """
    faults = _faults(tallies.values(), strict, regressions)
    idle = [target for target, tally in tallies.items() if tally.took_no_case]
    problems = [*gaps, *unchecked]
    for target in idle:
        # One framework among several may well lack what a few cases need.
        if target in users_backends or len(idle) == len(tallies):
            problems.append(f"{target} took no case, so nothing was checked")

    if gaps:
        exit_status = ExitStatus.INCOMPLETE
    elif faults:
        exit_status = ExitStatus.FAILED
    elif problems:
        exit_status = ExitStatus.INCOMPLETE
    else:
        exit_status = ExitStatus.GREEN
    state = "Incomplete" if exit_status == ExitStatus.INCOMPLETE else "Complete"
    headline = f"{state}: {', '.join(faults) or 'no new failures'}"
    if excused := sum(tally.excused for tally in tallies.values()):
        headline += f", {excused:,} under known issues"
    if unstarted:
        headline += f"; {', '.join(unstarted)} did not start"
    if idle:
        headline += f"; every case was unsupported on {', '.join(idle)}"
    if lacks_baseline:
        headline += "; there was no baseline, so nothing was compared"
    return Outcome(exit_status, headline, problems)


def _faults(tallies: Collection[Tally], strict: bool, regressions: int) -> list[str]:
    """A phrase for each thing that fails the run."""
    phrases = []
    if regressions:
        phrases.append(counted(regressions, "regression"))
    if new := sum(tally.new for tally in tallies):
        phrases.append(counted(new, "new failure"))
    if unexcused := sum(tally.unexcused for tally in tallies):
        phrases.append(f"{counted(unexcused, 'failure')} of your cases from known faults")
    if strict and (divergent := sum(tally.statuses[Status.DIVERGENT] for tally in tallies)):
        phrases.append(f"{counted(divergent, 'divergent result')} under --strict")
    return phrases
