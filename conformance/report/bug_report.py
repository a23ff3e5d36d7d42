"""A finding's report.md, short enough to paste into an issue tracker."""

import re
from collections import defaultdict
from functools import partial
from pathlib import Path
from typing import NamedTuple

from conformance.records.finding import Finding
from conformance.report.contracts import contracts, how_it_is_broken
from conformance.report.excerpts import clipped, has_a_sanitizers_stack, output_excerpt
from conformance.report.finding_files import text_of
from conformance.report.render import render
from conformance.spec.bounds import choice
from conformance.spec.verdict import Status

MOST_BYTES = 6000
_MOST_BACKENDS_IN_A_TABLE = 6
_LINK = re.compile(r"https://[\w./#?=%-]+")
_WHY_IT_IS_LEGAL = {
    choice.INIT_COUNT: (
        "How often init is applied is left to the implementation, and programs rely only on it "
        "being at least once. That shows because this init is not the reducer's identity."
    ),
    choice.OVERFLOW: (
        "What integer overflow gives is left to the implementation. The reference wraps, and this "
        "backend does not."
    ),
    choice.FLUSH: (
        "Hardware and compilers may treat a subnormal number as zero. The reference keeps it."
    ),
    choice.ZERO_SIGN: (
        "The sign of a zero sum depends on the zero from which the sum starts, which is left to "
        "the implementation."
    ),
    choice.ORDER: (
        "The order of the operations is left to the implementation, and each one rounds or may "
        "overflow. Some order gives this value, although it is far from the exact result."
    ),
    choice.TIE: "Several pairs have the best key, and the reference keeps the first.",
    choice.OPEN_PICK: (
        "Where elements tie or one is NaN, a max or min has no one derivative. The reference "
        "follows the first best element; another one, or a share among them, is as legal."
    ),
}


class _Room(NamedTuple):
    """How many characters each part may have. A file that is too long is named, and not shown."""

    text: int
    output: int
    case: int
    script: int
    backends: int  # that are named for each status


# The first in which the report fits is taken.
_ROOMS = (
    _Room(text=1000, output=1500, case=1500, script=4000, backends=30),
    _Room(text=1000, output=700, case=1000, script=3000, backends=8),
    _Room(text=600, output=1200, case=1000, script=0, backends=8),
    _Room(text=250, output=600, case=600, script=0, backends=3),
    _Room(text=50, output=200, case=0, script=0, backends=0),
)
_ROOM_FOR_A_STACK = 3000


def bug_report(root: Path, finding: Finding, machine: object) -> str | None:
    """None if the finding's files are gone."""
    if not (minimal := text_of(root, finding.minimal)):
        return None
    row, script = finding.results[0], text_of(root, finding.repro)
    output = row.stderr or (row.detail if row.status == Status.ERROR else "")
    others, by_status = finding.results[1:], defaultdict(list)
    for other in others:
        by_status[other.status].append(other.target)
    for room in _ROOMS:
        keeps_a_stack = has_a_sanitizers_stack(output) and room != _ROOMS[-1]
        fit_in_a_table = len(others) <= min(_MOST_BACKENDS_IN_A_TABLE, room.backends)
        report = render(
            "bug_report.md",
            finding=finding,
            row=row,
            machine=machine,
            room=room,
            clip=partial(clipped, length=room.text),
            is_a_link=_LINK.fullmatch,
            contracts=contracts(finding),
            how_it_is_broken=how_it_is_broken(row),
            why_it_is_legal=_WHY_IT_IS_LEGAL.get(row.detail),
            minimal=minimal,
            output=output_excerpt(output, _ROOM_FOR_A_STACK if keeps_a_stack else room.output),
            in_a_table=others if fit_in_a_table else [],
            by_status=by_status,
            script=script,
            beside=_files_named_in(script, (root / finding.minimal).parent),
        )
        if len(report.encode()) <= MOST_BYTES:
            break
    return report


def _files_named_in(script: str, folder: Path) -> list[str]:
    modules = re.findall(r"^(?:import|from) (\w+)", script, re.MULTILINE)
    names = {*re.findall(r'HERE / "([\w.]+)"', script), *(f"{module}.py" for module in modules)}
    return sorted(name for name in names if (folder / name).is_file())
