"""Which element of each window a derivative goes through, for the reducers that pick one."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from conformance.spec.bounds.choice import FLUSH, OPEN_PICK, subnormal_below
from conformance.spec.dtypes import Array, parts
from conformance.spec.folding import fold, pad, sources
from conformance.spec.layer import Layer

INIT = -1  # its place, which is also where `sources` points for padding and holes
_PLACES_AT_ONCE = 2**21


class Rivals(NamedTuple):
    """For some windows, a row each: its places and then init, and which of those might win."""

    windows: Array
    places: Array
    might_win: Array
    holds_nan: Array


class Picks:
    """Places are flat indices into the input that the window is given."""

    def __init__(self, layer: Layer, arrays: Sequence[Array], flushed_below: float = 0) -> None:
        self._window, first = layer.window, layer.operands[0]
        pools = [np.append(a, x.init_array) for a, x in zip(arrays, layer.operands, strict=True)]
        (keys,) = parts(pools[0])
        self._is_nan = keys != keys
        if flushed_below:
            keys = np.where(np.abs(keys) < flushed_below, 0, keys)
        if first.reducer.keeps_greatest:
            keys = -keys if keys.dtype.kind == "f" else ~keys
        columns = [np.where(self._is_nan, 0, keys), ~self._is_nan]  # the last counts most
        if first.reducer.indexed:
            columns.insert(0, pools[1])

        # The sort is stable, so among equals the first element leads, and init comes last.
        self._best_first = np.lexsort(columns)
        differs = [np.diff(np.unique(c, return_inverse=True)[1][self._best_first]) for c in columns]
        self.ranks = np.empty(keys.size, np.int64)  # equal for elements that tie
        self.ranks[self._best_first] = np.cumsum(np.append(0, np.any(differs, axis=0)))

    def first_best(self) -> Array:
        """For each window, the place of its first best element, or INIT."""
        order = np.argsort(self._best_first)
        padded = pad(self._window, order[:INIT].reshape(self._window.input_shape), order[INIT])
        best = np.minimum(fold(self._window, np.minimum, np.atleast_1d(padded)), order[INIT])
        return np.where(best == order[INIT], INIT, self._best_first[best])

    def rivals(self, windows: Array) -> Iterator[Rivals]:
        step = max(1, _PLACES_AT_ONCE // self._window.size)
        for start in range(0, windows.size, step):
            some = windows[start : start + step]
            places = np.column_stack([sources(self._window, some), np.full(some.size, INIT)])
            ranks, holds_nan = self.ranks[places], self._is_nan[places].any(axis=1)
            might_win = (ranks == ranks.min(axis=1, keepdims=True)) | holds_nan[:, None]
            yield Rivals(some, places, np.asarray(might_win), np.asarray(holds_nan))


def ways_to_pick(layer: Layer, arrays: Sequence[Array]) -> Iterator[tuple[str, Picks]]:
    """By reason for divergence. Subnormal keys may compare as zero, and then tie."""
    yield OPEN_PICK, Picks(layer, arrays)
    source, dtype = layer.input_types[0].dtype, layer.operands[0].dtype
    if dtype.inexact:
        tiny = subnormal_below(source, dtype)
        sizes = np.abs(parts(np.append(arrays[0], layer.operands[0].init_array))[0])
        if ((sizes > 0) & (sizes < tiny)).any():
            yield FLUSH, Picks(layer, arrays, tiny)
