"""The records of format version 1, turned into today's.

In that version every known issue excused, and a case that was taken out was `missing` or, if it
had worked, `regressed`.
"""

from dataclasses import replace as replace_settings
from typing import Literal

from msgspec import Struct
from msgspec.structs import asdict, replace

from conformance.records.change import ABSENT, Change, Transition
from conformance.records.finding import Finding
from conformance.records.info import FORMAT_VERSION, RunInfo
from conformance.records.row import Death, Row


class OldChange(Struct):
    change: Literal["regressed", "fixed", "changed", "added", "missing", "removed"]
    case: str
    backend: str
    before: str
    after: str
    known_issue: str | None


def upgrade_row(row: Row) -> Row:
    death = Death.QUIET_EXIT if row.detail == "exited with status 0" else row.death
    return replace(row, excused=row.known_issue is not None, death=death)


def upgrade_finding(finding: Finding) -> Finding:
    results = [upgrade_row(row) for row in finding.results]
    return replace(finding, excused=finding.known_issue is not None, results=results)


def upgrade_change(old: OldChange) -> Change:
    taken_out = old.change == "missing" or old.after == ABSENT
    transition = Transition.REMOVED if taken_out else Transition(old.change)
    return Change(**asdict(old) | {"change": transition})


def upgrade_info(info: RunInfo) -> RunInfo:
    backends = [replace(entry, built_in=not entry.digest) for entry in info.backends]
    settings = replace_settings(info.settings, accept_known=True)
    return replace(info, format_version=FORMAT_VERSION, backends=backends, settings=settings)
