"""The oracle for the jvp of a reducer that picks one element: the tangent follows the pick."""

from collections.abc import Iterator, Sequence

import numpy as np

from conformance.spec.allowed import Allowed
from conformance.spec.bounds.choice import FLUSH, subnormal_below
from conformance.spec.bounds.rounding import growth
from conformance.spec.differences import group_by_difference
from conformance.spec.dtypes import Array, parts
from conformance.spec.layer import Layer
from conformance.spec.picks import Picks, ways_to_pick
from conformance.spec.review import Review


def _equal(left: Array, right: Array) -> Array:
    """The sign of a zero tangent means nothing."""
    return np.asarray((left == right) | (left != left) & (right != right))


class Following:
    def __init__(self, layer: Layer, arrays: Sequence[Array], result: int, tangent: Array) -> None:
        """`arrays` and `tangent` are what the steps have made of them."""
        self.operands, self._layer, self._arrays = (result,), layer, arrays
        self._dtype = layer.result_types[result].dtype
        self._tiny = subnormal_below(layer.direction_types[result].dtype, self._dtype)
        pool = np.append(tangent, np.zeros((), tangent.dtype))  # init has the tangent zero
        (self._tangents,) = parts(pool)
        self.reference = [pool[Picks(layer, arrays).first_best()]]

    def review(self, outputs: list[Array]) -> Review:
        (actual,), (right,), review = parts(outputs[0]), parts(self.reference[0]), Review()
        suspects = np.flatnonzero(~_equal(actual, right))
        flushed = (actual[suspects] == 0) & (np.abs(right[suspects]) < self._tiny)
        suspects = review.excuse(FLUSH, suspects, flushed)
        for reason, picks in ways_to_pick(self._layer, self._arrays) if suspects.size else ():
            suspects = review.excuse(reason, suspects, self._is_a_rivals(picks, suspects, actual))
        groups = group_by_difference(
            self.reference[0][suspects],
            outputs[0][suspects],
            np.zeros(suspects.size, bool),
            self._dtype,
            self.operands[0],
        )
        review.wrong = {way: suspects[positions] for way, positions in groups.items()}
        return review

    def _is_a_rivals(self, picks: Picks, windows: Array, actual: Array) -> Array:
        """Whether each result is a tied element's tangent, or for max and min a share of those."""
        found = [np.zeros(0, bool)]
        for rivals in picks.rivals(windows):
            tangents, got = self._tangents[rivals.places], actual[rivals.windows]
            admitted = (_equal(tangents, got[:, None]) & rivals.might_win).any(axis=1)
            if not self._layer.joint:
                admitted |= self._is_a_share(tangents, rivals.might_win, got)
            found.append(np.asarray(admitted))
        return np.concatenate(found)

    def _is_a_share(self, tangents: Array, might_win: Array, actual: Array) -> Array:
        return self._shares(tangents, might_win).admits(actual, self._dtype)

    def _shares(self, tangents: Array, might_win: Array) -> Allowed:
        """An average of tied tangents. Their sum may overflow, and each share may underflow."""
        shares, finite = might_win.sum(axis=1), might_win & np.isfinite(tangents)
        tangents, relative = (
            tangents.astype(np.longdouble),
            growth(2 * shares, self._dtype.roundoff),
        )
        low = np.where(finite, tangents, np.inf).min(axis=1)
        high = np.where(finite, tangents, -np.inf).max(axis=1)
        error = relative * np.maximum(high, -low) + shares * self._tiny
        largest, is_shared = float(self._dtype.limits.max), shares > 1

        def may_overflow(terms: Array) -> Array:
            total = np.where(might_win & (terms > 0), terms, 0).sum(axis=1)
            return np.asarray(is_shared & (total * (1 + relative) > largest))

        up, down = may_overflow(tangents), may_overflow(-tangents)
        least = np.where(is_shared, np.maximum(low - error, -largest), np.nan)
        most = np.minimum(high + error, largest)
        return Allowed(low, least, most, nan=up & down, top=up, bottom=down)

    def answers(self, element: int, divergent: bool) -> Iterator[list[Allowed]]:
        values = list(parts(self.reference[0][element : element + 1])[0])
        if divergent and abs(values[0]) < self._tiny:
            values.append(0.0)
        for _, picks in ways_to_pick(self._layer, self._arrays) if divergent else ():
            (rivals,) = picks.rivals(np.array([element]))
            values += list(self._tangents[rivals.places[rivals.might_win]])
            if not self._layer.joint:
                yield [self._shares(self._tangents[rivals.places], rivals.might_win).at(0)]
        yield from ([Allowed(value, value, value, nan=np.isnan(value))] for value in values)
