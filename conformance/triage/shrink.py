"""Shrinking a failing case.

- The current case always fails, with a symptom that no known issue covers.
- A candidate replaces it only if it is strictly simpler, so shrinking ends.
- A case must not slide into another fault. So a candidate has the same symptom, type and operands,
  and no cause that the case lacks; or else the backend gives the very same wrong value for it.
- Two changes of symptom uncover a fault, and are no slide. A wrong NaN or zero may become a plain
  wrong value on plainer data, and wrong values may become a wrong shape once a stride is gone.
"""

import re
import time
from collections.abc import Callable, Iterable, Iterator

from conformance.records.row import Row
from conformance.spec.differences import Kind
from conformance.spec.dtypes import format_value
from conformance.spec.features import DATA, op_features
from conformance.spec.form import Form
from conformance.spec.quantization import Quantization
from conformance.spec.written_op import WrittenOp
from conformance.suite.case import Case
from conformance.triage import data_moves, moves, rewrites, surrounding_moves
from conformance.triage.bench import Bench
from conformance.triage.causes import CAUSES
from conformance.triage.fault import Failure
from conformance.triage.symptoms import Gist, Symptom, is_one_off_mean

_COMMON_TYPES = ("float32", "int32")
_SAID_OTHERWISE = {"accumulator", "jvp", "base_dilation"}  # by a rewrite, which is then simpler
_ODDNESS = {"nan": 2, "negative_zero": 2, "infinity": 1}
STRUCTURAL_MOVES: tuple[moves.Move, ...] = (
    surrounding_moves.plainer_placement,
    surrounding_moves.no_derivative,
    surrounding_moves.fewer_steps,
    moves.fewer_operands,
    moves.plainer_layer,
    moves.one_window,
    moves.fewer_axes,
    moves.plainer_attributes,
    moves.shorter_axes,
    moves.one_element_less,
    moves.with_the_same_slack,
    surrounding_moves.shorter_input,
    surrounding_moves.simpler_steps,
    moves.smaller_pool,
    moves.commoner_pool,
    moves.shorter_by_a_period,
    moves.plainer_form,
    moves.other_proportions,
    moves.roomier,
)
_REWRITES: tuple[moves.Move, ...] = (
    rewrites.in_the_accumulators_type,
    rewrites.payloads_alone,
    rewrites.as_a_vjp,
    rewrites.holes_as_padding,
    rewrites.taps_side_by_side,
    rewrites.right_answer_as_input,
)


