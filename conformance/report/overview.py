"""What the reports need of a run, gathered in one pass over its rows."""

from collections import Counter, defaultdict
from functools import cached_property

from msgspec.structs import replace

from conformance.records.change import Change, Transition
from conformance.records.finding import Finding
from conformance.records.folder import RunFolder
from conformance.records.info import BackendInfo, BackendTotals, Totals
from conformance.records.row import Row
from conformance.report.coverage import Coverage
from conformance.report.layers import LayerTable
from conformance.report.outcome import Outcome, Tally, decide
from conformance.spec.verdict import Status
from conformance.triage.sameness import group_by_fault


class Overview:
    def __init__(self, folder: RunFolder) -> None:
        self.folder, self.info = folder, folder.info()
        self.findings = folder.findings()
        self.changes = folder.changes()
        targets = [entry.target for entry in self.info.backends]
        self.tallies = defaultdict(Tally, {target: Tally() for target in targets})
        self.coverage = defaultdict(Coverage, {target: Coverage() for target in targets})
        self.notable: list[Row] = []  # neither pass nor unsupported; the most pressing first
        self.layers = LayerTable(self.info.check, targets) if self.info.check else None
        for row in folder.rows():
            if self.layers:
                self.layers.add(row)
            self.tallies[row.target].add(row)
            self.coverage[row.target].add(row)
            if row.status not in (Status.PASS, Status.UNSUPPORTED):
                self.notable.append(replace(row, outputs=()))
        self.notable.sort(key=lambda row: (not row.failed, row.excused, row.target, row.case))

    @cached_property
    def outcome(self) -> Outcome:
        info = self.info
        return decide(
            self.tallies,
            users_backends=[entry.target for entry in info.backends if not entry.built_in],
            gaps=info.gaps(self.totals.results),
            strict=info.settings.strict,
            regressions=len(self.regressions),
            unchecked=self.layers.unchecked() if self.layers else (),
            # A run that was killed never looked for its baseline.
            lacks_baseline=self.was_not_compared and not info.interruption,
            unstarted=[entry.target for entry in info.backends if entry.version is None],
        )

    @property
    def was_not_compared(self) -> bool:
        return bool(self.info.settings.baseline) and self.changes is None

    @property
    def statuses(self) -> list[Status]:
        """The statuses that occur, and `pass`."""
        seen = {status for tally in self.tallies.values() for status in tally.statuses}
        return [status for status in Status if status in seen or status == Status.PASS]

    def count(self, status: Status) -> int:
        return sum(tally.statuses[status] for tally in self.tallies.values())

    @cached_property
    def totals(self) -> Totals:
        tallies = self.tallies.values()
        return Totals(
            started=self.info.started,
            results=sum(tally.statuses.total() for tally in tallies),
            passed=sum(tally.statuses[Status.PASS] for tally in tallies),
            known=sum(tally.excused for tally in tallies),
            new=sum(tally.failing for tally in tallies),
            backends=[self._backend_totals(entry) for entry in self.info.backends],
        )

    def _backend_totals(self, entry: BackendInfo) -> BackendTotals:
        info, tally = self.info, self.tallies[entry.target]
        rows_found = sum(each.statuses.total() for each in self.tallies.values())
        return BackendTotals(
            target=entry.target,
            version=entry.version,
            finished=not (entry.failure or info.interruption or rows_found < info.rows),
            results=tally.statuses.total(),
            known=tally.excused,
            new=tally.failing,
        )

    @property
    def regressions(self) -> list[Change]:
        return [change for change in self.changes or () if change.change == Transition.REGRESSED]

    @property
    def change_counts(self) -> dict[Transition, int]:
        counts = Counter(change.change for change in self.changes or ())
        return {transition: counts[transition] for transition in Transition}

    def faults(self) -> list[list[Finding]]:
        """The findings of each fault. Those that fail the run come first, and divergences last."""
        by_target = defaultdict(list)
        for finding in self.findings:
            by_target[finding.target].append(finding)
        faults = group_by_fault(by_target.values())
        for findings in faults:
            findings.sort(key=lambda finding: finding.excused)
        return sorted(faults, key=lambda fault: (fault[0].excused, fault[0].standing))
