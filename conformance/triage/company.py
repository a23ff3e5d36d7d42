"""For a failure that needs earlier calls in its process: a shortest sequence that shows it."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property

import msgspec

from conformance.records.row import Row
from conformance.runner.executor import Job
from conformance.spec.verdict import Status
from conformance.suite.case import Case
from conformance.triage.bench import Bench
from conformance.triage.symptoms import Symptom
from conformance.triage.variants import if_valid


@dataclass(frozen=True)
class SequenceBench(Bench):
    """Tries a case in place of one call of a sequence. Its row is that of the last call."""

    calls: Sequence[Case] = ()
    position: int = 0

    @classmethod
    def of(cls, bench: Bench, calls: Sequence[Case], position: int) -> "SequenceBench":
        shared = {field.name: getattr(bench, field.name) for field in fields(Bench)}
        return cls(**shared, calls=calls, position=position)

    def calls_with(self, case: Case) -> list[Case]:
        """Calls of one shape stay so, since a kernel may keep something while the shape lasts."""
        shape, new_shape = self.calls[self.position].layer.input_shape, case.layer.input_shape
        calls = list(self.calls)
        if shape != new_shape and len(shape) == len(new_shape):
            for at, call in enumerate(calls):
                if call.layer.input_shape == shape and not call.invalid:
                    calls[at] = if_valid(call.resized, new_shape) or call
        calls[self.position] = case
        return calls

    def rows(self, cases: list[Case], fresh: bool = False) -> list[Row]:
        return [self._row_with(case) for case in cases]

    def _row_with(self, case: Case) -> Row:
        if self.position == len(self.calls) - 1:
            return last_row(self, self.calls_with(case))
        # That the last call passes after a declined one says nothing about what the fault needs.
        if (declined := self._if_declined(case)) and not self._was_declined:
            return declined
        row = last_row(self, self.calls_with(case))
        if row.status == Status.UNSUPPORTED:  # the last call was declined, and met no damage
            return msgspec.structs.replace(row, status=Status.PASS)
        return msgspec.structs.replace(row, index=None, at_shape=None)  # they are not this case's

    def _if_declined(self, case: Case) -> Row | None:
        ((_, row),) = self.lane.run([Job([case])], self.tolerated)
        return row if row.status == Status.UNSUPPORTED else None

    @cached_property
    def _was_declined(self) -> bool:
        return self._if_declined(self.calls[self.position]) is not None


def last_row(bench: Bench, calls: Sequence[Case]) -> Row:
    """The calls are made in a new process. If that dies early, the last one has the crash."""
    job = Job([calls[-1]], isolated=True, after=tuple(calls[:-1]))
    ((case, row),) = bench.lane.run([job], bench.tolerated)
    return bench.known.mark(case, row)


def shortest_sequence(
    bench: Bench, earlier: Sequence[Case], last: Case, symptom: Symptom, deadline: float
) -> list[Case] | None:
    """Some of the earlier calls, then the last. Given time, no single one of them can be left out.

    None if the failure does not come back even after all of them.
    """

    def shows_after(calls: Sequence[Case]) -> bool:
        row = last_row(bench, [*calls, last])
        return any(seen.manner == symptom.manner for seen in bench.new_symptoms(last, row))

    length = 1  # the cause is most often recent
    while not shows_after(kept := list(earlier[-length:])):
        if length >= len(earlier) or time.monotonic() > deadline:
            return None
        length *= 4

    run = len(kept)
    while run > 1 and len(kept) > 1:
        run, start = (run + 1) // 2, 0
        while start < len(kept) and time.monotonic() < deadline:
            fewer = kept[:start] + kept[start + run :]
            if fewer and shows_after(fewer):
                kept = fewer
            else:
                start += run
    return [*kept, last]
