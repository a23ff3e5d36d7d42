"""The oracle for an operand that is reduced on its own."""

import math
from collections.abc import Iterator
from copy import copy
from dataclasses import replace
from functools import reduce
from typing import Self

import numpy as np

from conformance.spec import pieces
from conformance.spec.allowed import Allowed
from conformance.spec.bounds.bound import Bound, Totals, WindowValues
from conformance.spec.bounds.choice import INIT_COUNT, Bounds, bounds_for
from conformance.spec.differences import Difference, group_by_difference
from conformance.spec.dtypes import Array, parts
from conformance.spec.folding import sources
from conformance.spec.init_counts import likely_counts
from conformance.spec.layer import Layer
from conformance.spec.operand import Operand
from conformance.spec.review import Review

_PAIRS_AT_ONCE = 2**18  # of an element and a count of init
_COUNTS_LISTED = 96  # of init, in one element's answers; the higher ones are taken together
_MOST_LISTED = 256  # values of a bound with gaps that are each tried
_CLOSER_LOOKS = 256  # elements of one result that are held against a bound's gaps


def _arithmetic(operand: Operand) -> str:
    return operand.reducer.on_bool if operand.dtype.family == "bool" else operand.reducer.name


class Reduction:
    """All arrays that go in and out are flat, in row-major order."""

    def __init__(self, layer: Layer, number: int, array: Array) -> None:
        self.window, self.operands = layer.window, (number,)
        self.dtype = layer.operands[number].accumulator
        self.bounds = self._choose_bounds(layer, number)
        self.array = array.astype(self.dtype.numpy, copy=False)
        self.init, self.identity = self._start_and_identity(layer, number)
        self.has_custom_init = bool(self.init[0] != self.identity[0])
        # Where it matters how often: init may join every element, every vector lane and the total.
        self._arithmetic = _arithmetic(layer.operands[number])
        count_matters = self.has_custom_init and self._arithmetic in ("add", "mul", "logaddexp")
        self.most_inits = 2 * layer.window.size + 64 if count_matters else 0
        self._folded: dict[tuple[Bound, bool], Totals] = {}
        self.reference = [self._reference()]

    def _choose_bounds(self, layer: Layer, number: int) -> Bounds:
        operand, source = layer.operands[number], layer.input_types[number].dtype
        return bounds_for(_arithmetic(operand), source, operand.accumulator)

    def _start_and_identity(self, layer: Layer, number: int) -> tuple[Array, Array]:
        operand, dtype = layer.operands[number], self.dtype
        identity = np.array([operand.reducer.identity(dtype)], dtype.numpy)
        return operand.init_array.astype(dtype.numpy).reshape(1), identity

    @property
    def _goes_by_pieces(self) -> bool:
        return pieces.is_large(self.window)

    def _reference(self) -> Array:
        if not self._goes_by_pieces:
            return self._rounded(self._allowed(self.bounds.reference))
        result = np.empty(math.prod(self.window.output_shape), self.dtype.numpy)
        for piece in pieces.by_outputs(self.window):
            part = self._narrowed(piece)
            result[piece.flat_outputs()] = part._rounded(part._allowed(self.bounds.reference))
        return result

    def _narrowed(self, piece: pieces.Piece) -> Self:
        """The oracle for some of the windows. It has no reference yet."""
        part = copy(self)
        part.window, part.array = piece.alone(self.array)
        part._folded = {}
        return part

    def _part(self, piece: pieces.Piece) -> Self:
        part = self._narrowed(piece)
        part.reference = [self.reference[0][piece.flat_outputs()]]
        return part

    def _totals(self, bound: Bound, elements: Array | slice, padded_with_init: bool) -> Totals:
        key = bound, padded_with_init
        if key not in self._folded:
            fill = self.init if padded_with_init else self.identity
            self._folded[key] = bound.totals(self.window, self.array, fill)
        return {name: total[elements] for name, total in self._folded[key].items()}

    def _allowed(self, bound: Bound, elements: Array | slice = slice(None)) -> list[Allowed]:
        """With init in padding and holes, and once more besides."""
        totals = self._totals(bound, elements, padded_with_init=True)
        for name, (combine, term) in bound.terms(self.init).items():
            totals[name] = combine(totals[name], term)
        return bound.allowed(totals)

    def _allowed_by_init_count(self, bound: Bound, elements: Array, counts: Array) -> list[Allowed]:
        """With padding skipped, and init applied so many times, along a new last axis.

        `counts` has a row for each element, or one for all.
        """
        totals = self._totals(bound, elements, padded_with_init=False)
        for name, (combine, term) in bound.terms(self.init).items():
            repeated = combine.accumulate(np.repeat(term, counts.max()), dtype=term.dtype)
            totals[name] = combine(totals[name][:, None], repeated[counts - 1])
        return bound.allowed(totals)

    def _admits(self, allowed: list[Allowed], actual: Array) -> Array:
        pairs = zip(allowed, parts(actual), strict=True)
        return reduce(np.logical_and, (values.admits(part, self.dtype) for values, part in pairs))

    def _rounded(self, allowed: list[Allowed]) -> Array:
        result = np.empty(allowed[0].value.shape, self.dtype.numpy)
        targets = parts(result) if self.dtype.family == "complex" else [result]
        for target, values in zip(targets, allowed, strict=True):
            target[...] = values.value
        return result

    def review(self, outputs: list[Array]) -> Review:
        (actual,) = outputs
        if not self._goes_by_pieces:
            return self._review_at_once(actual)
        parts_with_elements = (
            (self._part(p), p.flat_outputs()) for p in pieces.by_outputs(self.window)
        )
        return Review.joined(
            (part._review_at_once(actual[elements]), elements)
            for part, elements in parts_with_elements
        )

    def _review_at_once(self, actual: Array) -> Review:
        review = Review()
        suspects = np.flatnonzero(~self._admits(self._allowed(self.bounds.passing), actual))
        if suspects.size and self.most_inits:
            wrong = self._unexplained_at_any_init_count(actual, suspects, review)
        else:
            wrong = self._unexplained(actual, suspects, review)
        if wrong.size:
            review.wrong = self._by_difference(actual, wrong)
        return review

    def _by_difference(self, actual: Array, elements: Array) -> dict[Difference, Array]:
        lacks_init = np.zeros(elements.size, bool)
        if self.has_custom_init:
            bound = self.bounds.passing
            without_init = bound.allowed(self._totals(bound, elements, padded_with_init=False))
            lacks_init = self._admits(without_init, actual[elements])
        right = self.reference[0][elements]
        groups = group_by_difference(
            right, actual[elements], lacks_init, self.dtype, self.operands[0]
        )
        return {difference: elements[positions] for difference, positions in groups.items()}

    def _unexplained(self, actual: Array, suspects: Array, review: Review) -> Array:
        """The suspects that no departure explains. The reasons for the others go in the review."""
        for reason, bound in self.bounds.departures.items():
            if suspects.size:
                admitted = self._admits(self._allowed(bound, suspects), actual[suspects])
                suspects = self._settle(reason, bound, actual, suspects, admitted, review)
        return suspects

    def _unexplained_at_any_init_count(
        self, actual: Array, suspects: Array, review: Review
    ) -> Array:
        """As `_unexplained`, where init may also be applied any number of times."""
        bounds = {INIT_COUNT: self.bounds.passing, **self.bounds.departures}

        def unexplained(elements: Array, reason: str, counts: Array) -> Array:
            allowed = self._allowed_by_init_count(bounds[reason], elements, counts)
            admitted = np.asarray(self._admits(allowed, actual[elements, None]).any(axis=1))
            return self._settle(reason, bounds[reason], actual, elements, admitted, review)

        # Trying every count is slow. Most backends apply init once or twice.
        suspects = unexplained(suspects, INIT_COUNT, np.array([1, 2]))
        for reason in bounds:
            if suspects.size * self.most_inits > _PAIRS_AT_ONCE:
                suspects = unexplained(suspects, reason, self._likely_counts(actual, suspects))
        if not suspects.size:
            return suspects
        wrong = [suspects[:0]]
        step = max(1, _PAIRS_AT_ONCE // self.most_inits)
        for group in self._by_difference(actual, suspects).values():
            for start in range(0, group.size, step):
                elements = group[start : start + step]
                for reason in bounds:
                    if elements.size:
                        elements = unexplained(elements, reason, self._every_count)
                if elements.size:  # the rest of the group would add nothing to the verdict
                    wrong.append(elements)
                    break
        return np.sort(np.concatenate(wrong))

    @property
    def _every_count(self) -> Array:
        return np.arange(1, self.most_inits + 1)

    def _likely_counts(self, actual: Array, elements: Array) -> Array:
        def result_with(counts: Array) -> Array:
            allowed = self._allowed_by_init_count(self.bounds.reference, elements, counts[:, None])
            return self._rounded(allowed)[:, 0]

        is_product = self._arithmetic == "mul"
        return likely_counts(result_with, actual[elements], self.most_inits, is_product)

    def _settle(
        self,
        reason: str,
        bound: Bound,
        actual: Array,
        suspects: Array,
        admitted: Array,
        review: Review,
    ) -> Array:
        """Note the reason if it explains a suspect, and return those that it does not."""
        if bound.has_gaps and admitted.any():
            positions = np.flatnonzero(admitted)
            for position in positions[:: -(-positions.size // _CLOSER_LOOKS)]:
                element = suspects[position]
                admitted[position] = bound.can_give(
                    actual[element], self._values_in_window(element)
                )
        return review.excuse(reason, suspects, admitted)

    def _values_in_window(self, element: int) -> WindowValues:
        places = sources(self.window, element)
        return WindowValues(self.array.flat[places[places >= 0]], self.init[0], self.most_inits)

    def _around(self, element: int) -> tuple[Self, int]:
        """An oracle that is quick to ask about that element, and the element's index there."""
        if self._goes_by_pieces:
            return self._part(pieces.one_output(self.window, element)), 0
        return self, element

    def answers(self, element: int, divergent: bool) -> Iterator[list[Allowed]]:
        """One element's allowed results, and if asked all the divergent ones."""
        part, element = self._around(element)
        return part._answers(element, divergent)

    def _answers(self, element: int, divergent: bool) -> Iterator[list[Allowed]]:
        elements = np.array([element])
        bounds = [self.bounds.passing, *(self.bounds.departures.values() if divergent else ())]
        for bound in bounds:
            answer = [values.at(0) for values in self._allowed(bound, elements)]
            yield from self._without_gaps(bound, answer, element)
        for bound in bounds if divergent and self.most_inits else ():
            allowed = self._allowed_by_init_count(bound, elements, self._every_count)
            for count in range(min(self.most_inits, _COUNTS_LISTED)):
                yield [values.at(count) for values in allowed]
            if self.most_inits > _COUNTS_LISTED:
                yield [values.hull(slice(_COUNTS_LISTED, None)) for values in allowed]

    def _without_gaps(
        self, bound: Bound, answer: list[Allowed], element: int
    ) -> Iterator[list[Allowed]]:
        """Only the values that can come out, if there are few enough to try."""
        span = answer[0]
        is_whole = not self.dtype.inexact
        if not (is_whole and bound.has_gaps and span.high - span.low < _MOST_LISTED):
            yield answer
            return
        window = self._values_in_window(element)
        yield [replace(span, low=np.nan)]  # its flagged values
        for value in range(int(span.low), int(span.high) + 1):
            if bound.can_give(value, window):
                yield [Allowed(value, value, value)]

    def without_init(self, element: int) -> list[Allowed]:
        """What leaving init out gives."""
        part, element = self._around(element)
        bound, elements = self.bounds.passing, np.array([element])
        totals = part._totals(bound, elements, padded_with_init=not self.has_custom_init)
        return [values.at(0) for values in bound.allowed(totals)]
