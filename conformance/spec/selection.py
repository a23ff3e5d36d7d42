"""The oracle for reducers that pick one element of the window by comparing keys."""

from collections.abc import Iterator, Sequence
from functools import cached_property, reduce
from itertools import product

import numpy as np

from conformance.spec.allowed import Allowed, exactly
from conformance.spec.bounds.choice import FLUSH, TIE, subnormal_below
from conformance.spec.differences import Difference, group_by_difference
from conformance.spec.dtypes import Array, identical, parts
from conformance.spec.folding import fold, pad, sources
from conformance.spec.layer import Layer
from conformance.spec.review import Review

_ENOUGH = 64  # wrong elements that differ in the same way
_INIT = -1  # its place in a pool, which is also where `sources` points for padding and holes


class Selection:
    """Joint reducers, and complex min and max, which compare (real, imaginary).

    Each operand has a pool: its elements in row-major order, and then its init. A pick is a place
    in the pools. A NaN key makes comparing non-associative, so its window allows any pick.
    """

    def __init__(self, layer: Layer, numbers: tuple[int, ...], inputs: Sequence[Array]) -> None:
        self.geometry, self.operands = layer.window, numbers
        self._members = [layer.operands[n] for n in numbers]
        self._sources = [layer.input_types[n].dtype for n in numbers]
        self.reducer = self._members[0].reducer
        self.pools = [
            np.append(inputs[n], member.init_array).astype(member.accumulator.numpy)
            for n, member in zip(numbers, self._members, strict=True)
        ]
        self.reference = self._best(with_init=True)

    def _keys(self, pools: list[Array]) -> list[Array]:
        """Sort keys, most significant first; the least is the best."""
        keys = parts(pools[0])
        if self.reducer.keeps_greatest:
            keys = [-key if key.dtype.kind == "f" else ~key for key in keys]
        return [*keys, pools[1]] if self.reducer.indexed else keys

    def _best(self, with_init: bool) -> list[Array]:
        """Each window's best pick. Among equals that is the first, and init comes first of all."""
        is_element = np.arange(self.pools[0].size) < self.pools[0].size - 1
        best_first = np.lexsort([is_element, *self._keys(self.pools)[::-1]])
        if not with_init:
            best_first = np.append(best_first[is_element[best_first]], is_element.size - 1)
        ranks = np.argsort(best_first)
        padded = pad(self.geometry, ranks[:_INIT].reshape(self.geometry.input_shape), ranks[_INIT])
        picks = best_first[np.minimum(fold(self.geometry, np.minimum, padded), ranks[_INIT])]
        return [pool[picks] for pool in self.pools]

    @cached_property
    def _best_without_init(self) -> list[Array]:
        return self._best(with_init=False)

    @cached_property
    def _flushed_pools(self) -> list[Array]:
        flushed = [pool.copy() for pool in self.pools]
        for source, member, pool in zip(self._sources, self._members, flushed, strict=True):
            dtype = member.accumulator
            if dtype.inexact:
                reals = pool.view(pool.real.dtype)
                subnormal = np.abs(reals.astype(np.float64)) < subnormal_below(source, dtype)
                reals[subnormal] *= 0  # which keeps the sign
        return flushed

    def _window(self, element: int) -> Array:
        """The window's places in order, and then init, which may also be applied last."""
        return np.append(sources(self.geometry, element), _INIT)

    def _tied_picks(self, window: Array, pools: list[Array]) -> Array:
        """The places in a window that nothing beats."""
        keys = self._keys([pool[window] for pool in pools])
        unbeaten = np.ones(window.size, bool)
        for key in keys:
            if np.isnan(key[unbeaten]).any():
                break
            unbeaten &= key == key[unbeaten].min()
        # A complex min or max may also let a NaN in either part win.
        return window[unbeaten | reduce(np.logical_or, map(np.isnan, keys))]

    def _passing_picks(self, window: Array) -> Array:
        tied = self._tied_picks(window, self.pools)
        keeps_the_first = self.reducer.compare in ("GE", "LE")
        if not keeps_the_first or np.isnan(self.pools[0][window]).any():
            return tied
        # The spec fixes the order of the window's elements, but init may be applied anywhere.
        return np.append(tied[0], tied[tied == _INIT][:1])

    def _holds_subnormal(self, window: Array) -> bool:
        pairs = zip(self.pools, self._flushed_pools, strict=True)
        return any(not identical(pool[window], flushed[window]).all() for pool, flushed in pairs)

    def _is_among(self, picked: list[Array], picks: Array) -> bool:
        same = [
            identical(pool[picks], value) for pool, value in zip(self.pools, picked, strict=True)
        ]
        return bool(reduce(np.logical_and, same).any())

    def _is_among_flushed(self, picked: list[Array], window: Array) -> bool:
        """Subnormals compare as zero. Each part of the pick comes out as it is, or flushed."""
        picks = self._tied_picks(window, self._flushed_pools)
        same = np.ones(picks.size, bool)
        for pool, flushed, value in zip(self.pools, self._flushed_pools, picked, strict=True):
            columns = zip(parts(pool[picks]), parts(flushed[picks]), parts(value), strict=True)
            for original, after_flushing, actual in columns:
                same &= identical(original, actual) | (after_flushing == actual)
        return bool(same.any())

    def review(self, outputs: list[Array]) -> Review:
        review = Review()
        for difference, suspects in self._by_difference(outputs).items():
            wrong = []
            for element in suspects.tolist():
                picked = [output[element : element + 1] for output in outputs]
                window = self._window(element)
                if self._is_among(picked, self._passing_picks(window)):
                    continue
                if self._is_among(picked, self._tied_picks(window, self.pools)):
                    review.divergent.setdefault(TIE, element)
                elif self._holds_subnormal(window) and self._is_among_flushed(picked, window):
                    review.divergent.setdefault(FLUSH, element)
                else:
                    wrong.append(element)
                    if len(wrong) == _ENOUGH:
                        break
            if wrong:
                review.wrong[difference] = np.array(wrong)
        return review

    def _by_difference(self, outputs: list[Array]) -> dict[Difference, Array]:
        """The elements that are not the reference. A wrong key is blamed before its payload."""
        lacks_init = reduce(np.logical_and, map(identical, outputs, self._best_without_init))
        groups: dict[Difference, Array] = {}
        unblamed = np.ones(outputs[0].size, bool)
        columns = zip(self.operands, self._members, self.reference, outputs, strict=True)
        for n, member, right, actual in columns:
            blamed = np.flatnonzero(unblamed & ~identical(right, actual))
            unblamed[blamed] = False
            found = group_by_difference(
                right[blamed], actual[blamed], lacks_init[blamed], member.accumulator, n
            )
            groups |= {difference: blamed[positions] for difference, positions in found.items()}
        return groups

    def answers(self, element: int, divergent: bool) -> Iterator[list[Allowed]]:
        """One element's allowed results, and if asked the divergent ones."""
        window = self._window(element)
        picks = self._tied_picks(window, self.pools) if divergent else self._passing_picks(window)
        yield from (list(map(exactly, values)) for values in _picked(self.pools, picks))
        if divergent and self._holds_subnormal(window):
            picks = self._tied_picks(window, self._flushed_pools)
            pairs = zip(
                _picked(self.pools, picks), _picked(self._flushed_pools, picks), strict=True
            )
            for values, flushed in pairs:
                either = [
                    (exactly(value), Allowed(after, after, after))
                    for value, after in zip(values, flushed, strict=True)
                ]
                yield from map(list, product(*either))

    def without_init(self, element: int) -> list[Allowed]:
        """What leaving init out gives."""
        (values,) = _picked(self._best_without_init, np.array([element]))
        return list(map(exactly, values))


def _picked(pools: list[Array], picks: Array) -> Iterator[tuple[Array, ...]]:
    """For each pick, every real component of every operand."""
    return zip(*(part for pool in pools for part in parts(pool[picks])), strict=True)
