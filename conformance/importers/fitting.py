"""From what a reader found to a case that is worth running."""

import math
from dataclasses import replace

import numpy as np

from conformance.errors import InputError
from conformance.importers.found import Found
from conformance.importers.sizes import Sizes
from conformance.suite.case import Case
from conformance.suite.document import Node
from conformance.suite.loader import from_fields

MOST_ELEMENTS = 2**21
# Kernels choose their code by the number of channels, so those are kept for longer.
_MOST_WITHOUT_A_BATCH = 2**23


def fitted_case(found: Found, sizes: Sizes, name: str, place: str) -> Case:
    """ValueError, with the reason, if the layer has no case."""
    if found.obstacle:
        raise ValueError(found.obstacle)
    _cut_down(found)
    fields = {**found.fields, "data": "random"}
    if found.pads:
        _check_crops(found, sizes)
        fields["before"] = [{pad.key: pad.written()} for pad in found.pads]
    try:
        case = from_fields(Node(fields, place), name)
    except InputError as error:
        raise ValueError(str(error).removeprefix(f"{place}: ")) from None
    _check_sizes(case, found, sizes)
    data = [np.array(found.inputs[n]) if n in found.inputs else x for n, x in enumerate(case.data)]
    # On its own, a constant cotangent is mostly the ones of a summed loss, which hide mistakes.
    if found.inputs and found.cotangent is not None:
        case = replace(case, direction=(np.array(found.cotangent),))
    return replace(case, data=tuple(data))


def _cut_down(found: Found) -> None:
    """Halve the axes along which no window moves, from the first on. Halves keep alignment."""
    original = found.fields["shape"]
    if math.prod(original) <= MOST_ELEMENTS or not (layer := found.bare_layer()):
        return
    shape = list(original)
    for axis in range(len(shape)):
        is_cropped = any(min(pad.edges[axis]) < 0 for pad in found.pads)
        is_idle = axis not in layer.window.moving_axes and not is_cropped
        most = _MOST_WITHOUT_A_BATCH if axis else MOST_ELEMENTS
        while is_idle and shape[axis] > 1 and math.prod(shape) > most:
            shape[axis] //= 2
    if shape != original:
        found.fields["shape"] = shape
        found.inputs.clear()
        found.notes.append(f"its input is cut down from {original} to {shape}")


def _check_crops(found: Found, sizes: Sizes) -> None:
    shape = tuple(found.fields["shape"])
    try:
        for pad in found.pads:
            shape = pad.result_shape(shape)
    except ValueError as error:
        advice = sizes.advice or " ".join(f"--dim {axis}=SIZE" for axis in found.guessed_axes)
        raise ValueError(f"{error}; give {advice}" if advice else str(error)) from None


def _check_sizes(case: Case, found: Found, sizes: Sizes) -> None:
    window = case.layer.window
    # A scan or a global pool over a guessed size of 1 has no moving axis.
    needed = [x for x in found.guessed_axes if x in window.moving_axes or window.size == 1]
    if needed:
        by_axis = " ".join(f"--dim {axis}=SIZE" for axis in needed)
        advice = sizes.advice if sizes.failure else ""
        raise ValueError(f"the size of its input is unknown; give {advice or by_axis}")
    if 0 in window.output_shape and sizes.bound:
        raise ValueError(f"it has no window with {sizes}; give {sizes.advice}")
