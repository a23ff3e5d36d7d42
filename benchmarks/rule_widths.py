"""How wide each shipped rule is, by the rows of earlier runs.

A rule's width on a backend is the share that pass, of the cases that the backend ran and that the
rule's `when` holds for. Over a half is too wide. Today's rules are held against the stored rows, so
a rule can be narrowed without running anything again; failures that no rule covers are listed too.

Usage: python benchmarks/rule_widths.py RUN_FOLDER...
"""

import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from conformance.backends.choose import resolve
from conformance.records.folder import RunFolder
from conformance.records.row import Row
from conformance.runner.rows import blamed_case
from conformance.spec.verdict import Status
from conformance.suite.case import Case
from conformance.triage.known import KnownIssues
from conformance.triage.rule_files import shipped_rules


@dataclass
class Width:
    held: int = 0
    passed: int = 0

    @property
    def is_too_wide(self) -> bool:
        return 2 * self.passed > self.held


def results_in(paths: list[str]) -> Iterator[tuple[Case, Row]]:
    """Each case that ran, once for each backend."""
    seen = set()
    for folder in map(RunFolder, paths):
        cases = folder.cases.read()
        for row in folder.rows():
            if row.status != Status.UNSUPPORTED and (row.target, row.id) not in seen:
                seen.add((row.target, row.id))
                yield cases[row.case], row


@cache
def known_issues(name: str, version: str) -> tuple[str, KnownIssues]:
    """The backend's name in rules, and the rules for it."""
    backend = resolve(name)
    return backend.family, KnownIssues(shipped_rules(), backend, version)


def main(paths: list[str]) -> int:
    widths: dict[tuple[str, str], Width] = defaultdict(Width)
    uncovered = 0
    for case, row in results_in(paths):
        family, known = known_issues(row.backend, row.version)
        for rule in known.rules:
            if rule.holds(family, case):
                widths[rule.id, row.target].held += 1
                widths[rule.id, row.target].passed += row.status.works
        if row.failed and known.explain(blamed_case(case, row), row).unexplained:
            uncovered += 1
            print(f"no rule covers {row.case} on {row.target}: {row.what_happened}")

    for (rule_id, target), width in sorted(widths.items()):
        share = f"{width.passed:5} of {width.held:5} pass, {width.passed / width.held:4.0%}"
        print(f"{rule_id:46}{target:24}{share}{'  too wide' if width.is_too_wide else ''}")
    rules = {rule_id for rule_id, _ in widths}
    too_wide = {rule_id for (rule_id, _), width in widths.items() if width.is_too_wide}
    print(f"{len(too_wide)} of {len(rules)} rules are too wide on some backend.")
    print(f"{uncovered} failures are not covered.")
    return int(bool(too_wide or uncovered))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]) if sys.argv[1:] else __doc__)
