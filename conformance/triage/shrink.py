"""Shrinking a failing case.

The current case always fails with the gist of the first symptom, which no known issue covers. A
candidate replaces it only if it is strictly simpler, so shrinking ends. A candidate may not have
a cause that the first case lacks, so it cannot slide into a fault that needs one.
"""

import re
import time
from collections.abc import Callable, Iterable, Set
from dataclasses import replace

from conformance.records.row import Row
from conformance.spec.dtypes import format_value
from conformance.spec.features import DATA, op_features
from conformance.spec.form import Form
from conformance.spec.quantization import Quantization
from conformance.spec.written_op import WrittenOp
from conformance.suite.case import Case
from conformance.triage import moves, surrounding_moves
from conformance.triage.bench import Bench
from conformance.triage.symptoms import Symptom
from conformance.triage.trigger import CAUSES

_COMMON_TYPES = ("float32", "int32")
_SURROUNDINGS = (
    surrounding_moves.plainer_placement,
    surrounding_moves.no_derivative,
    surrounding_moves.fewer_steps,
)
_STRUCTURAL: tuple[moves.Move, ...] = (
    *_SURROUNDINGS,
    moves.fewer_operands,
    moves.plainer_layer,
    moves.one_window,
    moves.fewer_axes,
    moves.plainer_attributes,
    moves.shorter_axes,
    surrounding_moves.shorter_input,
    surrounding_moves.simpler_steps,
    moves.smaller_pool,
    moves.plainer_form,
    moves.other_proportions,
    moves.tiny_geometries,
)
_PLAIN_DIRECTIONS = ("ones", "count")


def size_of(case: Case) -> tuple[int, ...]:
    """The part of the order of simplicity that needs no data. The first number counts most."""
    layer = case.layer
    dtype = layer.operands[0].dtype.name
    init_length = sum(len(operand.init) for operand in layer.operands)
    return (
        len(layer.operands),
        len(op_features(case.op) & CAUSES.keys()),
        len(layer.before.steps),
        len(layer.dynamic),
        layer.sharding.devices if layer.sharding else 0,
        layer.input_size,
        layer.window.rank or 2,  # rank 0 is a special case, not a simple one
        layer.quantization not in (None, Quantization()),
        sum(abs(number) for axis in layer.window.axes for number in axis),
        sum(map(int, re.findall(r"\d+", str([step.written() for step in layer.before.steps])))),
        -len(case.op.form.omitted),
        _COMMON_TYPES.index(dtype) if dtype in _COMMON_TYPES else len(_COMMON_TYPES),
        init_length if layer.has_custom_init else 0,
    )


def simplicity(case: Case) -> tuple[int, ...]:
    """The one order of simplicity; less is simpler."""
    if case.layer.input_size > moves.SMALL:
        arrays = [source for source in case.data if not isinstance(source, str)]
        values_other_than_one = sum(int((array != 1).sum()) for array in arrays)
        data = [len(arrays), values_other_than_one, str(case.data[0]) != "count"]
    else:
        texts = [format_value(value) for array in case.inputs() for value in array.flat]
        data = [
            sum(map(len, texts)),
            sum(not text.startswith("1") for text in texts),
            sum(not text.startswith(("0", "1")) for text in texts),
        ]
    names = [source if isinstance(source, str) else "" for source in case.direction_sources]
    directions = [sum(name != plain for name in names) for plain in _PLAIN_DIRECTIONS]
    return *size_of(case), len(case.features & DATA.keys()), *directions, *data


class Shrinker:
    def __init__(
        self, bench: Bench, case: Case, row: Row, symptom: Symptom, deadline: float
    ) -> None:
        self.bench, self.case, self.row = bench, case, row
        self._first, self._gist, self._deadline = case, symptom.gist, deadline
        self._forbidden = CAUSES.keys() - case.features - {"negative"}
        if "base_dilation" in case.features:  # a hole at the edge of a window becomes padding
            self._forbidden -= {"padding"}
        if "vjp" in case.features:  # the window of a sum's gradient has any of these
            self._forbidden -= {"padding", "negative_padding", "stride", "base_dilation"}
        self._simplicity = simplicity(case)
        self._tried: set[tuple[str, Form]] = set()

    @property
    def out_of_time(self) -> bool:
        return time.monotonic() > self._deadline

    def shrink(self) -> None:
        if isinstance(self.case.op, WrittenOp):
            self._exhaust(moves.smaller_written_op)
            return
        while not self.out_of_time:
            if self._exhaust_each(_STRUCTURAL):
                continue
            # A simpler op may need other data to show the fault.
            if self._exhaust_each(map(self._refilled, _STRUCTURAL)):
                continue
            if not self._exhaust_each([moves.plainer_data, moves.commoner_type]):
                return

    def shed(self, features: Set[str]) -> bool:
        """Shrink only until the case has none of the features, and say whether it got there."""
        if isinstance(self.case.op, WrittenOp):  # no move could change its features
            return not self.case.features & features
        for move in (
            *_SURROUNDINGS,
            moves.plainer_attributes,
            moves.plainer_form,
            moves.fewer_operands,
        ):
            self._exhaust(move, until=lambda: not self.case.features & features)
        if self.case.features & features:
            self.shrink()
        return not self.case.features & features

    def _refilled(self, move: moves.Move) -> moves.Move:
        first = self._first.data[0]
        patterns = dict.fromkeys(
            ["count", "negative", first if isinstance(first, str) else "random"]
        )

        def refill(case: Case, index: moves.Index) -> moves.Candidates:
            for candidate in move(case, index):
                if candidate and size_of(candidate) < size_of(case):
                    count = len(candidate.data)
                    yield from (replace(candidate, data=(name,) * count) for name in patterns)

        return refill

    def _exhaust_each(self, stage: Iterable[moves.Move]) -> bool:
        """Every move gets its turn. Says whether any made the case simpler."""
        improvements = [self._exhaust(move) for move in stage]
        return any(improvements)

    def _exhaust(self, move: moves.Move, until: Callable[[], bool] = lambda: False) -> bool:
        improved = False
        while not (self.out_of_time or until()):
            for candidate in move(self.case, None if self.row.at_shape else self.row.index):
                if self.out_of_time:
                    break
                if candidate and self._adopt(candidate):
                    improved = True
                    break
            else:
                break
        return improved

    def _adopt(self, candidate: Case) -> bool:
        key = candidate.id, candidate.op.form
        if size_of(candidate) > size_of(self.case) or key in self._tried:
            return False
        self._tried.add(key)
        rank = simplicity(candidate)
        if rank >= self._simplicity or candidate.features & self._forbidden:
            return False
        row = self.bench.row(candidate)
        if self._gist not in [symptom.gist for symptom in self.bench.new_symptoms(candidate, row)]:
            return False
        dtypes = [operand.dtype for operand in self.case.layer.operands]
        retyped = candidate.layer.operands[0].dtype not in dtypes
        if retyped and not _same_number(row.actual, self.row.actual):
            return False  # another type has other kernels, and they may have other faults
        self.case, self.row, self._simplicity = candidate, row, rank
        return True


def _same_number(left: str, right: str) -> bool:
    def plain(text: str) -> str:
        return {"true": "1", "false": "0"}.get(text, text.removesuffix("+0.0j").removesuffix(".0"))

    return plain(left) == plain(right)
