"""report.html: one file that needs no network."""

import base64
import gzip
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, zip_longest

from msgspec import Struct

from conformance.errors import InputError
from conformance.records.finding import Finding
from conformance.records.json_files import encode
from conformance.records.row import Row
from conformance.report.inspector import Inspection, inspection
from conformance.report.overview import Overview
from conformance.report.render import TEMPLATES, render
from conformance.spec.features import GROUPS
from conformance.suite.loader import load

_INSPECTED_CASES = 200
_INSPECTED_ELEMENTS = 3_000_000  # input elements in all, since each case is computed again
_DATA_BYTES = 7_000_000


class Column(Struct):
    """A column of the mismatch table, in a form that compresses well."""

    values: list[str]  # the distinct ones, sorted
    rows: list[int]  # each row's place among them


def finding_file(overview: Overview, path: str | None) -> str:
    file = overview.folder.path / (path or "")
    return file.read_text(encoding="utf-8", errors="replace") if file.is_file() else ""


def _inspect_findings(overview: Overview) -> Iterator[tuple[str, Inspection | None]]:
    for finding, *_ in overview.faults():
        try:
            *_, case = load([overview.folder.path / finding.minimal])
        except InputError:  # the folder was copied without it
            continue
        yield f"finding:{finding.id}", inspection(case, finding.results)


def _inspect_cases(overview: Overview) -> Iterator[tuple[str, Inspection | None]]:
    """Cases are taken in turn from each kind of failure."""
    by_kind = defaultdict(list)
    for row in overview.notable:
        if row.index is not None:
            by_kind[row.target, row.known_issue, row.kind].append(row.case)
    in_turn = (name for name in chain.from_iterable(zip_longest(*by_kind.values())) if name)
    names = set(list(dict.fromkeys(in_turn))[:_INSPECTED_CASES])
    if not names:
        return
    rows = defaultdict(list)
    for row in overview.folder.rows(names):
        rows[row.case].append(row)
    cases = overview.folder.cases.read(names).values()
    budget = _INSPECTED_ELEMENTS
    for case in sorted(cases, key=lambda case: case.layer.input_size):
        if budget > 0:
            budget -= case.layer.input_size
            yield f"case:{case.name}", inspection(case, rows[case.name])


def _table(rows: list[Row], width: int) -> dict[str, Column]:
    def words(value: str | list[str] | list[int]) -> str:
        return ", ".join(map(str, value)) if isinstance(value, list) else value

    columns = {
        "case": [row.case for row in rows],
        "backend": [row.target for row in rows],
        "status": [str(row.status) for row in rows],
        "issue": [row.known_issue or "" for row in rows],
        "op": [f"{words(row.dtype)} {words(row.reducer)} [{words(row.shape)}]" for row in rows],
        "what": [row.what_happened[:width] for row in rows],
        "features": [row.features for row in rows],
        "index": ["" if row.index is None else str(row.index) for row in rows],
    }
    table = {}
    for name, column in columns.items():
        places = {value: place for place, value in enumerate(sorted(set(column)))}
        table[name] = Column(list(places), [places[value] for value in column])
    return table


def _data(overview: Overview) -> str:
    """What the page's script reads. Messages are cut short until it is small enough."""
    found = chain(_inspect_findings(overview), _inspect_cases(overview))
    inspections = {key: value for key, value in found if value}
    for width in (300, 80, 0):
        content = {"table": _table(overview.notable, width), "inspections": inspections}
        packed = base64.b64encode(gzip.compress(encode(content).encode(), 5, mtime=0))
        if len(packed) <= _DATA_BYTES:
            break
    return packed.decode()


def _by_release(fault: list[Finding]) -> dict[str, list[Row]]:
    """For each backend that has the fault: the minimal case's result on each of its releases."""
    results = {}
    for finding in fault:
        rows = {row.version: row for row in finding.results if row.backend == finding.backend}
        results[finding.backend] = [rows[version] for version in sorted(rows, key=_release_order)]
    return results


def _release_order(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)]


def to_html(overview: Overview) -> str:
    coverage = overview.coverage
    return render(
        "report.html",
        run=overview,
        groups=GROUPS,
        grid={target: seen.marks_by_feature() for target, seen in coverage.items()},
        pairs={target: seen.pairs(executed_only=True) for target, seen in coverage.items()},
        all_pairs={pair for seen in coverage.values() for pair in seen.pairs(executed_only=False)},
        trend=[*overview.info.history, overview.totals],
        by_release=_by_release,
        file=lambda path: finding_file(overview, path),
        data=_data(overview),
        style=(TEMPLATES / "report.css").read_text(encoding="utf-8"),
        script=(TEMPLATES / "report.js").read_text(encoding="utf-8"),
    )
