"""The data behind the page's window inspector."""

from collections.abc import Iterator

import numpy as np
from msgspec import Struct

from conformance.records.row import Row
from conformance.report.page.answers import Answer, Answers
from conformance.report.page.derivative_notes import derivative_note, index_of, windows_behind
from conformance.spec.derivative import Derivative
from conformance.spec.dtypes import format_value
from conformance.spec.folding import sources
from conformance.spec.judge import Place
from conformance.spec.layer import Layer
from conformance.spec.verdict import Status
from conformance.suite.case import Case

TAPS_DRAWN = 32  # along an axis; of a longer window, half of them from each end
_ELEMENTS_FOR_ONE = 12
_ELEMENTS_FOR_ALL = 36
_WHOLE_INPUT = 400  # of a larger input, only the chosen windows' values are included


class Element(Struct):
    label: str
    inputs: list[int]  # the operands that it is computed from
    window: list[int] | None  # the window to draw; for a gradient, the first that holds the element
    note: str
    allowed: str
    answers: list[Answer]


class Input(Struct):
    about: str
    init: str
    values: dict[int, str]  # by flat index


class View(Struct):
    """A case as one backend got it wrong."""

    elements: list[int]  # places in the inspection's list; the first is the one that the row names
    extent: str


class Inspection(Struct):
    about: str
    axes: list[dict[str, int]]
    operands: list[Input]
    elements: list[Element]
    views: dict[str, View]  # by target


def inspection(case: Case, rows: list[Row]) -> Inspection | None:
    """Each backend's first wrong elements, with every backend's value for each."""
    if all(row.index is None or row.at_shape for row in rows):
        return None
    layer, oracle = case.layer, case.oracle()
    backends = [Answers(case, oracle, row) for row in rows]
    firsts = {each: tuple(each.places[:_ELEMENTS_FOR_ONE]) for each in backends if each.flagged}
    share = max(1, _ELEMENTS_FOR_ALL // len(set(firsts.values())))
    chosen = sorted({place for places in firsts.values() for place in places[:share]})

    def element(place: Place) -> Element:
        answers = [backend.at(place) for backend in backends]
        answers.sort(key=lambda a: (a.badge != "wrong", a.badge == Status.UNSUPPORTED, a.target))
        windows = windows_behind(layer, place.element)
        return Element(
            label=_label(layer, place),
            inputs=_inputs_behind(layer, place.operand),
            window=index_of(windows[0], layer.window.output_shape) if windows else None,
            note=derivative_note(case, place.operand, windows),
            allowed=oracle.describe(*place),
            answers=answers,
        )

    return Inspection(
        about=", ".join(_notes(layer)),
        axes=[axis._asdict() for axis in layer.window.axes],
        operands=_inputs(case, chosen),
        elements=[element(place) for place in chosen],
        views={
            backend.target: View([chosen.index(place) for place in places[:share]], backend.extent)
            for backend, places in firsts.items()
        },
    )


def _label(layer: Layer, place: Place) -> str:
    index = index_of(place.element, layer.result_shape)
    is_one_result = len(layer.result_types) == 1 or (layer.joint and not layer.derivative)
    return str(index) if is_one_result else f"result {place.operand} {index}"


def _inputs_behind(layer: Layer, result: int) -> list[int]:
    if layer.joint:
        return [0, 1]
    return [layer.differentiated[result] if layer.derivative == Derivative.JVP else result]


def _drawn_sources(layer: Layer, output: int) -> list[int]:
    """The input's elements in one window, without the middle of a long axis."""
    places = sources(layer.window, output).reshape([axis.window for axis in layer.window.axes])
    half = TAPS_DRAWN // 2
    for number, axis in enumerate(layer.window.axes):
        if axis.window > TAPS_DRAWN:
            places = np.take(places, range(-half, half), axis=number)
    return places[places >= 0][: TAPS_DRAWN**2].tolist()


def _inputs(case: Case, chosen: list[Place]) -> list[Input]:
    layer = case.layer
    arrays = list(map(layer.before.apply, case.inputs()))  # as the window gets them
    if arrays[0].size <= _WHOLE_INPUT:
        shown = list(range(arrays[0].size))
    else:
        drawn = (output for place in chosen for output in windows_behind(layer, place.element)[:1])
        shown = sorted({at for output in drawn for at in _drawn_sources(layer, output)})
    inputs = []
    for operand, reducer, array in zip(layer.operands, layer.reducer_names, arrays, strict=True):
        values = {at: format_value(array.flat[at]) for at in shown}
        about = f"{operand.dtype.name} {'payloads' if operand.is_payload else reducer}"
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
