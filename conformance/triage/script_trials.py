"""Running scripts, to find the plainest that shows a fault."""

from collections.abc import Iterable, Sequence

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
_OTHER_NUMBER_OF_RESULTS = "values to unpack"
_NO_NUMBERS = "must be an array of numbers"  # which the assertion on the type catches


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

    def first_failing(scripts: Iterable[Script]) -> tuple[Script | None, str]:
        for script in scripts:
            for _ in range(_TRIES[fault.shows]):
                attempt = executor.run_script(backend, SCRIPT, script.files)
                if _fails_alike(attempt, row, backend):
                    return script, attempt.detail
        return None, ""

    scripts = task.scripts()
    plainest, message = first_failing(scripts)
    is_steady = row.status == Status.MISMATCH and fault.shows == Shows.ALONE
    if is_steady and plainest and not backend.built_in and not plainest.fills_new_arrays:
        # Memory that was never written is wrong here, but may happen to be right elsewhere.
        for script in filter(lambda script: script.fills_new_arrays, scripts):
            filling, other_message = first_failing([script])
            if filling and other_message != message:
                return filling
    return plainest


def _fails_alike(script: Attempt, row: Row, backend: Backend) -> bool:
    """Whether a script failed in the way that its case did."""
    tool_failure = backend.route.scripting.tool_failures.get(row.status)
    is_bad_result = row.detail.startswith("BadResultError: ")
    if tool_failure and tool_failure in script.detail and not is_bad_result:
        return True
    if row.status in (Status.CRASH, Status.TIMEOUT) and row.death != Death.QUIET_EXIT:
        return script.ending == Ending.DIED and script.death != Death.MEMORY_LIMIT
    if _OTHER_NUMBER_OF_RESULTS in script.detail and (is_bad_result or row.kind == Kind.SHAPE):
        return True
    if row.status == Status.ERROR and not is_bad_result:
        return gist_of(script.detail) == gist_of(row.detail)
    if is_bad_result and _NO_NUMBERS not in row.detail:  # the assertion has the runtime's words
        return bool(script.raised) and script.detail.partition(": ")[2] in row.detail
    return script.raised == Reply.FAILED_ASSERTION
