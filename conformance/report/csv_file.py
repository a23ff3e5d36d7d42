"""mismatches.csv. It is written without pandas, which is slow to import."""

import csv
import io
from collections.abc import Iterable

import msgspec

from conformance.records.row import Row
from conformance.spec.window import ATTRIBUTES

COLUMNS = (
    *("case", "backend", "version", "status", "kind", "known_issue"),
    *("index", "expected", "actual", "allowed", "detail", "route", "invalid"),
    *("dtype", "shape", "reducer", "init", *ATTRIBUTES),
    *("operand", "stage", "signal", "stderr", "target", "id", "features", "excused"),
    *("count_include_pad", "overhang", "quantization"),
    *("before", "derivative", "dynamic", "sharded", "at_shape"),
)
_FREE_TEXT = ("case", "backend", "version", "known_issue", "detail", "stderr", "target")
_STARTS_OF_A_FORMULA = ("=", "+", "-", "@")


def cells_of(row: Row) -> dict[str, object]:
    """By column. What a row leaves out is None."""
    stored = msgspec.to_builtins(row) | {"excused": row.excused}
    return {column: stored.get(column) for column in COLUMNS}


def _inert(text: str) -> str:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe leads."""
    text = text.replace("\0", "")
    return f"'{text}" if text.lstrip().startswith(_STARTS_OF_A_FORMULA) else text


def to_csv(rows: Iterable[Row]) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(COLUMNS)
    for cells in map(cells_of, rows):
        for column in _FREE_TEXT:
            if cells[column]:
                cells[column] = _inert(str(cells[column]))
        writer.writerow(cells.values())
    return text.getvalue()
