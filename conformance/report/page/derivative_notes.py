"""For the inspector: the windows, tangents and cotangents behind one element of a derivative."""

import numpy as np

from conformance.spec.derivative import Derivative, transposed_window
from conformance.spec.dtypes import format_value
from conformance.spec.folding import sources
from conformance.spec.layer import Layer
from conformance.spec.window import Shape
from conformance.suite.case import Case

_LISTED = 24


def index_of(element: int, shape: Shape) -> list[int]:
    return [int(at) for at in np.unravel_index(element, shape)]


def windows_behind(layer: Layer, element: int) -> list[int]:
    """The element's own window; or, for a gradient, each window that holds the element."""
    if layer.derivative != Derivative.VJP:
        return [element]
    copies = np.flatnonzero(layer.before.sources() == element)
    outputs = sources(transposed_window(layer.window), copies) if copies.size else copies
    return np.unique(outputs[outputs >= 0]).tolist()


def derivative_note(case: Case, result: int, windows: list[int]) -> str:
    layer = case.layer
    if not layer.derivative:
        return ""
    direction = case.directions()[result]
    if layer.derivative == Derivative.JVP:
        tangent = layer.before.for_tangents().apply(direction)
        places = sources(layer.window, windows[0])
        words = [format_value(tangent.flat[at]) if at >= 0 else "0" for at in places[:_LISTED]]
        return f"The tangents in this window, in order: {_listed(words, places.size)}."
    if not windows:
        return "No window holds this element of the input."
    shape = layer.window.output_shape
    words = [
        f"{format_value(direction.flat[at])} at {index_of(at, shape)}" for at in windows[:_LISTED]
    ]
    return (
        f"The windows that hold this element have the cotangents {_listed(words, len(windows))}. "
        "The first is drawn."
    )


def _listed(words: list[str], count: int) -> str:
    return ", ".join(words) + (f" and {count - len(words)} more" if count > len(words) else "")
