"""Judging an attempt, and making its row."""

import base64
from collections.abc import Collection

import numpy as np
from msgspec.structs import replace

from conformance.backends.backend import Backend
from conformance.errors import InputError
from conformance.records.row import Death, Row
from conformance.runner.attempt import Attempt, Ending
from conformance.runner.wire import Reply
from conformance.spec.differences import Kind
from conformance.spec.dtypes import Array
from conformance.spec.verdict import Status, Verdict
from conformance.suite.case import Case
from conformance.suite.op_fields import full_fields

# A result that is not the reference is kept up to this size, for the page's window inspector.
_KEPT_BYTES = {Status.PASS: 1024, Status.DIVERGENT: 4096, Status.MISMATCH: 65536}


def judged_row(
    case: Case, backend: Backend, version: str, attempt: Attempt, tolerated: Collection[Kind]
) -> Row:
    """A case with dynamic axes has the row of the first size that fails, or else does not pass."""
    verdict = _judge(case, backend, attempt, tolerated)
    row = _to_row(case, backend, version, attempt, verdict)
    if verdict.status.works and attempt.at_other_sizes:
        for resized, other in zip(case.at_each_size()[1:], attempt.at_other_sizes, strict=True):
            there = _judge(resized, backend, other, tolerated)
            is_first_not_to_pass = row.status == Status.PASS and there.status != Status.PASS
            if there.status.is_failure or is_first_not_to_pass:
                row = _to_row(case, backend, version, other, there)
                row = replace(row, at_shape=list(resized.layer.input_shape), outputs=())
            if there.status.is_failure:
                break
    return row


def _judge(case: Case, backend: Backend, attempt: Attempt, tolerated: Collection[Kind]) -> Verdict:
    match attempt.ending:
        case Ending.UNSUPPORTED:
            return Verdict(Status.UNSUPPORTED, attempt.detail)
        case Ending.RAISED:
            return Verdict(Status.ERROR, attempt.detail)
        case Ending.DIED:
            hung = attempt.death == Death.TIME_LIMIT
            return Verdict(Status.TIMEOUT if hung else Status.CRASH, attempt.detail)
        case Ending.REFUSED:
            return Verdict(Status.PASS, f"refused: {attempt.detail}")
        case Ending.RAN | Ending.VERIFIED if case.invalid:
            did = attempt.ending.name.lower()
            return Verdict(Status.ACCEPTED_INVALID, f"{did} although it breaks {case.invalid}")
        case Ending.VERIFIED:
            return Verdict(Status.PASS, "verified, not run")
        case Ending.RAN:
            return case.oracle(as_int8=backend.route.calibrated).judge(attempt.outputs, tolerated)


def _to_row(case: Case, backend: Backend, version: str, attempt: Attempt, verdict: Verdict) -> Row:
    return Row(
        case=case.name,
        id=case.id,
        backend=backend.name,
        target=backend.target,
        version=version,
        status=verdict.status,
        route=attempt.route,
        known_issue=None,
        invalid=case.invalid,
        **full_fields(case.op),
        features=" ".join(sorted(case.features)),
        fuzz=case.is_fuzzed,
        exact=verdict.exact,
        as_int8=backend.route.calibrated,
        declined=attempt.declined,
        bad_result=verdict.status == Status.ERROR and attempt.raised == Reply.BAD_RESULT,
        detail=verdict.detail,
        stage=attempt.stage,
        death=attempt.death,
        signal=attempt.signal,
        stderr=attempt.stderr,
        on_valid_twin=attempt.on_valid_twin,
        kind=verdict.differences[0].kind if verdict.differences else None,
        differences=verdict.differences,
        operand=verdict.operand,
        expected=verdict.expected,
        actual=verdict.actual,
        allowed=verdict.allowed,
        index=None if verdict.index is None else list(verdict.index),
        outputs=_outputs_to_keep(attempt.outputs, verdict),
    )


def _outputs_to_keep(outputs: list[Array], verdict: Verdict) -> tuple[str, ...]:
    misfit = any(way.kind in (Kind.SHAPE, Kind.DTYPE) for way in verdict.differences)
    size = sum(array.nbytes for array in outputs)
    if verdict.exact or misfit or not 0 < size <= _KEPT_BYTES.get(verdict.status, 0):
        return ()
    return tuple(base64.b64encode(array.tobytes()).decode() for array in outputs)


def kept_outputs(row: Row, case: Case) -> list[Array] | None:
    if not row.outputs:
        return None
    try:
        return [
            np.frombuffer(base64.b64decode(text), dtype.numpy).reshape(shape)
            for text, (dtype, shape) in zip(row.outputs, case.layer.result_types, strict=True)
        ]
    except ValueError as error:
        raise InputError(f"the stored row of {row.case!r} is damaged: {error}") from None


def blamed_case(case: Case, row: Row) -> Case:
    """The case whose failure a row records."""
    return case.valid_twin() if row.on_valid_twin else case


def failing_size(case: Case, row: Row) -> Case:
    """The case at the size that the row's element is about."""
    return case.resized(row.at_shape) if row.at_shape else case
