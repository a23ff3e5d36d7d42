"""What the page shows of each fault."""

import re
from collections import Counter
from dataclasses import dataclass

from conformance.records.finding import Finding
from conformance.records.row import Row
from conformance.report.finding_files import text_of
from conformance.report.overview import Overview


@dataclass(frozen=True)
class Card:
    findings: list[Finding]  # of one fault, on each backend that has it
    results: list[tuple[str, str]]  # the target and the case of each row that shows it
    minimal: str
    reproducer: str

    @property
    def finding(self) -> Finding:
        return self.findings[0]

    @property
    def id(self) -> str:
        return self.finding.id

    @property
    def counts(self) -> Counter[str]:
        """Its rows, by target."""
        return Counter(target for target, _ in self.results)

    @property
    def fixes(self) -> list[str]:
        """Backends number their releases differently, so each has its own."""
        fixed = (finding for finding in self.findings if finding.fixed_in)
        return list(dict.fromkeys(f"{finding.backend} {finding.fixed_in}" for finding in fixed))

    @property
    def by_release(self) -> dict[str, list[Row]]:
        """For each backend that has the fault: the minimal case's result on each release."""
        results = {}
        for finding in self.findings:
            rows = {row.version: row for row in finding.results if row.backend == finding.backend}
            results[finding.backend] = sorted(rows.values(), key=_release_order)
        return results


def _release_order(row: Row) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", row.version)]


def cards(overview: Overview) -> list[Card]:
    stored = {(row.target, row.case) for row in overview.notable}

    def card(findings: list[Finding]) -> Card:
        claimed = ((finding.target, name) for finding in findings for name in finding.cases)
        return Card(
            findings,
            results=[key for key in dict.fromkeys(claimed) if key in stored],
            minimal=text_of(overview.folder.path, findings[0].minimal),
            reproducer=text_of(overview.folder.path, findings[0].repro),
        )

    return list(map(card, overview.faults()))
