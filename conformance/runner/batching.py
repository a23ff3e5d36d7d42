"""Grouping cases by program, and programs into batches."""

from collections.abc import Callable, Iterable, Iterator

from conformance.backends.backend import Backend
from conformance.runner.executor import Job
from conformance.spec.op import Op
from conformance.spec.verdict import Status
from conformance.suite.case import Case

_UNBATCHED = 8  # jobs handed out at once where each is compiled alone
_BATCH_ELEMENTS = 1 << 20
_CASES_TO_A_JOB = 64


def batches(
    backend: Backend, cases: Iterable[Case], predicted: Callable[[Case], set[Status]], stock: bool
) -> Iterator[list[Job]]:
    """`predicted` gives the failures that known issues expect, so that those spoil no batch."""
    batch: list[Job] = []
    programs = elements = 0
    for sharing in _by_program(cases, most=1 if stock else _CASES_TO_A_JOB):
        first = sharing[0]
        if backend.limit_on(first.op):
            batch.append(Job(sharing))  # which costs nothing
            continue
        failures = {status for case in sharing for status in predicted(case)}
        if stock or failures or first.invalid or not backend.may_batch(first.op):
            yield [Job(sharing, isolated=bool(failures & {Status.CRASH, Status.TIMEOUT}))]
            continue
        batch.append(Job(sharing))
        programs += 1
        elements += first.layer.input_size * len(sharing)
        if programs >= max(backend.route.batch, _UNBATCHED) or elements > _BATCH_ELEMENTS:
            yield batch
            batch, programs, elements = [], 0, 0
    if batch:
        yield batch


def _by_program(cases: Iterable[Case], most: int) -> Iterator[list[Case]]:
    by_op: dict[Op, list[Case]] = {}
    for case in cases:
        by_op.setdefault(case.op, []).append(case)
    for sharing in by_op.values():
        for start in range(0, len(sharing), most):
            yield sharing[start : start + most]
