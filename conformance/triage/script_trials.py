"""Running scripts, to find the plainest that shows a fault."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from conformance.backends.backend import Backend
from conformance.generators.program import Program
from conformance.records.finding import Shows
from conformance.records.row import Death, Row
from conformance.runner.attempt import Attempt, Ending
from conformance.runner.wire import Reply
from conformance.spec.differences import Kind
from conformance.spec.verdict import Status
from conformance.suite.case import Case
from conformance.triage.bench import Bench
from conformance.triage.fault import Fault
from conformance.triage.reproducer import SCRIPT, Reproduction, Script
from conformance.triage.symptoms import gist_of

_TRIES = {Shows.ALONE: 1, Shows.SOMETIMES: 8, Shows.IN_COMPANY: 3}
_OTHER_NUMBER_OF_RESULTS = "values to unpack"  # in Python's own message


class _Failing(NamedTuple):
    script: Script
    message: str


def working_script(
    bench: Bench, fault: Fault, case: Case, earlier: Sequence[Case], timeout: float
) -> Script | None:
    backend, executor, row = bench.lane.backend, bench.lane.executor, fault.row
    if not row.failed or (fault.shows == Shows.IN_COMPANY and not earlier):
        return None
    if row.death == Death.MEMORY_LIMIT:  # on its own, a script has no limit to run into
        return None
    program = backend.program(case.op)
    assert isinstance(program, Program)  # the case has just failed on this backend
    task = Reproduction(
        backend,
        case,
        row,
        earlier,
        bench.tolerated,
        timeout,
        lambda: executor.printed(backend, program),
    )

    def failing(scripts: Iterable[Script]) -> Iterator[_Failing]:
        for script in scripts:
            for _ in range(_TRIES[fault.shows]):
                attempt = executor.run_script(backend, SCRIPT, script.files)
                if _fails_alike(attempt, row, backend):
                    yield _Failing(script, attempt.detail)
                    break

    untried = task.scripts()
    if not (plainest := next(failing(untried), None)):
        return None
    better: Iterable[_Failing] = ()
    if row.bad_result:
        # A script that watches for this very misuse has the runtime's words in its assertion.
        candidates = chain([plainest], failing(untried))
        better = (each for each in candidates if each.message.partition(": ")[2] in row.detail)
    elif _may_be_unwritten_memory(fault, backend) and not plainest.script.fills_new_arrays:
        filling = failing(script for script in untried if script.fills_new_arrays)
        better = (each for each in filling if each.message != plainest.message)
    return next(iter(better), plainest).script


def _may_be_unwritten_memory(fault: Fault, backend: Backend) -> bool:
    """That is wrong here, but may happen to be right where the user runs the script."""
    is_steady = fault.row.status == Status.MISMATCH and fault.shows == Shows.ALONE
    return is_steady and not backend.built_in


def _fails_alike(script: Attempt, row: Row, backend: Backend) -> bool:
    """Whether a script failed in the way that its case did."""
    fails_an_assertion = script.raised == Reply.FAILED_ASSERTION
    miscounts_results = _OTHER_NUMBER_OF_RESULTS in script.detail
    if row.bad_result or row.kind == Kind.SHAPE:
        return fails_an_assertion or miscounts_results
    tool_failure = backend.route.scripting.tool_failures.get(row.status)
    if tool_failure and tool_failure in script.detail:
        return True
    if row.status in (Status.CRASH, Status.TIMEOUT) and row.death != Death.QUIET_EXIT:
        return script.ending == Ending.DIED and script.death != Death.MEMORY_LIMIT
    if row.status == Status.ERROR:
        return gist_of(script.detail) == gist_of(row.detail)
    return fails_an_assertion
