"""From a run's failing rows to its findings."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from conformance.api.engine import Engine
from conformance.errors import StartError
from conformance.records.checked import KnownFault
from conformance.records.finding import Finding
from conformance.records.folder import RunFolder
from conformance.records.info import StaleRule
from conformance.records.row import Row
from conformance.runner.lane import Lane, Result
from conformance.suite.case import Case
from conformance.triage.faults import find_faults
from conformance.triage.findings import hand_over


@dataclass
class Investigation:
    findings: list[Finding] = field(default_factory=list)
    stale: list[StaleRule] = field(default_factory=list)


def investigate(engine: Engine, folder: RunFolder, failures: list[Result]) -> Investigation:
    """Group and shrink each backend's failures, and write the files of each fault."""
    settings, found = engine.settings, Investigation()
    minimal_cases: dict[str, Case] = {}  # by finding

    def investigate_lane(lane: Lane) -> None:
        target, bench = lane.backend.target, engine.bench(lane)
        failing = [result for result in failures if result.row.target == target]
        try:
            faults, stale_rules = find_faults(bench, failing, settings.audit, settings.shrink_time)
            for fault in faults:
                finding = hand_over(folder.path, bench, fault, settings.timeout)
                minimal_cases[finding.id] = fault.case
                found.findings.append(finding)
        except StartError as error:
            lane.failure = str(error)
        else:
            found.stale += [StaleRule(rule.id, target, lane.version or "") for rule in stale_rules]

    engine.scheduler.for_each([lane for lane in engine.lanes if not lane.failure], investigate_lane)
    _add_other_backends(engine, found.findings, minimal_cases)
    # A backend that will not start for a resume keeps the findings that it had.
    broken = {lane.backend.target for lane in engine.lanes if lane.failure}
    broken -= {finding.target for finding in found.findings}
    found.findings += [finding for finding in folder.findings() if finding.target in broken]
    targets = [lane.backend.target for lane in engine.lanes]
    found.findings.sort(key=lambda f: (bool(f.known_issue), targets.index(f.target), -len(f.cases)))
    return found


def known_faults(engine: Engine, folder: RunFolder) -> list[KnownFault]:
    """What the rules say of each fault that some row falls under."""
    seen = {(row.known_issue, row.target) for row in folder.rows()}
    return [
        KnownFault(
            rule=rule.id,
            target=lane.backend.target,
            reason=rule.reason,
            workaround=rule.workaround,
            fixed_in=rule.fixed_in(lane.backend.family),
        )
        for rule in engine.rules
        for lane in engine.lanes
        if (rule.id, lane.backend.target) in seen
    ]


def _add_other_backends(
    engine: Engine, findings: list[Finding], minimal_cases: dict[str, Case]
) -> None:
    """Add to each finding what the other backends make of its minimal case."""
    distinct = {case.id: replace(case, name=case.id) for case in minimal_cases.values()}
    rows = {(f.target, minimal_cases[f.id].id): f.results[0] for f in findings}

    def untried(lane: Lane) -> Iterator[list[Case]]:
        yield [case for case in distinct.values() if (lane.backend.target, case.id) not in rows]

    def keep(row: Row) -> None:
        rows[row.target, row.id] = row

    engine.execute(untried, keep)
    for finding in findings:
        for lane in engine.lanes:
            row = rows.get((lane.backend.target, minimal_cases[finding.id].id))
            if row and row.target != finding.target:
                finding.results.append(row)