def size_of(case: Case) -> tuple[int, ...]:
    """The part of the order of simplicity that needs no data. The first number counts most."""
    layer = case.layer
    dtype = layer.operands[0].dtype.name
    init_length = sum(len(operand.init) for operand in layer.operands)
    return (
        len(layer.operands),
        len(op_features(case.op) & CAUSES.keys()),
        len(op_features(case.op) & _SAID_OTHERWISE),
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
    oddness = sum(rank for name, rank in _ODDNESS.items() if name in case.features)
    return *size_of(case), oddness, *data_moves.simplicity_of_data(case)


class Shrinker:
    def __init__(
        self,
        bench: Bench,
        failure: Failure,
        deadline: float,
        avoided: Callable[[Case], bool] = lambda _: False,
    ) -> None:
        self._bench, self._deadline, self._avoided = bench, deadline, avoided
        self._first = self._smallest = failure
        self._simplicity = simplicity(failure.case)
        self._tried: set[tuple[str, Form]] = set()
        self._other_failures: dict[tuple[str, Form], Row] = {}

    def shrink_op(self) -> Failure:
        """Much quicker than `shrink`, as it keeps to the data that the case has."""
        is_written = isinstance(self._first.case.op, WrittenOp)
        while self._exhaust_each([moves.smaller_written_op] if is_written else STRUCTURAL_MOVES):
            pass
        return self._smallest

    def shrink(self) -> Failure:
        while not isinstance(self.shrink_op().case.op, WrittenOp):
            # A simpler op may need other data to show the fault.
            if self._exhaust_each(map(self._refilled, STRUCTURAL_MOVES)):
                continue
            if self._exhaust_each([moves.tiny_geometries, self._refilled(moves.tiny_geometries)]):
                continue
            if self._exhaust_each(_REWRITES):
                continue
            if not self._exhaust_each([data_moves.plainer_data, rewrites.commoner_special_values]):
                break
        return self._smallest

    def _refilled(self, move: moves.Move) -> moves.Move:
        first = self._first.case.data[0]
        own = [first] if isinstance(first, str) else []
        is_integer = self._first.case.layer.input_types[0].dtype.family == "integer"
        varied = "full_range" if is_integer else "random"
        patterns = dict.fromkeys(["count", "negative", varied, *own])

        def refill(case: Case, index: moves.Index) -> moves.Candidates:
            for candidate in move(case, index):
                if candidate and size_of(candidate) < size_of(case):
                    yield from (data_moves.refilled(candidate, name) for name in patterns)

        return refill

    def _exhaust_each(self, stage: Iterable[moves.Move]) -> bool:
        """Every move gets its turn. Says whether any made the case simpler."""
        improvements = [self._exhaust(move) for move in stage]
        return any(improvements)

    def _exhaust(self, move: moves.Move) -> bool:
        before = self._smallest
        while self._improve(move):
            pass
        return self._smallest is not before

    def _improve(self, move: moves.Move) -> bool:
        case, row = self._smallest.case, self._smallest.row
        for candidate in move(case, None if row.at_shape else row.index):
            if time.monotonic() > self._deadline:
                break
            if candidate and self._adopt(candidate):
                return True
        return False

    def _adopt(self, candidate: Case) -> bool:
        if size_of(candidate) > size_of(self._smallest.case):
            return False
        key = candidate.id, candidate.op.form
        if key in self._tried or self._bench.lane.backend.limit_on(candidate.op):
            return False
        self._tried.add(key)
        rank = simplicity(candidate)
        if rank >= self._simplicity or self._avoided(candidate):
            return False
        if self._first.is_control and candidate.features & DATA.keys() - self._first.case.features:
            return False  # such data has just been taken away, since it shows another fault
        row = self._other_failures.get(key) or self._bench.row(candidate)
        if symptom := self._same_fault(candidate, row):
            self._smallest, self._simplicity = Failure(candidate, row, symptom), rank
        elif row.failed:  # from a later case, the same step may be no slide
            self._tried.remove(key)
            self._other_failures[key] = row
        return symptom is not None

    def _same_fault(self, candidate: Case, row: Row) -> Symptom | None:
        """The candidate's symptom, if it is one of the same fault."""
        case, symptom = self._smallest.case, self._smallest.symptom
        before = self._smallest.row
        if is_one_off_mean(candidate, row) and not is_one_off_mean(case, before):
            return None  # that may be wrong rounding, which every mean would show
        seen = self._bench.new_symptoms(candidate, row)
        gists = [*_uncovered(case, symptom, candidate), symptom.gist]
        alike = [one for gist in gists for one in seen if one.gist == gist]
        # The operand that is left may have a fault of its own.
        lost_an_operand = len(candidate.data) < len(case.data) and before.index is not None
        met_a_limit = row.kind == Kind.INFINITY and before.kind != Kind.INFINITY
        if alike and not (lost_an_operand or met_a_limit or _may_slide(case, candidate)):
            return alike[0]
        if "jvp" in case.features and "vjp" in candidate.features:
            is_same = rewrites.gives_the_same_tangent(case, before, candidate, row)
            return next(iter(seen), None) if is_same else None
        is_telling = before.index is not None or before.kind == Kind.DTYPE
        if not is_telling or row.actual != before.actual:
            return None
        if "padding" in candidate.features - case.features and not _shows_the_fill(candidate, row):
            return None
        return next(iter(seen), None)


def _shows_the_fill(case: Case, row: Row) -> bool:
    """A hole and padding are one matter if both hold a value of their own, or count in a mean.

    That both take a neighbour's value may well be two mistakes in indexing.
    """
    if case.layer.mean:
        return True
    elements = {format_value(value) for array in case.inputs() for value in array.flat}
    picks_one = case.layer.window.size == 1 or case.layer.reducer_names[0] in ("min", "max")
    return picks_one and row.actual not in elements


def _may_slide(case: Case, candidate: Case) -> bool:
    added = (candidate.features - case.features) & CAUSES.keys() - {"negative", "extreme"}
    if "vjp" in case.features:  # the window of a sum's gradient has any of these
        added -= {"padding", "negative_padding", "stride", "base_dilation"}
    layer = case.layer
    types = {dtype for dtype, _ in (*layer.input_types, *layer.result_types)}
    types.add(layer.operands[0].dtype)  # which a convert makes another
    return bool(added) or candidate.layer.operands[0].dtype not in types


def _uncovered(case: Case, symptom: Symptom, candidate: Case) -> Iterator[Gist]:
    is_odd = symptom.broad_kind in (Kind.NAN, Kind.ZERO_SIGN)
    if is_odd and candidate.features & DATA.keys() <= case.features:
        yield symptom.gist._replace(kind=Kind.VALUE)
    if symptom.expected and "stride" in case.features - candidate.features:
        yield symptom.gist._replace(kind=Kind.SHAPE)
