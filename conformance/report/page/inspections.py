"""Which cases the inspector covers."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, zip_longest

from conformance.errors import InputError
from conformance.report.overview import Overview
from conformance.report.page.cards import Card
from conformance.report.page.inspector import Inspection, inspection
from conformance.suite.loader import load

_CASES = 200
_ELEMENTS = 3_000_000  # input elements in all, since each case is computed again
_VALUES = 200_000  # the input values that the page holds, in all


def inspections(overview: Overview, cards: list[Card]) -> dict[str, Inspection]:
    return dict(chain(_of_findings(overview, cards), _of_cases(overview)))


def _of_findings(overview: Overview, cards: list[Card]) -> Iterator[tuple[str, Inspection]]:
    for card in cards:
        try:
            *_, case = load([overview.folder.path / card.finding.minimal])
        except InputError:  # the folder was copied without it
            continue
        found = inspection(case, card.finding.results)
        if found and card.finding.target in found.views:
            yield f"finding:{card.id}", found


def _of_cases(overview: Overview) -> Iterator[tuple[str, Inspection]]:
    """Cases are taken in turn from each kind of failure."""
    by_kind = defaultdict(list)
    for row in overview.notable:
        if row.index is not None:
            by_kind[row.target, row.known_issue, row.kind].append(row.case)
    in_turn = (name for name in chain.from_iterable(zip_longest(*by_kind.values())) if name)
    names = set(list(dict.fromkeys(in_turn))[:_CASES])
    if not names:
        return
    rows = defaultdict(list)
    for row in overview.folder.rows(names):
        rows[row.case].append(row)
    cases = overview.folder.cases.read(names).values()
    elements = values = 0
    for case in sorted(cases, key=lambda case: case.layer.input_size):
        if elements > _ELEMENTS or values > _VALUES:
            return
        elements += case.layer.input_size
        if found := inspection(case, rows[case.name]):
            values += sum(len(operand.values) for operand in found.operands)
            yield f"case:{case.name}", found
