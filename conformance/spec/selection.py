"""The oracle for reducers that pick one element of the window by comparing keys."""

from collections import Counter
from collections.abc import Iterator
from functools import reduce

import numpy as np

from conformance.spec.allowed import Allowed, exactly
from conformance.spec.differences import difference_codes
from conformance.spec.dtypes import Array, identical, parts
from conformance.spec.op import Op
from conformance.spec.reduction import FLUSH
from conformance.spec.windows import fold, pad, sources

_ENOUGH = 64  # wrong elements that differ in the same way


class Selection:
    """Joint reducers, and complex min and max, which compare (real, imaginary).

    Any of the equally good elements may be picked. With a NaN key in the window, comparing is no
    longer associative, so any element may be.
    """

    def __init__(self, op: Op, operands: tuple[int, ...], inputs: list[Array]) -> None:
        self.op, self.operands = op, operands
        self.reducer = op.reducers[operands[0]]
        # Init comes last, which is where the -1 of `sources` points.
        self.pools = [
            np.append(inputs[n], op.init_arrays[n]).astype(op.accumulators[n].numpy)
            for n in operands
        ]
        self.reference = self._best()

    def _keys(self, pools: list[Array]) -> list[Array]:
        """Sort keys, most significant first; the least is the best."""
        keys = parts(pools[0])
        if self.reducer.name in ("max", "argmax", "select_ge"):
            keys = [-key if key.dtype.kind == "f" else ~key for key in keys]
        return [*keys, pools[1]] if self.reducer.indexed else keys

    def _best(self) -> list[Array]:
        order = np.lexsort(self._keys(self.pools)[::-1])
        places = np.argsort(order)
        padded = pad(self.op, places[:-1].reshape(self.op.shape), places[-1])
        best = order[np.minimum(fold(self.op, np.minimum, padded), places[-1])]
        return [pool[best] for pool in self.pools]

    def _flushed(self, arrays: list[Array]) -> list[Array]:
        flushed = [array.copy() for array in arrays]
        for n, array in zip(self.operands, flushed, strict=True):
            dtype = self.op.dtypes[n]
            if dtype.inexact:
                real = array.view(array.real.dtype)
                real[np.abs(real) < dtype.limits.tiny] = 0
        return flushed

    def _candidates(self, index: int, flush: bool) -> list[Array]:
        members = np.append(sources(self.op, index), -1)
        pools = [pool[members] for pool in self.pools]
        pools = self._flushed(pools) if flush else pools
        keys = self._keys(pools)
        best = np.ones(members.size, bool)
        if not any(np.isnan(key).any() for key in keys):
            for key in keys:
                best &= key == key[best].min()
        return [pool[best] for pool in pools]

    def _explains(self, outputs: list[Array], index: int, flush: bool) -> bool:
        picked = [output[index : index + 1] for output in outputs]
        picked = self._flushed(picked) if flush else picked
        candidates = self._candidates(index, flush)
        return bool(reduce(np.logical_and, map(identical, candidates, picked)).any())

    def _holds_subnormal(self, index: int) -> bool:
        pools = [pool[np.append(sources(self.op, index), -1)] for pool in self.pools]
        pairs = zip(pools, self._flushed(pools), strict=True)
        return any(((pool != flushed) & (pool == pool)).any() for pool, flushed in pairs)

    def check(self, outputs: list[Array]) -> tuple[Array, dict[str, int]]:
        same = reduce(np.logical_and, map(identical, outputs, self.reference))
        differing = np.flatnonzero(~same)
        codes = [
            difference_codes(right[differing], actual[differing], self.op.accumulators[n]).tolist()
            for n, right, actual in zip(self.operands, self.reference, outputs, strict=True)
        ]
        wrong: list[int] = []
        reasons: dict[str, int] = {}
        seen = Counter[tuple[int, ...]]()
        for index, way in zip(differing.tolist(), zip(*codes, strict=True), strict=True):
            if seen[way] == _ENOUGH or self._explains(outputs, index, flush=False):
                continue
            if self._holds_subnormal(index) and self._explains(outputs, index, flush=True):
                reasons.setdefault(FLUSH, index)
            else:
                wrong.append(index)
                seen[way] += 1
        return np.array(wrong, np.int64), reasons

    def answers(self, index: int, divergent: bool) -> Iterator[list[Allowed]]:
        for flush in (False, True) if divergent and self._holds_subnormal(index) else (False,):
            columns = [part for pool in self._candidates(index, flush) for part in parts(pool)]
            for row in zip(*columns, strict=True):
                yield [exactly(value) for value in row]
