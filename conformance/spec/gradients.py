"""The oracle for a vjp: each element of the input gets the sum of the cotangents that reach it."""

import math
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from conformance.spec.allowed import Allowed
from conformance.spec.bounds.bound import Bound, Totals
from conformance.spec.bounds.choice import Bounds, bounds_for_gradient
from conformance.spec.dtypes import Array, parts
from conformance.spec.folding import fold, pad
from conformance.spec.layer import Layer
from conformance.spec.operand import Operand
from conformance.spec.picks import Picks, ways_to_pick
from conformance.spec.reducers import REDUCERS
from conformance.spec.reduction import Reduction
from conformance.spec.review import Review
from conformance.spec.shares import Shares, Total


def _scattered(combine: np.ufunc, terms: Array, places: Array, size: int, neutral: Array) -> Array:
    """Each term goes to its place. Those for the place -1 are dropped."""
    totals = np.full(size + 1, neutral, terms.dtype)
    combine.at(totals, places, terms)
    return totals[:-1]


class Gradient(Reduction):
    """A sum over the transposed window, or over the windows that pick an element."""

    def __init__(self, layer: Layer, array: Array, cotangent: Array) -> None:
        """`array` is the input as the steps give it to the window."""
        self._layer, self._at_the_window = layer, array
        dtype = layer.result_types[0].dtype
        self._cotangent, self._divisor = cotangent.reshape(-1), 1
        if layer.mean or layer.before.converts:
            self._cotangent = self._cotangent.astype(layer.operands[0].dtype.wide)
        if layer.mean:
            # Over one common divisor, this is a mean like any other.
            divisors = np.maximum(layer.mean.divisors(layer.window), 1)
            self._divisor = divisors.max(initial=1)
            self._cotangent = self._cotangent * self._divisor / divisors
        self._picks = None
        if layer.operands[0].reducer.name != "add":
            self._picks = Picks(layer, [array]).first_best()
        summing = layer.transposed_sum.with_operands([Operand.plain(dtype, REDUCERS["add"])])
        super().__init__(summing, 0, cotangent)

    def _choose_bounds(self, layer: Layer, number: int) -> Bounds:
        rounds_its_terms = bool(self._layer.mean or self._layer.before.converts)
        return bounds_for_gradient(self.dtype, rounds_its_terms)

    @property
    def _goes_by_pieces(self) -> bool:
        return False  # a pick or a step may send a term anywhere

    def _totals(self, bound: Bound, elements: Array | slice, padded_with_init: bool) -> Totals:
        key = bound, True
        if key not in self._folded:
            terms = bound.terms(np.append(self._cotangent, np.zeros((), self._cotangent.dtype)))
            self._folded[key] = {
                name: self._pulled_back(combine, term[:-1], neutral=term[-1])
                for name, (combine, term) in terms.items()
            }
        totals = {name: total[elements] for name, total in self._folded[key].items()}
        return totals | {"divisor": np.array(self._divisor)}

    def _pulled_back(self, combine: np.ufunc, terms: Array, neutral: Array) -> Array:
        layer = self._layer
        if self._picks is None:
            padded = pad(self.window, terms.reshape(self.window.input_shape), neutral)
            totals = fold(self.window, combine, np.atleast_1d(padded))
        else:
            size = math.prod(layer.window.input_shape)
            totals = _scattered(combine, terms, self._picks, size, neutral)
        if not layer.steps:
            return totals
        return _scattered(combine, totals, layer.before.sources(), layer.input_size, neutral)

    @cached_property
    def _shares(self) -> dict[str, Shares]:
        """By reason for divergence."""
        if self._picks is None:
            return {}
        (cotangent,) = parts(self._cotangent)
        ways = ways_to_pick(self._layer, [self._at_the_window])
        return {reason: Shares(self._layer, picks, cotangent) for reason, picks in ways}

    def _unexplained(self, actual: Array, suspects: Array, review: Review) -> Array:
        suspects = super()._unexplained(actual, suspects, review)
        for reason, shares in self._shares.items() if suspects.size else ():
            suspects = review.excuse(reason, suspects, shares.are_fair(parts(actual)[0])[suspects])
        return suspects

    def answers(self, element: int, divergent: bool) -> Iterator[list[Allowed]]:
        yield from super().answers(element, divergent)
        for shares in self._shares.values() if divergent else ():
            yield from ([allowed] for allowed in shares.allowed(element))

    def total_with(self, element: int) -> Total | None:
        """None where subnormals may compare as zero, since other elements are tied then."""
        first, *others = [shares.total_with(element) for shares in self._shares.values()] or [None]
        return None if others else first
