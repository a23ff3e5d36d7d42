"""A result as a row of results.jsonl."""

import base64
from typing import Any

import numpy as np

from conformance.runner.outcome import Result
from conformance.spec.dtypes import Array
from conformance.spec.verdict import Status
from conformance.suite.case import Case, full_fields

Row = dict[str, Any]
# A result that is not the reference is kept up to this size, for the page's window inspector.
_KEPT_BYTES = {"pass": 1024, "divergent": 4096, "mismatch": 65536}


def to_row(result: Result) -> Row:
    case, outcome, verdict = result.case, result.outcome, result.verdict
    row = {
        "case": case.name,
        "id": case.id,
        "backend": result.backend.name,
        "target": result.backend.label,
        "version": result.version,
        "status": verdict.status,
        "route": outcome.route,
        "known_issue": None,
        "invalid": case.invalid,
        **full_fields(case.op),
        "features": " ".join(sorted(case.features)),
    }
    optional = {
        "fuzz": "fuzz" in case.tags,
        "exact": verdict.exact,
        "detail": verdict.detail,
        "stage": outcome.stage,
        "signal": outcome.signal,
        "stderr": outcome.stderr,
        "on_valid_twin": outcome.on_valid_twin,
        "kind": verdict.differences and verdict.differences[0].kind,
        "differences": list(map(list, verdict.differences)),
        "operand": verdict.operand,
        "expected": verdict.expected,
        "actual": verdict.actual,
        "allowed": verdict.allowed,
    }
    row |= {key: value for key, value in optional.items() if value}
    if verdict.index is not None:
        row["index"] = list(verdict.index)
    size = sum(array.nbytes for array in outcome.outputs)
    comparable = not verdict.exact and row.get("kind") not in ("shape", "dtype")
    if comparable and 0 < size <= _KEPT_BYTES.get(verdict.status, 0):
        row["outputs"] = [base64.b64encode(array.tobytes()).decode() for array in outcome.outputs]
    return row


def kept_outputs(row: Row, case: Case) -> list[Array] | None:
    if "outputs" not in row:
        return None
    return [
        np.frombuffer(base64.b64decode(text), dtype.numpy).reshape(case.op.output_shape)
        for text, dtype in zip(row["outputs"], case.op.accumulators, strict=True)
    ]


def blamed_case(case: Case, row: Row) -> Case:
    return case.valid_twin() if row.get("on_valid_twin") else case


def failed(row: Row) -> bool:
    return Status(row["status"]).is_failure


def is_new_failure(row: Row) -> bool:
    return failed(row) and not row["known_issue"]


def headline(message: str) -> str:
    """The line of a message that says what went wrong."""
    lines = [line.strip() for line in message.splitlines() if line.strip()] or [""]
    return next((line.partition("error: ")[2] for line in lines if "error: " in line), lines[0])


def what_happened(row: Row) -> str:
    """One line for a person."""
    if "expected" not in row:
        lines = (headline(row.get(key, "")) for key in ("detail", "stderr"))
        twin = " (even once the case is made valid)" * row.get("on_valid_twin", False)
        return ": ".join(filter(None, lines))[:400] + twin
    result = f"result {row['operand']} " if "operand" in row else ""
    if "index" not in row:
        return f"{result}has {row['kind']} {row['actual']}, not {row['expected']}"
    text = f"{result}at {row['index']}: {row['actual']}, where the spec gives {row['allowed']}"
    return f"{text} ({row['detail']})" if "detail" in row else text
