"""Shrinking a failing case.

The current case always fails with the gist of the first symptom, which no known issue covers. A
candidate replaces it only if it is strictly simpler, so shrinking ends. A candidate may not have
a cause that the first case lacks, so it cannot slide into a fault that needs one.
"""

import math
import time
from collections.abc import Callable, Iterator, Set
from dataclasses import replace

from conformance.records.row import Row
from conformance.spec.dtypes import format_value
from conformance.spec.features import DATA, op_features
from conformance.suite.case import Case
from conformance.triage import moves
from conformance.triage.bench import Bench
from conformance.triage.symptoms import Symptom
from conformance.triage.trigger import CAUSES

_COMMON_TYPES = ("int32", "float32")


def size_of(case: Case) -> tuple[int, ...]:
    """The part of the order of simplicity that needs no data."""
    op = case.op
    return (
        len(op.dtypes),
        len(op_features(op) & CAUSES.keys()),
        math.prod(op.shape),
        op.rank or 2,
        sum(sum(map(abs, axis)) for axis in op.axes),
        -len(op.omitted),
        (op.dtypes[0].name != "float32") + (op.dtypes[0].name not in _COMMON_TYPES),
        sum(map(len, op.inits)) * (op.inits != op.identities),
    )


def simplicity(case: Case) -> tuple[int, ...]:
    """The one order of simplicity; less is simpler."""
    if math.prod(case.op.shape) > moves.SMALL:
        written = [array for array in case.data if not isinstance(array, str)]
        values = [
            len(written),
            sum(int((a != 1).sum()) for a in written),
            str(case.data[0]) != "count",
        ]
    else:
        texts = [format_value(value) for array in case.inputs() for value in array.flat]
        values = [
            sum(map(len, texts)),
            sum(text[0] not in "1" for text in texts),
            sum(text[0] not in "01" for text in texts),
        ]
    return *size_of(case), len(case.features & DATA.keys()), *values


class Shrinker:
    def __init__(
        self, bench: Bench, case: Case, row: Row, symptom: Symptom, deadline: float
    ) -> None:
        self.bench, self.case, self.row = bench, case, row
        self._first, self._gist, self._deadline = case, symptom.gist, deadline
        self._forbidden = CAUSES.keys() - case.features - {"negative"}
        if "base_dilation" in case.features:  # a hole at the edge of a window becomes padding
            self._forbidden -= {"padding"}
        self._simplicity = simplicity(case)
        self._tried: set[str] = set()

    @property
    def out_of_time(self) -> bool:
        return time.monotonic() > self._deadline

    def shrink(self) -> None:
        if self.case.invalid or self.case.op.signature.written():
            self._exhaust(moves.smaller_invalid)
            return
        while not self.out_of_time:
            # Lists, not generators: every move of a stage gets its turn.
            if any([self._exhaust(move) for move in moves.STRUCTURAL]):  # noqa: C419
                continue
            # A simpler op may need other data to show the fault.
            if any([self._exhaust(self._refilled(move)) for move in moves.STRUCTURAL]):  # noqa: C419
                continue
            if not (self._exhaust(moves.plainer_data) | self._exhaust(moves.commoner_type)):
                return

    def shed(self, features: Set[str]) -> bool:
        """Shrink only until the case has none of the features, and say whether it got there."""
        for move in (moves.plainer_attributes, moves.plainer_form, moves.fewer_operands):
            self._exhaust(move, until=lambda: not self.case.features & features)
        if self.case.features & features:
            self.shrink()
        return not self.case.features & features

    def _refilled(self, move: moves.Move) -> moves.Move:
        first = self._first.data[0]
        patterns = dict.fromkeys(
            ["count", "negative", first if isinstance(first, str) else "random"]
        )

        def refill(case: Case, index: moves.Index) -> Iterator[Case]:
            for candidate in move(case, index):
                if size_of(candidate) < size_of(case):
                    count = len(candidate.data)
                    yield from (replace(candidate, data=(name,) * count) for name in patterns)

        return refill

    def _exhaust(self, move: moves.Move, until: Callable[[], bool] = lambda: False) -> bool:
        improved = False
        while not (self.out_of_time or until()):
            for candidate in move(self.case, self.row.index):
                if self.out_of_time:
                    break
                if self._adopt(candidate):
                    improved = True
                    break
            else:
                break
        return improved

    def _adopt(self, candidate: Case) -> bool:
        if size_of(candidate) > size_of(self.case) or candidate.id in self._tried:
            return False
        self._tried.add(candidate.id)
        rank = simplicity(candidate)
        if rank >= self._simplicity or candidate.features & self._forbidden:
            return False
        row = self.bench.row(candidate)
        if self._gist not in [symptom.gist for symptom in self.bench.new_symptoms(candidate, row)]:
            return False
        retyped = candidate.op.dtypes[0] not in self.case.op.dtypes
        if retyped and not _same_number(row.actual, self.row.actual):
            return False  # another type has other kernels, and they may have other faults
        self.case, self.row, self._simplicity = candidate, row, rank
        return True


def _same_number(left: str, right: str) -> bool:
    def plain(text: str) -> str:
        return {"true": "1", "false": "0"}.get(text, text.removesuffix("+0.0j").removesuffix(".0"))

    return plain(left) == plain(right)
