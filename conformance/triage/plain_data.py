"""Shrinking a finding's large arrays to a constant with a few exceptions.

This comes last, when the op and the trigger are settled. The candidates of a round share one
compile, so it is cheap enough for every finding of a known issue.
"""

from collections.abc import Callable
from dataclasses import replace

from conformance.records.finding import Shows
from conformance.runner.lane import Result
from conformance.spec.features import DATA_WORDS
from conformance.spec.verdict import Status
from conformance.suite.case import Case
from conformance.suite.values import as_filled
from conformance.triage import data_moves
from conformance.triage.bench import Bench
from conformance.triage.fault import Fault
from conformance.triage.symptoms import symptoms

_MOST_ROUNDS = 12


def with_plain_data(bench: Bench, fault: Fault) -> Result:
    """The fault's case and row. An array that cannot be made that plain stays as it was."""
    shown, row = Result(fault.case, fault.row), fault.row
    is_settled = fault.rule or (fault.triggers and fault.shows == Shows.ALONE)
    if not is_settled or row.status == Status.TIMEOUT or row.at_shape or fault.case.invalid:
        return shown
    manner = symptoms(row)[0].manner if row.failed else None

    def is_the_fault(candidate: Result) -> bool:
        case, row = candidate
        rules, unexplained = bench.known.explain(case, row)
        if row.at_shape or not row.failed or symptoms(row)[0].manner != manner:
            return False
        if fault.rule:
            return rules == [fault.rule] and not unexplained
        # The trigger and the proposed rule must still hold for it.
        return not rules and case.features & DATA_WORDS == fault.case.features & DATA_WORDS

    for number, array in enumerate(data_moves.arrays_of(fault.case)):
        if array.size > data_moves.SMALL:
            plainer = _plainest(bench, shown, number, is_the_fault)
            if as_filled(data_moves.arrays_of(plainer.case)[number]):
                shown = plainer
    return shown


def _plainest(
    bench: Bench, shown: Result, number: int, is_the_fault: Callable[[Result], bool]
) -> Result:
    def first_failing(candidates: list[Case]) -> Result | None:
        cases = [replace(case, name=str(n)) for n, case in enumerate(candidates)]
        results = map(Result, cases, bench.rows(cases) if cases else [])
        return next(filter(is_the_fault, results), None)

    if constant := first_failing(data_moves.all_ones(shown.case, number)):
        return constant
    for _ in range(_MOST_ROUNDS):
        candidates = data_moves.nearly_constant(shown.case, number, shown.row.index)
        if not (plainer := first_failing(candidates)):
            break
        shown = plainer
    return shown
