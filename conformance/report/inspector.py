"""The data behind the page's window inspector."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from conformance.errors import InputError
from conformance.records.row import Row
from conformance.report.derivative_notes import derivative_note, index_of, windows_behind
from conformance.runner.rows import kept_outputs
from conformance.spec.dtypes import format_value
from conformance.spec.folding import sources
from conformance.spec.judge import Oracle, Place
from conformance.spec.layer import Layer
from conformance.spec.verdict import Status
from conformance.suite.case import Case

_ELEMENTS = 12
_WHOLE_INPUT = 400  # of a larger input, only the chosen windows' values are included
_WINDOW_VALUES = 600


class Answer(NamedTuple):
    target: str
    value: str
    badge: str  # `wrong`, `allowed`, or the row's status


class Element(Struct):
    operand: int
    index: list[int]
    window: list[int] | None  # the window to draw; for a gradient, the first that holds the element
    note: str
    allowed: str
    answers: list[Answer]


class Input(Struct):
    about: str
    init: str
    values: dict[int, str]  # by flat index


class Inspection(Struct):
    axes: list[dict[str, int]]
    operands: list[Input]
    wrong: int  # elements in all
    elements: list[Element]


class _Answers:
    """What one backend gave, as far as its row has kept that."""

    def __init__(self, case: Case, oracle: Oracle, row: Row) -> None:
        if row.as_int8 and row.status == Status.MISMATCH:
            oracle = case.oracle(as_int8=True)
        self._row, self._oracle = row, oracle
        self._outputs = oracle.reference if row.exact else kept_outputs(row, case)
        self.flagged = _flagged_place(case.layer, row)
        self.wrong: set[Place] = set()
        if row.status == Status.MISMATCH and self.flagged:
            self.wrong.add(self.flagged)
            wrong_elements = oracle.review(self._outputs)[0] if self._outputs else {}
            for way, elements in wrong_elements.items():
                self.wrong.update(Place(way.operand, element) for element in elements.tolist())

    def at(self, place: Place) -> Answer:
        row = self._row
        if self._outputs:
            value = format_value(self._outputs[place.operand].flat[place.element])
        elif place == self.flagged:
            value = row.actual
        elif row.status == Status.PASS and not row.detail:
            value = "(an allowed value)"
        else:
            note = "(not kept)" if self.flagged else row.what_happened[:120]
            return Answer(row.target, note, row.status)
        reference = format_value(self._oracle.reference[place.operand].flat[place.element])
        if row.status == Status.DIVERGENT and value != reference:
            return Answer(row.target, value, row.status)
        return Answer(row.target, value, "wrong" if place in self.wrong else "allowed")


def _flagged_place(layer: Layer, row: Row) -> Place | None:
    if row.index is None or row.at_shape:
        return None
    shape = layer.result_shape
    pairs = zip(row.index, shape, strict=False)
    inside = len(row.index) == len(shape) and all(0 <= at < size for at, size in pairs)
    if not inside or not 0 <= row.operand < len(layer.result_types):
        raise InputError(f"the stored row of {row.case!r} is damaged: it points past the result")
    return Place(row.operand, int(np.ravel_multi_index(row.index, shape)) if shape else 0)


def inspection(case: Case, rows: list[Row]) -> Inspection | None:
    """The first wrong elements of a case, with every backend's value for each."""
    if all(row.index is None or row.at_shape for row in rows):
        return None
    layer = case.layer
    oracle = case.oracle()
    backends = [_Answers(case, oracle, row) for row in rows]
    wrong = {place for backend in backends for place in backend.wrong}
    flagged = [backend.flagged for backend in backends if backend.flagged]
    chosen = sorted(list(dict.fromkeys([*flagged, *sorted(wrong)]))[:_ELEMENTS])

    def element(place: Place) -> Element:
        answers = [backend.at(place) for backend in backends]
        answers.sort(key=lambda a: (a.badge != "wrong", a.badge == Status.UNSUPPORTED, a.target))
        windows = windows_behind(layer, place.element)
        return Element(
            operand=place.operand,
            index=index_of(place.element, layer.result_shape),
            window=index_of(windows[0], layer.window.output_shape) if windows else None,
            note=derivative_note(case, place.operand, windows),
            allowed=oracle.describe(*place),
            answers=answers,
        )

    return Inspection(
        axes=[axis._asdict() for axis in layer.window.axes],
        operands=_inputs(case, chosen),
        wrong=len(wrong),
        elements=[element(place) for place in chosen],
    )


def _inputs(case: Case, chosen: list[Place]) -> list[Input]:
    layer = case.layer
    arrays = list(map(layer.before.apply, case.inputs()))  # as the window gets them
    if arrays[0].size <= _WHOLE_INPUT:
        shown = list(range(arrays[0].size))
    else:
        drawn = (output for place in chosen for output in windows_behind(layer, place.element)[:1])
        windows = (sources(layer.window, output) for output in drawn)
        shown = sorted({int(at) for each in windows for at in each[each >= 0][:_WINDOW_VALUES]})
    inputs = []
    for operand, reducer, array in zip(layer.operands, layer.reducer_names, arrays, strict=True):
        values = {at: format_value(array.flat[at]) for at in shown}
        about = ", ".join([f"{operand.dtype.name} {reducer}", *_notes(layer)])
        inputs.append(Input(about, _fill(layer, operand.init), values))
    return inputs


def _notes(layer: Layer) -> Iterator[str]:
    if layer.quantization:
        yield f"scale {layer.quantization.scale:g}, zero point {layer.zero_point}"
    if layer.mean and layer.mean.count_include_pad:
        yield "padding counts"
    if layer.steps:
        steps = " and ".join(f"{step.key} {step.written()}" for step in layer.steps)
        yield f"drawn after {steps} of an input of {list(layer.input_shape)}".replace("'", "")
    if layer.derivative:
        yield f"its {layer.derivative}"
    if layer.dynamic:
        yield f"dynamic axes {list(layer.dynamic)}"
    if layer.sharding:
        yield f"axis {layer.sharding.axis} on {layer.sharding.devices} devices"


def _fill(layer: Layer, init: str) -> str:
    """What the page draws in padding and holes."""
    if not layer.mean:
        return init
    return str(layer.zero_point) if layer.mean.count_include_pad else "nothing"
