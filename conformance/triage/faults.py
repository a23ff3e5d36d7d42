"""One backend's faults: the new ones, and those under known issues."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from conformance.runner.lane import Result
from conformance.runner.rows import blamed_case
from conformance.suite.case import Case
from conformance.triage.bench import Bench
from conformance.triage.diagnosis import Diagnosis
from conformance.triage.fault import Failure, Fault
from conformance.triage.grouping import group
from conformance.triage.rule import Rule
from conformance.triage.symptoms import symptoms


def find_faults(
    bench: Bench,
    failing: Iterable[Result],
    calls_before: Callable[[Case], Sequence[Case]],
    audit: bool,
    seconds: float,
) -> tuple[list[Fault], list[Rule]]:
    """Also gives the stale rules. Without `audit`, a shipped rule is tried only if it was used."""
    new: list[Failure] = []
    covered: dict[Rule, list[Result]] = defaultdict(list)
    for reported, row in failing:
        case = blamed_case(reported, row)
        rules, unexplained = bench.known.explain(case, row)
        if unexplained:
            new.append(Failure(case, row, unexplained[0]))
        for rule in rules:
            covered[rule].append(Result(case, row))

    deadline = time.monotonic() + seconds
    diagnosis = Diagnosis(bench, deadline, seconds / 2, _has_channels_last(new), calls_before)
    faults, stale = group(diagnosis, new), []
    intolerant = replace(bench, tolerated=())  # a fault that is tolerated is not gone
    for rule in bench.known.rules:
        if rule in covered or audit or not rule.shipped:
            example = Result(rule.example, intolerant.row(rule.example, fresh=True))
            if example.row.status.works:
                stale.append(rule)
            if rule in covered:
                faults.append(_known_fault(rule, example, covered[rule]))
    return faults, stale


def _has_channels_last(failures: list[Failure]) -> bool:
    def count(layout: str) -> int:
        return sum(layout in failure.case.features for failure in failures)

    return count("channels_last") >= count("channels_first")


def _known_fault(rule: Rule, example: Result, covered: list[Result]) -> Fault:
    """It is shown by the rule's example, unless that no longer fails as the rule says."""
    shown = example
    if not any(rule.expects(symptom) for symptom in symptoms(example.row)):
        shown = min(covered, key=lambda result: result.case.layer.input_size)
    # A row without `known_issue` has a new symptom too, and belongs to a new fault as well.
    unexcused = [case.name for case, row in covered if row.known_issue and not row.excused]
    names = list(dict.fromkeys([*unexcused, *(case.name for case, _ in covered)]))
    return Fault(shown.case, shown.row, names, rule=rule, excused=not unexcused)
