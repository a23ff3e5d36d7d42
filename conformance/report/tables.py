"""Results as pandas tables."""

from collections.abc import Iterable

import pandas as pd

from conformance.records.row import Row
from conformance.report.csv_file import COLUMNS, cells_of
from conformance.report.layers import LayerTable


def frame(rows: Iterable[Row]) -> pd.DataFrame:
    return pd.DataFrame([list(cells_of(row).values()) for row in rows], columns=list(COLUMNS))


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
