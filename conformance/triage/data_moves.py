"""The ways in which a case's data can be made simpler, and how simple it is."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from conformance.spec.derivative import Derivative
from conformance.spec.dtypes import Array, DType, format_value
from conformance.spec.features import DATA
from conformance.spec.folding import sources
from conformance.suite.case import Case
from conformance.suite.values import as_filled, exceptions_to
from conformance.triage.causes import TIES
from conformance.triage.moves import Candidates, Index

SMALL = 64  # up to this many elements, data is shrunk value by value
_PLAIN_DIRECTIONS = ("ones", "count")
_PIECES = 4  # into which the exceptions to a constant are cut


def simplicity_of_data(case: Case) -> tuple[int, ...]:
    """Less is simpler. The first number counts most."""
    if case.layer.input_size > SMALL:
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
    return len(case.features & (DATA.keys() | TIES)), *directions, *data


def refilled(case: Case, pattern: str) -> Case:
    """A joint reducer gets small payloads, since large ones may meet a fault of their own."""
    data = (pattern, "count") if case.layer.joint else (pattern,) * len(case.data)
    return replace(case, data=data)


def plainer_data(case: Case, _: Index) -> Candidates:
    inputs = case.inputs()
    for pattern in ("count", "scattered", "negative"):
        yield replace(case, data=(pattern,) * len(inputs), seed=0)
    yield replace(case, data=tuple(np.asarray(np.abs(x), x.dtype) for x in inputs))
    counted = replace(case, data=("count",) * len(inputs)).inputs()
    yield replace(case, data=tuple(np.flip(x).copy() for x in counted))
    for pattern in _PLAIN_DIRECTIONS if case.layer.derivative else ():
        yield replace(case, direction=(pattern,) * len(case.direction_sources))
    for n, (dtype, _shape) in enumerate(case.layer.input_types):
        for changed in _plainer_arrays(inputs[n], dtype):
            yield replace(case, data=(*inputs[:n], changed, *inputs[n + 1 :]))


def _plainer_arrays(array: Array, dtype: DType) -> Iterator[Array]:
    """Ever shorter runs set to 1; and then, in a small array, each value set to a plain one."""

    def filled(start: int, stop: int, value: object) -> Array:
        changed = array.copy()
        changed.flat[start:stop] = np.array(value).astype(changed.dtype)
        return changed

    length = array.size
    while length > max(1, array.size // 16):
        yield from (filled(start, start + length, 1) for start in range(0, array.size, length))
        length //= 2
    if array.size <= SMALL:
        for at in range(array.size):
            rounded = np.round(array.flat[at].real.astype(float)) if dtype.inexact else 1
            yield from (filled(at, at + 1, value) for value in (1, 0, 2, -1, rounded))


# Large arrays


def arrays_of(case: Case) -> list[Array]:
    return [*case.inputs(), *case.directions()]


def _with_array(case: Case, number: int, array: Array) -> Case:
    given, count = [*case.data, *case.direction_sources], len(case.data)
    given[number] = array
    return replace(case, data=tuple(given[:count]), direction=tuple(given[count:]))


def all_ones(case: Case, number: int) -> list[Case]:
    """`number` counts the inputs, and then the directions."""
    return [_with_array(case, number, np.ones_like(arrays_of(case)[number]))]


def nearly_constant(case: Case, number: int, index: Index) -> list[Case]:
    """Cases in which that array has fewer exceptions to a constant, or plainer ones; best first."""
    array = arrays_of(case)[number]
    one, filled = np.ones((), array.dtype), as_filled(array)
    fill = filled[0] if filled else one
    others = exceptions_to(fill, array)

    def keeping(places: Array, constant: Array = fill) -> Array:
        changed = np.full_like(array, constant)
        changed.flat[places] = array.flat[places]
        return changed

    window = _window_at(case, index)
    if filled:
        subsets = [others[at : at + 1] for at in range(others.size)]
        subsets += [np.delete(others, at) for at in range(others.size)]
    else:
        pieces = np.array_split(others, _PIECES)
        subsets = [window, *pieces, *(np.setdiff1d(others, piece) for piece in pieces)]
    fewer = (np.intersect1d(subset, others) for subset in subsets)
    arrays = [keeping(subset) for subset in fewer if subset.size < others.size]
    if filled:
        for at in others:
            if len(format_value(array.flat[at])) > len(format_value(one)):
                arrays += [_changed(array, at, value) for value in (0, 2)]
    else:  # a constant other than 1, such as -inf or a value that makes a sum overflow
        for at in (*window[:1], 0):
            arrays.insert(0, keeping(window[:0], np.array(array.flat[at])))
    distinct = {changed.tobytes(): changed for changed in arrays}
    return [_with_array(case, number, changed) for changed in distinct.values()]


def _changed(array: Array, at: int, value: int) -> Array:
    changed = array.copy()
    changed.flat[at] = value
    return changed


def _window_at(case: Case, index: Index) -> Array:
    """The flat positions in an input from which a result's element is computed, if known."""
    layer = case.layer
    if not index or layer.derivative == Derivative.VJP:
        return np.zeros(0, int)
    places = sources(layer.window, int(np.ravel_multi_index(index, layer.result_shape)))
    elements = layer.before.sources()[places[places >= 0]]
    return np.asarray(elements[elements >= 0])
