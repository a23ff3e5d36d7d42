"""Results as pandas tables."""

from collections.abc import Iterable

import msgspec
import pandas as pd

from conformance.records.row import Row
from conformance.report.layers import LayerTable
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


def frame(rows: Iterable[Row]) -> pd.DataFrame:
    """What a row leaves out is None."""
    records = (msgspec.to_builtins(row) | {"excused": row.excused} for row in rows)
    values = [[record.get(key) for key in COLUMNS] for record in records]
    return pd.DataFrame(values, columns=list(COLUMNS))


def layer_frame(table: LayerTable) -> pd.DataFrame:
    records = []
    for layer, target, cell in table.cells():
        cause = next((remark for remark in cell.remarks if not remark.is_caution), None)
        fault = cause.fault if cause else None
        records.append(
            {
                "layer": layer.names[0],
                "backend": target,
                "verdict": str(cell.safety),
                "detail": cause.text if cause else None,
                "known_issue": fault.rule if fault else None,
                "workaround": fault.workaround if fault else None,
                "fixed_in": fault.fixed_in if fault else None,
                "cautions": [remark.text for remark in cell.remarks if remark.is_caution],
                "description": layer.description,
                "same_layers": layer.names[1:],
            }
        )
    return pd.DataFrame(records)


def _without_formulas(row: Row) -> Row:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe leads."""
    texts = {key: getattr(row, key) or "" for key in _FREE_TEXT}
    risky = [key for key, text in texts.items() if text.lstrip().startswith(tuple("=+-@"))]
    return msgspec.structs.replace(row, **{key: f"'{texts[key]}" for key in risky})


def to_csv(rows: Iterable[Row]) -> str:
    table = frame(map(_without_formulas, rows)).astype({"operand": "Int64"})
    return str(table.to_csv(index=False, lineterminator="\r\n")).replace("\0", "")
