"""report.html: one file that needs no network."""

import base64
import gzip

from msgspec.structs import asdict

from conformance.records.json_files import encode
from conformance.report.overview import Overview
from conformance.report.page.bundle import bundled
from conformance.report.page.cards import cards
from conformance.report.page.changes import Comparison
from conformance.report.page.inspections import inspections
from conformance.report.page.inspector import TAPS_DRAWN
from conformance.report.page.results import ResultTable
from conformance.report.page.support import KINDS, TYPES
from conformance.report.page.trend import trend_lines
from conformance.report.render import TEMPLATES, render
from conformance.spec.conditions import FEATURE_NAMES
from conformance.spec.dtypes import DTYPES
from conformance.spec.features import GROUPS
from conformance.spec.verdict import Status

_DATA_BYTES = 7_000_000
_MESSAGE_WIDTHS = (500, 80, 0)


def _packed(content: object) -> str:
    return base64.b64encode(gzip.compress(encode(content).encode(), 5, mtime=0)).decode()


def to_html(overview: Overview) -> str:
    fault_cards = cards(overview)
    comparison = Comparison(overview, fault_cards)
    table = ResultTable(overview, fault_cards, comparison.groups)
    inspected = inspections(overview, fault_cards)
    content = {
        "cases": table.case_columns(),
        "measures": table.measures(),
        "labels": table.labels,
        "inspections": inspected,
        "tapsDrawn": TAPS_DRAWN,
        "spellings": dict(sorted(FEATURE_NAMES.items())),
        "featureGroups": GROUPS,
        "layerKinds": KINDS,
        "types": TYPES,
        "typesWithNan": [name for name in TYPES if DTYPES[name].inexact],
        "backends": [
            asdict(entry) | {"quantizes": entry.target in table.quantizing_targets}
            for entry in overview.totals.backends
        ],
    }
    for width in _MESSAGE_WIDTHS:  # messages are cut short until the page is small enough
        data = _packed(content | {"results": table.result_columns(width)})
        if len(data) <= _DATA_BYTES:
            break
    coverage = overview.coverage
    return render(
        "page/report.html",
        run=overview,
        cards=fault_cards,
        comparison=comparison,
        trend=trend_lines(overview),
        inspected=inspected,
        statuses=list(Status),
        pairs={target: seen.pairs(executed_only=True) for target, seen in coverage.items()},
        all_pairs={pair for seen in coverage.values() for pair in seen.pairs(executed_only=False)},
        messages_are_cut=width != _MESSAGE_WIDTHS[0],
        data=data,
        script=bundled(TEMPLATES / "page/script/main.js"),
    )
