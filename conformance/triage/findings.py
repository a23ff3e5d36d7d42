"""Handing a fault over as a finding, with the files that a maintainer needs."""

import re
from dataclasses import replace
from pathlib import Path

from conformance.backends.standalone import standalone_program
from conformance.generators.program import Program
from conformance.records.finding import Finding, Shows
from conformance.records.row import Death, Row
from conformance.runner.attempt import Attempt, Ending
from conformance.runner.wire import Reply
from conformance.spec.differences import Kind
from conformance.spec.verdict import Status
from conformance.suite.writer import case_fields, file_stem, to_yaml
from conformance.triage.bench import Bench
from conformance.triage.grouping import Fault
from conformance.triage.moves import SMALL
from conformance.triage.proposal import proposed_rule
from conformance.triage.reproducer import reproducer
from conformance.triage.symptoms import gist_of

_TITLES: dict[Kind | Status, str] = {
    Kind.VALUE: "Wrong values",
    Kind.NAN: "Wrong NaN handling",
    Kind.ZERO_SIGN: "Wrong sign of zero",
    Kind.INFINITY: "A finite limit for an infinity",
    Kind.INIT: "Init left out",
    Kind.SHAPE: "Wrong result shape",
    Kind.DTYPE: "Wrong result type",
    Status.ERROR: "Error",
    Status.CRASH: "Crash",
    Status.TIMEOUT: "Hang",
    Status.ACCEPTED_INVALID: "Invalid op accepted",
}
_SCRIPT_TRIES = {Shows.ALONE: 1, Shows.SOMETIMES: 8, Shows.IN_COMPANY: 0}


def hand_over(root: Path, bench: Bench, fault: Fault, timeout: float) -> Finding:
    """Write the fault's files below `root`, and return its entry for findings.json."""
    backend, row, rule = bench.lane.backend, fault.row, fault.rule
    name = _folder_name(fault)
    folder = root / "findings" / name
    folder.mkdir(parents=True, exist_ok=True)

    def save(file: str, content: str | bytes) -> str:
        (folder / file).write_bytes(content.encode() if isinstance(content, str) else content)
        return f"findings/{name}/{file}"

    case = replace(fault.case, name=name, tags=())
    # Other sizes of a dynamic axis get other data from a pattern than from its values.
    if case.layer.input_size <= SMALL and not case.invalid and not row.at_shape:
        case = replace(case, data=tuple(case.inputs()), direction=tuple(case.directions()), seed=0)
    fields = case_fields(case, folder)
    program = backend.program(case.op)
    assert isinstance(program, Program)  # the case has just failed on this backend
    script = reproducer(backend, case, program, row, timeout)
    script_works = any(
        _fails_alike(bench.lane.executor.run_script(backend.set_up_for(case.op), script), row)
        for _ in range(_SCRIPT_TRIES[fault.shows])
    )
    # Before a resume, the user may have filled the proposed rule in.
    if not rule and not (folder / "known_issue.yaml").exists():
        save("known_issue.yaml", proposed_rule(name, backend.family, fault, fields))
    if rule:
        trigger = "; or ".join(when.condition.text for when in rule.when[backend.family])
    else:
        trigger = str(fault.trigger or "")
    return Finding(
        id=name,
        backend=row.backend,
        target=row.target,
        version=row.version,
        status=row.status,
        kind=row.kind,
        title=_title(fault),
        happened=row.what_happened,
        known_issue=rule.id if rule else None,
        excused=fault.excused,
        reason=rule.reason if rule else None,
        upstream=rule.upstream if rule else None,
        trigger=trigger,
        shows=fault.shows,
        cases=fault.cases,
        minimal=save("minimal.yaml", to_yaml({"cases": [fields]})),
        repro=save("repro.py", script) if script_works else None,
        program=save(f"program{program.suffix}", standalone_program(program.source)),
        report=f"findings/{name}/report.md",
        rule=None if rule else f"findings/{name}/known_issue.yaml",
        results=[row],
    )


def _folder_name(fault: Fault) -> str:
    row = fault.row
    what = fault.rule.id if fault.rule else f"{row.kind or row.status}-{fault.case.id[:8]}"
    return file_stem(what if what.startswith(f"{row.target}-") else f"{row.target}-{what}")


def _title(fault: Fault) -> str:
    if fault.rule:
        first_sentence = re.split(r"(?<=\.)\s", fault.rule.reason)[0]
        return first_sentence.rstrip(".")
    title = _TITLES[fault.row.kind or fault.row.status]
    if fault.shows != Shows.ALONE:
        return f"{title}, only {fault.shows}"
    if not fault.trigger:
        return f"{title}; not fully shrunk"
    needs = str(fault.trigger)
    return f"{title}; needs {needs}" if needs else f"{title}, even on the plainest op"


def _fails_alike(script: Attempt, row: Row) -> bool:
    """Whether a reproducer failed in the way that its case did."""
    if row.status in (Status.CRASH, Status.TIMEOUT) and row.death != Death.QUIET_EXIT:
        # On its own, a script has no memory limit to run into.
        return script.ending == Ending.DIED and script.death != Death.MEMORY_LIMIT
    if row.status == Status.ERROR:
        return gist_of(script.detail) == gist_of(row.detail)
    return script.raised == Reply.FAILED_ASSERTION
