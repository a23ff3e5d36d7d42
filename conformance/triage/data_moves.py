"""The ways in which a case's data can be made simpler, and how simple it is."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from conformance.spec.dtypes import Array, DType, format_value
from conformance.spec.features import DATA
from conformance.suite.case import Case
from conformance.triage.moves import Candidates, Index

SMALL = 64  # up to this many elements, data is shrunk value by value
_PLAIN_DIRECTIONS = ("ones", "count")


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
    return len(case.features & DATA.keys()), *directions, *data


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
