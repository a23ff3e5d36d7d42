"""Steps and derivatives, one element at a time. Of the spec it reads only a layer's fields."""

from decimal import Decimal
from itertools import product
from typing import NamedTuple

import numpy as np


class Cell(NamedTuple):
    value: object
    origin: tuple | None  # the index of the input that it came from; None for a constant


def indices(shape):
    return product(*map(range, shape))


def number_in(text, dtype):
    words = {"true": "1", "false": "0"}
    text = words.get(text, text)
    if dtype.kind == "c":
        return dtype.type(complex(text))
    return dtype.type(int(Decimal(text)) if dtype.kind in "biu" else float(text))


def with_gaps(size, gap):
    return size + gap * max(0, size - 1)


def pad(step, shape, cells, dtype):
    axes = list(zip(shape, step.edges, step.interior, strict=True))
    grown = [low + with_gaps(size, gap) + high for size, (low, high), gap in axes]
    result = dict.fromkeys(indices(grown), Cell(number_in(step.value, dtype), None))
    for index, cell in cells.items():
        moved = tuple(
            low + i * (gap + 1) for i, (_, (low, _), gap) in zip(index, axes, strict=True)
        )
        if moved in result:
            result[moved] = cell
    return grown, result


def moved_by(step, shape):
    """The result's shape, and the indices of the input that fill it in row-major order."""
    match step.key:
        case "slice":
            ranges = list(map(range, step.start, step.limit, step.strides))
            return list(map(len, ranges)), product(*ranges)
        case "reverse":
            ranges = [range(n)[:: -1 if at in step.axes else 1] for at, n in enumerate(shape)]
            return shape, product(*ranges)
        case "reshape":
            return step.shape, indices(shape)
        case "transpose":
            result = [shape[at] for at in step.permutation]
            places = [step.permutation.index(at) for at in range(len(shape))]
            return result, (tuple(index[at] for at in places) for index in indices(result))
    assert step.key == "broadcast"
    axes = list(zip(step.dimensions, shape, strict=True))
    return step.shape, (tuple(index[at] % n for at, n in axes) for index in indices(step.shape))


def cells_at_the_window(layer, array):
    shape, dtype = array.shape, array.dtype
    cells = {index: Cell(array[index], index) for index in indices(shape)}
    for step in layer.steps:
        if step.key == "convert":
            dtype = step.target.numpy
            cells = {index: Cell(x.astype(dtype), origin) for index, (x, origin) in cells.items()}
        elif step.key == "pad":
            shape, cells = pad(step, shape, cells, dtype)
        else:
            shape, sources = moved_by(step, shape)
            cells = dict(zip(indices(shape), map(cells.get, sources), strict=True))
    return cells


def after_steps(layer, number, array):
    result = np.zeros([axis.size for axis in layer.window.axes], layer.operands[number].dtype.numpy)
    for index, cell in cells_at_the_window(layer, array).items():
        result[index] = cell.value
    return result


def windows_along(axis):
    """Each window's places: an index of the input, "fill" or "overhang"."""
    places = []
    end = with_gaps(axis.size, axis.base_dilation - 1) + axis.high
    for position in range(-axis.low, end):
        index, is_hole = divmod(position, axis.base_dilation)
        if 0 <= index < axis.size and not is_hole:
            places.append(index)
        else:
            places.append("overhang" if position >= end - axis.overhang else "fill")
    span = with_gaps(axis.window, axis.window_dilation - 1)
    starts = range(0, len(places) - span + 1, axis.stride)
    return [places[start : start + span : axis.window_dilation] for start in starts]


def picked(layer, candidates):
    """Each candidate has a cell for each operand. The first of the best wins, and NaN is best."""
    name = layer.operands[0].reducer.name

    def rank(cells):
        key = cells[0].value
        key = int(key) if key.dtype.kind in "iu" else float(key)
        payload = int(cells[1].value) if name in ("argmax", "argmin") else 0
        if key != key:
            return 0, 0, payload
        return 1, -key if name in ("max", "argmax", "select_ge") else key, payload

    return min(candidates, key=rank)[0].origin


def jacobian(layer, inputs):
    """The window's result shape, and a list of (index of a result, index of an input, divisor)."""
    operands = [cells_at_the_window(layer, array) for array in inputs]
    init = [Cell(number_in(x.init, x.dtype.numpy), None) for x in layer.operands]
    along = [windows_along(axis) for axis in layer.window.axes]
    shape, entries = list(map(len, along)), []
    for result, window in zip(indices(shape), product(*along), strict=True):
        places = list(product(*window))
        candidates = [[cells[at] for cells in operands] for at in places if at in operands[0]]
        origins, divisor = [cells[0].origin for cells in candidates], 1
        if layer.operands[0].reducer.name != "add":
            origins = [picked(layer, [*candidates, init])]
        elif layer.mean and layer.mean.count_include_pad:
            divisor = sum("overhang" not in at for at in places)
        elif layer.mean:
            divisor = len(candidates)
        entries += [(result, origin, divisor) for origin in origins if origin is not None]
    return shape, entries


def derivative(layer, inputs, direction):
    """In long doubles: the vjp or the jvp along one direction, and the size of its terms."""
    shape, entries = jacobian(layer, inputs)
    is_vjp = layer.derivative == "vjp"
    shape = inputs[0].shape if is_vjp else shape
    totals, sizes = np.zeros(shape, np.longdouble), np.zeros(shape, np.longdouble)
    for result, origin, divisor in entries:
        source, target = (result, origin) if is_vjp else (origin, result)
        term = np.longdouble(float(direction[source])) / divisor
        totals[target] += term
        sizes[target] += abs(term)
    return totals, sizes
