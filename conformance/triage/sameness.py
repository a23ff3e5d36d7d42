"""When two findings, of different shards or releases, are the same fault."""

from collections.abc import Hashable, Iterable

from conformance.records.finding import Finding
from conformance.spec.verdict import Status
from conformance.triage.symptoms import gist_of


def _fault(finding: Finding) -> Hashable:
    """A known issue; or a backend's new fault, as its title and message describe it."""
    if finding.known_issue:
        return finding.known_issue
    message = gist_of(finding.happened) if finding.status == Status.ERROR else ""
    return finding.backend, finding.title, message


def group_by_fault(sources: Iterable[Iterable[Finding]]) -> list[list[Finding]]:
    """Each source is one target's findings in one shard. Those have already been told apart."""
    groups: dict[Hashable, list[Finding]] = {}
    for findings in sources:
        seen = set()
        for finding in findings:
            fault = finding.id if _fault(finding) in seen else _fault(finding)
            seen.add(fault)
            groups.setdefault(fault, []).append(finding)
    return list(groups.values())
