"""The oracle for a mean."""

from typing import Self

import numpy as np

from conformance.spec.bounds.bound import Bound, Totals
from conformance.spec.bounds.choice import Bounds, bounds_for_mean
from conformance.spec.dtypes import Array
from conformance.spec.layer import Layer
from conformance.spec.pieces import Piece
from conformance.spec.reduction import Reduction


class Averaging(Reduction):
    """A sum whose bounds are also told each window's divisor."""

    def __init__(self, layer: Layer, array: Array) -> None:
        assert layer.mean
        self._divisors = layer.mean.divisors(layer.window)
        super().__init__(layer, 0, array)

    def _choose_bounds(self, layer: Layer, number: int) -> Bounds:
        source = layer.input_types[number].dtype
        return bounds_for_mean(source, layer.operands[number].accumulator, layer.zero_point)

    def _start_and_identity(self, layer: Layer, number: int) -> tuple[Array, Array]:
        zero = np.array([layer.zero_point], self.dtype.numpy)
        return zero, zero

    def _narrowed(self, piece: Piece) -> Self:
        part = super()._narrowed(piece)
        part._divisors = self._divisors[piece.flat_outputs()]
        return part

    def _totals(self, bound: Bound, elements: Array | slice, padded_with_init: bool) -> Totals:
        totals = super()._totals(bound, elements, padded_with_init)
        return totals | {"divisor": self._divisors[elements]}
