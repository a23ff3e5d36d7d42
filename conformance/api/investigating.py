"""From a run's failing rows to its findings."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache

from conformance.api.engine import Engine
from conformance.errors import StartError
from conformance.records.checked import KnownFault
from conformance.records.finding import Finding
from conformance.records.folder import RunFolder
from conformance.records.info import StaleRule
from conformance.records.row import Row
from conformance.runner.lane import Lane, Result
from conformance.suite.case import Case
from conformance.triage.divergences import divergences
from conformance.triage.faults import find_faults
from conformance.triage.findings import hand_over
from conformance.triage.proposal import too_wide
from conformance.triage.sample import Sample


@dataclass
class Investigation:
    findings: list[Finding] = field(default_factory=list)
    stale: list[StaleRule] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def investigate(engine: Engine, folder: RunFolder, notable: list[Row]) -> Investigation:
    """Group and shrink each backend's failures, and write the files of each fault."""
    settings, found = engine.settings, Investigation()
    minimal_cases: dict[str, Case] = {}  # by finding
    read = folder.cases.read
    failing_cases = read({row.case for row in notable if row.failed})

    def investigate_lane(lane: Lane) -> None:
        target, bench = lane.backend.target, engine.bench(lane)
        rows = [row for row in notable if row.target == target]
        failing = [Result(failing_cases[row.case], row) for row in rows if row.failed]
        divergent = [row for row in rows if not row.failed]
        lane.history.close()

        @cache
        def sample() -> Sample:
            return Sample.of((row for row in folder.rows() if row.target == target), read)

        def calls_before(case: Case) -> list[Case]:
            names = lane.history.before(case.name)
            cases = read(set(names))
            return [cases[name] for name in names]

        try:
            faults, stale_rules = find_faults(
                bench, failing, calls_before, settings.audit, settings.shrink_time
            )
            faults += divergences(divergent, read, settings.strict)
            for fault in faults:
                finding = hand_over(folder.path, bench, fault, settings.timeout, sample)
                minimal_cases[finding.id] = fault.case
                found.findings.append(finding)
            for rule in bench.known.rules:
                if not rule.shipped and (why := too_wide(rule, lane.backend.family, sample())):
                    found.warnings.append(why)
        except StartError as error:
            lane.failure = str(error)
        else:
            found.stale += [StaleRule(rule.id, target, lane.version or "") for rule in stale_rules]

    engine.scheduler.for_each([lane for lane in engine.lanes if not lane.failure], investigate_lane)
    _add_other_backends(engine, folder, found.findings, minimal_cases)
    # A backend that will not start for a resume keeps the findings that it had.
    broken = {lane.backend.target for lane in engine.lanes if lane.failure}
    broken -= {finding.target for finding in found.findings}
    found.findings += [finding for finding in folder.findings() if finding.target in broken]
    targets = [lane.backend.target for lane in engine.lanes]
    found.findings.sort(key=lambda f: (f.standing, targets.index(f.target), -len(f.cases), f.id))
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
    engine: Engine, folder: RunFolder, findings: list[Finding], minimal_cases: dict[str, Case]
) -> None:
    """Add to each finding what the other backends make of its minimal case."""
    distinct = {_key(case): case for case in minimal_cases.values()}
    # A known issue's example has usually been run on every backend already.
    earlier = folder.rows_by_identity({case.id for case in distinct.values()})
    rows = {(row.target, row.id, row.features): row for row in earlier}
    rows |= {(f.target, *_key(minimal_cases[f.id])): f.results[0] for f in findings}

    def untried(lane: Lane) -> Iterator[list[Case]]:
        cases = (case for key, case in distinct.items() if (lane.backend.target, *key) not in rows)
        yield [replace(case, name=f"{case.id}-{case.op.form.padding_as}") for case in cases]

    def keep(row: Row) -> None:
        rows[row.target, row.id, row.features] = row

    engine.execute(untried, keep)
    for finding in findings:
        for lane in engine.lanes:
            row = rows.get((lane.backend.target, *_key(minimal_cases[finding.id])))
            if row and row.target != finding.target:
                finding.results.append(row)


def _key(case: Case) -> tuple[str, str]:
    """An identity leaves out how padding is stated, which the features have."""
    return case.id, " ".join(sorted(case.features))
