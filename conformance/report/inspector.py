"""The data behind the page's window inspector."""

import math
from typing import Any

import numpy as np

from conformance.runner.rows import Row, kept_outputs, what_happened
from conformance.spec.dtypes import format_value
from conformance.spec.judge import Oracle
from conformance.spec.windows import sources
from conformance.suite.case import Case

_ELEMENTS = 12
_WHOLE_INPUT = 400  # of a larger input, only the chosen windows' values are included
_WINDOW_VALUES = 600


def inspection(case: Case, rows: list[Row]) -> dict[str, Any] | None:
    """The first wrong elements of a case, with every backend's value for each."""
    op, inputs = case.op, case.inputs()
    flagged = [row for row in rows if "index" in row]
    if not flagged:
        return None
    oracle = Oracle(op, inputs)
    outputs = [oracle.reference if row.get("exact") else kept_outputs(row, case) for row in rows]

    def first(row: Row) -> tuple[int, int]:
        flat = np.ravel_multi_index(row["index"], op.output_shape) if op.rank else 0
        return row.get("operand", 0), int(flat)

    wrong: list[set[tuple[int, int]]] = []
    for row, arrays in zip(rows, outputs, strict=True):
        found = oracle.review(arrays)[0] if arrays and row["status"] == "mismatch" else {}
        wrong.append(
            {(way.operand, flat) for way, flats in found.items() for flat in flats.tolist()}
        )
        if "index" in row and row["status"] == "mismatch":
            wrong[-1].add(first(row))
    firsts = list(dict.fromkeys(map(first, flagged)))
    chosen = sorted([*firsts, *sorted(set().union(*wrong) - {*firsts})][:_ELEMENTS])

    def answer(n: int, place: tuple[int, int]) -> list[str]:
        row, arrays = rows[n], outputs[n]
        verdict = "wrong" if place in wrong[n] else "allowed"
        if arrays:
            value = format_value(arrays[place[0]].flat[place[1]])
        elif "index" in row and first(row) == place:
            value = row["actual"]
        elif row["status"] == "pass" and "detail" not in row:
            value = "(an allowed value)"
        else:
            note = "(not kept)" if "index" in row else what_happened(row)[:120]
            return [row["target"], note, row["status"]]
        differs = value != format_value(oracle.reference[place[0]].flat[place[1]])
        return [
            row["target"],
            value,
            "divergent" if differs and row["status"] == "divergent" else verdict,
        ]

    if math.prod(op.shape) <= _WHOLE_INPUT:
        shown = list(range(math.prod(op.shape)))
    else:
        windows = (sources(op, flat) for _, flat in chosen)
        shown = sorted(
            {int(at) for window in windows for at in window[window >= 0][:_WINDOW_VALUES]}
        )
    return {
        "axes": [axis._asdict() for axis in op.axes],
        "operands": [
            {
                "about": f"{dtype.name} {reducer.name}",
                "init": init,
                "values": {at: format_value(array.flat[at]) for at in shown},
            }
            for dtype, reducer, init, array in zip(
                op.dtypes, op.reducers, op.inits, inputs, strict=True
            )
        ],
        "wrong": len(set().union(*wrong)),
        "elements": [
            {
                "operand": operand,
                "index": list(map(int, np.unravel_index(flat, op.output_shape))),
                "allowed": oracle.describe(operand, flat),
                "answers": sorted(
                    (answer(n, (operand, flat)) for n in range(len(rows))),
                    key=lambda own: (own[2] != "wrong", own[2] == "unsupported", own[0]),
                ),
            }
            for operand, flat in chosen
        ],
    }
