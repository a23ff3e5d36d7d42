"""Whether a max's or min's gradient is one that its ties allow.

A window may give its cotangent to any of its tied elements, or share it among them. So two things
must hold. Each element gets no more and no less than its windows could give it. And the elements
of one value get, in all, what the windows with that best value have to give: that catches a kernel
which gives the whole cotangent to every tied element, or to none.

Init, padding and a pad's value keep what they are given. A window with NaN may give to anything.
"""

import math

import numpy as np

from conformance.spec.bounds.rounding import growth
from conformance.spec.dtypes import Array
from conformance.spec.layer import Layer
from conformance.spec.picks import Picks

_NOWHERE = -1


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


def is_a_fair_share(layer: Layer, picks: Picks, cotangent: Array, gradient: Array) -> Array:
    """For each element of the layer's input."""
    dtype = layer.result_types[0].dtype
    element_at = np.append(layer.before.sources(), _NOWHERE)  # by place, with init last
    rank_of = np.full(gradient.size + 1, _NOWHERE)  # by element
    rank_of[element_at] = picks.ranks
    rank_of[_NOWHERE] = _NOWHERE
    by_element, by_rank = _Range(gradient.size), _Range(picks.ranks.size)
    has_a_choice = np.zeros(gradient.size + 1, bool)

    for rivals in picks.rivals(np.arange(math.prod(layer.window.output_shape))):
        amounts, elements = cotangent[rivals.windows], element_at[rivals.places]
        may_be_lost = (rivals.might_win & (elements == _NOWHERE)).any(axis=1)
        is_certain = rivals.might_win.sum(axis=1) == 1
        row, column = np.nonzero(rivals.might_win)
        receivers = elements[row, column]
        by_element.add(receivers, amounts[row], is_certain[row])
        has_a_choice[receivers[~is_certain[row]]] = True

        plain, with_nan = ~rivals.holds_nan, rivals.holds_nan[row]
        best_ranks = picks.ranks[rivals.places].min(axis=1)
        by_rank.add(best_ranks[plain], amounts[plain], ~np.asarray(may_be_lost)[plain])
        by_rank.add(rank_of[receivers[with_nan]], amounts[row][with_nan], is_certain=False)

    error = growth(by_element.count + 2, dtype.roundoff) * by_element.size
    error += by_element.count * float(dtype.limits.tiny)
    may_overflow = ~(by_element.size + error < float(dtype.limits.max))
    values = np.append(gradient, 0).astype(np.longdouble)
    totals, total_error = np.zeros((2, picks.ranks.size + 1), np.longdouble)
    np.add.at(totals, rank_of, np.where(may_overflow, 0, values))
    np.add.at(total_error, rank_of, np.where(may_overflow, np.inf, error))
    adds_up = by_rank.admits(totals, total_error) | np.isinf(total_error)
    is_fair = (by_element.admits(values, error) | may_overflow) & adds_up[rank_of]
    return np.asarray(is_fair & has_a_choice)[:-1]
