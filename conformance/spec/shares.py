"""Whether a max's or min's gradient is one that its ties allow.

A window may give its cotangent to any of its tied elements, or share it among them. So two things
must hold. Each element gets no more and no less than its windows could give it. And the elements
of one value get, in all, what the windows with that best value have to give: that catches a kernel
which gives the whole cotangent to every tied element, or to none.

Init, padding and a pad's value keep what they are given. A window with NaN may give to anything.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from conformance.spec.allowed import Allowed
from conformance.spec.bounds.rounding import growth
from conformance.spec.dtypes import Array
from conformance.spec.layer import Layer
from conformance.spec.picks import Picks

_NOWHERE = -1


class Total(NamedTuple):
    """What some tied elements of a gradient must get together."""

    elements: Array  # flat indices
    low: float
    high: float


class _Range:
    """For each of some places, the least and the most that it may be given."""

    def __init__(self, size: int) -> None:
        self.low, self.high, self.size, self.count = np.zeros((4, size + 1), np.longdouble)

    def add(self, places: Array, amounts: Array, is_certain: Array | bool) -> None:
        # A NaN that goes elsewhere leaves this place as it is.
        np.add.at(self.low, places, np.where(is_certain, amounts, np.fmin(amounts, 0)))
        np.add.at(self.high, places, np.where(is_certain, amounts, np.fmax(amounts, 0)))
        np.add.at(self.size, places, np.abs(amounts))
        np.add.at(self.count, places, 1)

    def admits(self, values: Array, error: Array) -> Array:
        return np.asarray((self.low - error <= values) & (values <= self.high + error))


class Shares:
    """Arrays have an entry for each element of the layer's input, and a last one for nowhere."""

    def __init__(self, layer: Layer, picks: Picks, cotangent: Array) -> None:
        dtype, size = layer.result_types[0].dtype, layer.input_size
        element_at = np.append(layer.before.sources(), _NOWHERE)  # by place, with init last
        self._rank_of = rank_of = np.full(size + 1, _NOWHERE)
        rank_of[element_at] = picks.ranks
        rank_of[_NOWHERE] = _NOWHERE
        self._by_element = by_element = _Range(size)
        self._by_rank = by_rank = _Range(picks.ranks.size)
        self._has_a_choice = np.zeros(size + 1, bool)

        for rivals in picks.rivals(np.arange(math.prod(layer.window.output_shape))):
            amounts, elements = cotangent[rivals.windows], element_at[rivals.places]
            may_be_lost = (rivals.might_win & (elements == _NOWHERE)).any(axis=1)
            is_certain = rivals.might_win.sum(axis=1) == 1
            row, column = np.nonzero(rivals.might_win)
            receivers = elements[row, column]
            by_element.add(receivers, amounts[row], is_certain[row])
            self._has_a_choice[receivers[~is_certain[row]]] = True

            plain, with_nan = ~rivals.holds_nan, rivals.holds_nan[row]
            best_ranks = picks.ranks[rivals.places].min(axis=1)
            by_rank.add(best_ranks[plain], amounts[plain], ~np.asarray(may_be_lost)[plain])
            by_rank.add(rank_of[receivers[with_nan]], amounts[row][with_nan], is_certain=False)

        self._error = growth(by_element.count + 2, dtype.roundoff) * by_element.size
        self._error += by_element.count * float(dtype.limits.tiny)
        self._may_overflow = ~(by_element.size + self._error < float(dtype.limits.max))
        self._total_error = np.zeros(picks.ranks.size + 1, np.longdouble)
        np.add.at(self._total_error, rank_of, np.where(self._may_overflow, np.inf, self._error))

    def are_fair(self, gradient: Array) -> Array:
        """For each element of the layer's input."""
        values = np.append(gradient, 0).astype(np.longdouble)
        totals = np.zeros_like(self._total_error)
        np.add.at(totals, self._rank_of, np.where(self._may_overflow, 0, values))
        adds_up = self._by_rank.admits(totals, self._total_error) | np.isinf(self._total_error)
        is_in_range = self._by_element.admits(values, self._error) | self._may_overflow
        return np.asarray(is_in_range & adds_up[self._rank_of] & self._has_a_choice)[:-1]

    def allowed(self, element: int) -> Iterator[Allowed]:
        """What one element may get, whatever the others do. Nothing if it has no choice."""
        if self._has_a_choice[element] and self._may_overflow[element]:
            yield Allowed(0, -np.inf, np.inf, nan=True)
        elif self._has_a_choice[element]:
            ends, error = self._by_element, self._error[element]
            yield Allowed(0, ends.low[element] - error, ends.high[element] + error)

    def total_with(self, element: int) -> Total | None:
        """That of the elements with this one's value, if it is bounded and they have a choice."""
        rank = self._rank_of[element]
        error = self._total_error[rank]
        low, high = self._by_rank.low[rank] - error, self._by_rank.high[rank] + error
        if not (self._has_a_choice[element] and np.isfinite([low, high]).all()):
            return None
        return Total(np.flatnonzero(self._rank_of[:-1] == rank), float(low), float(high))
