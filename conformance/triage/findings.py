"""Handing a fault over as a finding, with the files that a maintainer needs."""

import zlib
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from conformance.backends.standalone import standalone_program
from conformance.generators.program import Program
from conformance.records.finding import Finding
from conformance.suite.case import Case
from conformance.suite.writer import case_fields, file_stem, to_yaml
from conformance.triage.bench import Bench
from conformance.triage.data_moves import SMALL
from conformance.triage.fault import Fault
from conformance.triage.plain_data import with_plain_data
from conformance.triage.proposal import proposed_rule
from conformance.triage.reproducer import SCRIPT
from conformance.triage.sample import Sample
from conformance.triage.script_trials import working_script
from conformance.triage.titles import title, trigger_in_words


def hand_over(
    root: Path, bench: Bench, fault: Fault, timeout: float, sample: Callable[[], Sample]
) -> Finding:
    """Write the fault's files below `root`, and return its entry for findings.json.

    The fault is left with the case that those files show.
    """
    name, heading = _folder_name(fault), title(fault, bench.lane)
    fault.case, fault.row = with_plain_data(bench, fault)
    backend, row, rule = bench.lane.backend, fault.row, fault.rule
    folder = root / "findings" / name
    folder.mkdir(parents=True, exist_ok=True)

    def save(file: str, content: str | bytes) -> str:
        (folder / file).write_bytes(content.encode() if isinstance(content, str) else content)
        return f"findings/{name}/{file}"

    # Other sizes of a dynamic axis get other data from a pattern than from its values.
    case = replace(fault.case if row.at_shape else _written_out(fault.case), name=name, tags=())
    earlier = [
        replace(_written_out(call), name=f"call_{number}", tags=())
        for number, call in enumerate(fault.earlier, 1)
    ]
    entries = [case_fields(call, folder, most_inline=SMALL) for call in (*earlier, case)]
    program = backend.program(case.op)
    assert isinstance(program, Program)  # the case has just failed on this backend
    script = working_script(bench, fault, case, earlier, timeout)
    saved = {file: save(file, content) for file, content in script.files.items()} if script else {}
    is_new = row.failed and not rule
    # Before a resume, the user may have filled the proposed rule in.
    if is_new and not (folder / "known_issue.yaml").exists():
        save("known_issue.yaml", proposed_rule(name, backend.family, fault, entries[-1], sample()))
    if rule:
        trigger = "; or ".join(when.condition.text for when in rule.when[backend.family])
    else:
        trigger = trigger_in_words(fault)
    return Finding(
        id=name,
        backend=row.backend,
        target=row.target,
        version=row.version,
        status=row.status,
        kind=row.kind,
        title=heading,
        happened=row.what_happened,
        known_issue=rule.id if rule else None,
        excused=fault.excused,
        reason=rule.reason if rule else None,
        upstream=rule.upstream if rule else None,
        fault_class=rule.fault_class if rule else None,
        owner=(rule.owner or None) if rule else None,
        workaround=(rule.workaround or None) if rule else None,
        fixed_in=rule.fixed_in(backend.family) if rule else None,
        trigger=trigger,
        shows=fault.shows,
        cases=fault.cases,
        minimal=save("minimal.yaml", to_yaml({"cases": entries})),
        repro=saved.get(SCRIPT),
        program=save(f"program{program.suffix}", standalone_program(program.source)),
        report=f"findings/{name}/report.md",
        rule=f"findings/{name}/known_issue.yaml" if is_new else None,
        results=[row],
    )


def _written_out(case: Case) -> Case:
    """A small case shows its values, and not a pattern's name."""
    if case.layer.input_size > SMALL or case.invalid:
        return case
    return replace(case, data=tuple(case.inputs()), direction=tuple(case.directions()), seed=0)


def _folder_name(fault: Fault) -> str:
    row = fault.row
    if fault.rule:
        what = fault.rule.id
    elif row.failed:
        what = f"{row.kind or row.status}-{fault.case.id[:8]}"
    else:
        what = f"{row.status}-{zlib.crc32(row.detail.encode()):08x}"
    return file_stem(what if what.startswith(f"{row.target}-") else f"{row.target}-{what}")
