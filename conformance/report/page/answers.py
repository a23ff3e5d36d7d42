"""For the inspector: what one backend gave for a case, as far as its row has kept that."""

import math
from typing import NamedTuple

import numpy as np

from conformance.errors import InputError, counted
from conformance.records.row import Row
from conformance.runner.rows import kept_outputs
from conformance.spec.dtypes import Array, format_value, identical
from conformance.spec.judge import Oracle, Part, Place
from conformance.spec.layer import Layer
from conformance.spec.verdict import Status
from conformance.suite.case import Case


class Answer(NamedTuple):
    target: str
    value: str
    badge: str  # `wrong`, `allowed`, `not_allowed`, or the row's status


def _judged_together(layer: Layer, result: int) -> list[int]:
    """A joint reducer's key and payload are right or wrong as a pair."""
    return [0, 1] if layer.joint and not layer.derivative else [result]


def _flagged_place(layer: Layer, row: Row) -> Place | None:
    if row.index is None or row.at_shape:
        return None
    shape = layer.result_shape
    pairs = zip(row.index, shape, strict=False)
    inside = len(row.index) == len(shape) and all(0 <= at < size for at, size in pairs)
    if not inside or not 0 <= row.operand < len(layer.result_types):
        raise InputError(f"the stored row of {row.case!r} is damaged: it points past the result")
    return _place(layer, row.operand, int(np.ravel_multi_index(row.index, shape)) if shape else 0)


def _place(layer: Layer, result: int, element: int) -> Place:
    return Place(_judged_together(layer, result)[0], element)


def _admits(part: Part, outputs: list[Array], element: int) -> bool:
    value = outputs[part.operand].reshape(-1)[element : element + 1]
    component = getattr(value, part.component) if part.component else value
    return bool(part.allowed.admits(component, part.dtype).all())


class Answers:
    def __init__(self, case: Case, oracle: Oracle, row: Row) -> None:
        self.target, self._row, self._layer = row.target, row, case.layer
        self._in_steps = row.as_int8 and bool(row.outputs or row.index is not None)
        self._oracle = case.oracle(as_int8=True) if self._in_steps else oracle
        self._outputs = oracle.reference if row.exact else kept_outputs(row, case)
        self.flagged = _flagged_place(case.layer, row)
        self._wrong: set[Place] = set()
        if self.flagged and row.differences:
            self._wrong.add(self.flagged)
            wrong_elements = self._oracle.review(self._outputs)[0] if self._outputs else {}
            for way, elements in wrong_elements.items():
                self._wrong.update(_place(case.layer, way.operand, at) for at in elements.tolist())

    @property
    def places(self) -> list[Place]:
        """The element that the row names, and then the other wrong ones."""
        return [self.flagged, *sorted(self._wrong - {self.flagged})] if self.flagged else []

    @property
    def extent(self) -> str:
        """How much of the result is wrong."""
        row, layer = self._row, self._layer
        results = {_place(layer, n, 0) for n in range(len(layer.result_types))}
        size = len(results) * math.prod(layer.result_shape)
        if not self._wrong:
            return f"It diverges here, and perhaps elsewhere: {row.detail}."
        if not self._outputs:
            return (
                f"The result has {size:,} elements, which is too many to keep, so only the first "
                "wrong one is known. More may be wrong."
            )
        # The oracle may stop listing early, but no element that is the reference is wrong.
        hedge = "" if len(self._wrong) == self._count_differing(self._outputs) else " or more"
        return f"Wrong at {len(self._wrong):,}{hedge} of {counted(size, 'element')}."

    def _count_differing(self, outputs: list[Array]) -> int:
        differs: dict[Place, Array] = {}
        for n, (actual, right) in enumerate(zip(outputs, self._oracle.reference, strict=True)):
            key = _place(self._layer, n, 0)
            differs[key] = differs.get(key, False) | ~identical(actual.ravel(), right.ravel())
        return sum(int(np.count_nonzero(each)) for each in differs.values())

    def at(self, place: Place) -> Answer:
        row, results = self._row, _judged_together(self._layer, place.operand)
        if self._outputs:
            values = [format_value(self._outputs[n].flat[place.element]) for n in results]
            value = values[0] if len(values) == 1 else f"({', '.join(values)})"
            badge = self._badge(place, self._outputs)
        elif place == self.flagged:
            value = row.actual
            if len(results) > 1:  # the row has only the wrong half of the pair
                value = f"{'payload' if row.operand else 'key'} {value}"
            badge = "wrong" if row.failed else row.status
        elif row.status == Status.PASS and not row.detail:
            return Answer(row.target, "(an allowed value)", "allowed")
        else:
            note = "(not kept)" if self.flagged else row.what_happened[:120]
            return Answer(row.target, note, row.status)
        if self._in_steps:
            value += f" (int8 steps allow {self._oracle.describe(*place)})"
        return Answer(row.target, value, badge)

    def _badge(self, place: Place, outputs: list[Array]) -> str:
        row = self._row
        if place in self._wrong:
            return "wrong" if row.failed else row.status
        if row.status == Status.PASS:
            return "allowed"
        with np.errstate(all="ignore"):
            for answer in self._oracle.answers(*place, divergent=False):
                if all(_admits(part, outputs, place.element) for part in answer):
                    return "allowed"
        return "not_allowed" if row.failed else row.status
