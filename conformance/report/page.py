"""report.html: one file that needs no network."""

import base64
import gzip
import json
import math
import re
from collections import defaultdict
from itertools import chain, zip_longest
from typing import Any

from conformance.errors import InputError
from conformance.report.inspector import inspection
from conformance.report.overview import Overview
from conformance.report.render import TEMPLATES, render
from conformance.runner.rows import Row, what_happened
from conformance.spec.features import GROUPS
from conformance.suite.loader import load

_INSPECTED_CASES = 200
_INSPECTED_ELEMENTS = 3_000_000  # input elements in all, since each case is computed again
_DATA_BYTES = 7_000_000


def finding_file(overview: Overview, path: str | None) -> str:
    file = overview.folder.path / (path or "")
    return file.read_text(encoding="utf-8") if path and file.is_file() else ""


def _inspections(overview: Overview) -> dict[str, Any]:
    """Each finding's minimal case, then cases taken in turn from each kind of failure."""
    found = {}
    for finding, *_ in overview.faults():
        try:
            (case,) = load([overview.folder.path / finding["minimal"]])
        except InputError:  # the folder was copied without it
            continue
        found[f"finding:{finding['id']}"] = inspection(case, finding["results"])
    kinds = defaultdict(list)
    for row in overview.notable:
        if "index" in row:
            kinds[row["target"], row["known_issue"], row.get("kind")].append(row["case"])
    in_turn = filter(None, chain.from_iterable(zip_longest(*kinds.values())))
    names = set(list(dict.fromkeys(in_turn))[:_INSPECTED_CASES])
    rows = defaultdict(list)
    for row in overview.folder.rows(names) if names else ():
        rows[row["case"]].append(row)
    budget = _INSPECTED_ELEMENTS
    for name, case in sorted(
        overview.folder.cases(names).items(), key=lambda pair: math.prod(pair[1].op.shape)
    ):
        if budget > 0:
            budget -= math.prod(case.op.shape)
            found[f"case:{name}"] = inspection(case, rows[name])
    return {key: value for key, value in found.items() if value}


def _table(rows: list[Row], width: int) -> dict[str, Any]:
    """Columns of indices into lists of distinct values, which compress well."""

    def words(value: Any) -> str:
        return ", ".join(map(str, value)) if isinstance(value, list) else str(value)

    columns = {
        "case": [row["case"] for row in rows],
        "backend": [row["target"] for row in rows],
        "status": [row["status"] for row in rows],
        "issue": [row["known_issue"] or "" for row in rows],
        "op": [f"{words(r['dtype'])} {words(r['reducer'])} [{words(r['shape'])}]" for r in rows],
        "what": [what_happened(row)[:width] for row in rows],
        "features": [row["features"] for row in rows],
    }
    table = {}
    for name, column in columns.items():
        places = {value: place for place, value in enumerate(sorted(set(column)))}
        table[name] = {"values": list(places), "rows": [places[value] for value in column]}
    return table


def _data(overview: Overview) -> str:
    inspections = _inspections(overview)
    for width in (300, 80, 0):
        content = {"table": _table(overview.notable, width), "inspections": inspections}
        packed = base64.b64encode(gzip.compress(json.dumps(content).encode(), 5, mtime=0))
        if len(packed) <= _DATA_BYTES:
            break
    return packed.decode()


def _strips(group: list[dict[str, Any]]) -> dict[str, list[Row]]:
    """For each backend that has the fault: the minimal case's result on each of its releases."""
    strips = {}
    for finding in group:
        own = {
            row["version"]: row
            for row in finding["results"]
            if row["backend"] == finding["backend"]
        }
        strips[finding["backend"]] = [own[version] for version in sorted(own, key=release_order)]
    return strips


def release_order(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)]


def to_html(overview: Overview) -> str:
    tallies = overview.tallies
    planned = set().union(*(tally.pairs(executed_only=False) for tally in tallies.values()))
    return render(
        "report.html",
        run=overview,
        groups=GROUPS,
        grid={target: tally.by_feature() for target, tally in tallies.items()},
        pairs={target: tally.pairs(executed_only=True) for target, tally in tallies.items()},
        all_pairs=planned,
        trend=[*overview.info["history"], {"started": overview.info["started"], **overview.totals}],
        strips=_strips,
        file=lambda path: finding_file(overview, path),
        data=_data(overview),
        style=(TEMPLATES / "report.css").read_text(encoding="utf-8"),
        script=(TEMPLATES / "report.js").read_text(encoding="utf-8"),
    )
