"""Every row of a run, in columns that compress well and that the page's script filters."""

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from msgspec import Struct

from conformance.records.row import Row
from conformance.report.overview import Overview
from conformance.report.page.cards import Card
from conformance.report.page.changes import ChangeGroup
from conformance.report.page.geometry import as_list, geometry_of
from conformance.report.page.support import SupportJudge, kind_of, type_of
from conformance.spec.features import MEASURES
from conformance.spec.layer import Layer
from conformance.spec.verdict import Status


class Column(Struct):
    values: list[str]  # the distinct ones, sorted
    places: list[int]  # each entry's place among them

    @classmethod
    def of(cls, entries: Iterable[object]) -> "Column":
        texts = list(map(str, entries))
        places = {text: place for place, text in enumerate(sorted(set(texts)))}
        return cls(list(places), [places[text] for text in texts])


class Measures(Struct):
    """Cases often share all their measures, so the columns have each combination once."""

    columns: dict[str, Column]
    entries: list[int]  # each case's entry in them


class _Case(NamedTuple):
    op: str
    features: str
    layer: str  # its row of the support matrix
    type: str  # and its column
    measures: tuple[int, ...]


class _Result(NamedTuple):
    urgency: int  # which sorts first
    backend: str
    case: str
    status: Status
    standing: str  # `excused` or `unexcused`, for a failure
    support: str
    issue: str
    what: str


@lru_cache(maxsize=4096)
def _measures(geometry: Layer) -> tuple[int, ...]:
    return tuple(measure(geometry) for measure in MEASURES.values())


def _described(row: Row) -> _Case:
    geometry = geometry_of(row)
    dtypes, reducers = (", ".join(as_list(words)) for words in (row.dtype, row.reducer))
    return _Case(
        op=f"{dtypes} {reducers} {row.shape}, window {row.window_dimensions}",
        features=row.features,
        layer=kind_of(row),
        type=type_of(row, geometry),
        measures=_measures(geometry),
    )


def _urgency(row: Row) -> int:
    """The least is the most pressing."""
    if row.failed:
        return 1 if row.excused else 0
    return 2 if row.status == Status.DIVERGENT else 3


def _result(row: Row, judge: SupportJudge) -> _Result:
    standing = "excused" if row.excused else "unexcused"
    return _Result(
        urgency=_urgency(row),
        backend=row.target,
        case=row.case,
        status=row.status,
        standing=standing if row.failed else "",
        support=judge.support(row),
        issue=row.known_issue or "",
        what=row.detail[:400] if row.status == Status.UNSUPPORTED else row.what_happened,
    )


class ResultTable:
    """In `finding` and `model_layer`, an entry lists all that it belongs to, between spaces."""

    def __init__(self, overview: Overview, cards: list[Card], changes: list[ChangeGroup]) -> None:
        self._cards, self._changes = cards, changes
        self._model_layers = overview.info.check.layers if overview.info.check else []
        judge = SupportJudge(overview.notable, overview.folder.cases)
        cases: dict[str, _Case] = {}
        results = []
        self.quantizing_targets: set[str] = set()
        for row in overview.folder.rows():
            if row.case not in cases:
                cases[row.case] = _described(row)
            if row.as_int8:
                self.quantizing_targets.add(row.target)
            results.append(_result(row, judge))
        self._results = sorted(results)
        self._cases = dict(sorted(cases.items()))  # in the order of the `case` column's values

    @property
    def labels(self) -> dict[str, dict[str, str]]:
        """What to call a filter whose value is no name."""
        layers = enumerate(self._model_layers)
        return {
            "finding": {card.id: card.finding.title for card in self._cards},
            "cause": {group.id: group.cause for group in self._changes},
            "model_layer": {str(number): layer.names[0] for number, layer in layers},
        }

    def case_columns(self) -> dict[str, Column]:
        model_layers = defaultdict(list)
        for number, layer in enumerate(self._model_layers):
            for name in layer.cases:
                model_layers[name].append(str(number))
        columns = {
            name: Column.of(getattr(case, name) for case in self._cases.values())
            for name in ("op", "features", "layer", "type")
        }
        columns["model_layer"] = Column.of(" ".join(model_layers[name]) for name in self._cases)
        return columns

    def measures(self) -> Measures:
        distinct = sorted({case.measures for case in self._cases.values()})
        places = {values: place for place, values in enumerate(distinct)}
        columns = {
            name: Column.of(each[at] for each in distinct) for at, name in enumerate(MEASURES)
        }
        return Measures(columns, [places[case.measures] for case in self._cases.values()])

    def result_columns(self, message_width: int) -> dict[str, Column]:
        results = self._results
        columns = {
            name: Column.of(getattr(result, name) for result in results)
            for name in ("case", "backend", "status", "standing", "support", "issue")
        }
        columns["what"] = Column.of(
            result.what if result.status == Status.UNSUPPORTED else result.what[:message_width]
            for result in results
        )
        return columns | self._finding_column() | self._change_columns()

    def _keys(self) -> list[tuple[str, str]]:
        return [(result.backend, result.case) for result in self._results]

    def _finding_column(self) -> dict[str, Column]:
        ids = defaultdict(list)
        for card in self._cards:
            for key in card.results:
                ids[key].append(card.id)
        return {"finding": Column.of(" ".join(ids.get(key, ())) for key in self._keys())}

    def _change_columns(self) -> dict[str, Column]:
        changed = {
            (change.backend, change.case): (change.change, group.id, change.before)
            for group in self._changes
            if group.has_rows
            for change in group.changes
        }
        entries = [changed.get(key, ("", "", "")) for key in self._keys()]
        return {
            name: Column.of(entry[at] for entry in entries)
            for at, name in enumerate(("change", "cause", "before"))
        }
