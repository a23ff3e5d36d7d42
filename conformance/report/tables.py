"""Results as pandas tables."""

from collections.abc import Iterable

import pandas as pd

from conformance.runner.rows import Row
from conformance.spec.op import ATTRIBUTES

COLUMNS = (
    *("case", "backend", "version", "status", "kind", "known_issue"),
    *("index", "expected", "actual", "allowed", "detail", "route", "invalid"),
    *("dtype", "shape", "reducer", "init", *ATTRIBUTES),
    *("operand", "stage", "signal", "stderr", "target", "id", "features"),
)
_FREE_TEXT = ("case", "backend", "version", "known_issue", "detail", "stderr", "target")


def frame(rows: Iterable[Row]) -> pd.DataFrame:
    return pd.DataFrame([[row.get(key) for key in COLUMNS] for row in rows], columns=list(COLUMNS))


def to_csv(rows: Iterable[Row]) -> str:
    def as_text(row: Row) -> Row:
        """A spreadsheet runs a cell that starts like a formula, unless an apostrophe leads."""
        risky = [k for k in _FREE_TEXT if (row.get(k) or "").lstrip().startswith(tuple("=+-@"))]
        return row | {key: f"'{row[key]}" for key in risky}

    table = frame(map(as_text, rows)).astype({"operand": "Int64"})
    return str(table.to_csv(index=False, lineterminator="\r\n")).replace("\0", "")
