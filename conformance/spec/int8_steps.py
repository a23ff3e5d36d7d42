"""The oracle for a float layer that a route has quantized to int8 by calibrating on its data.

The scale is the one that the data calls for. The one that the route chose plays no part, since
choosing a bad one is among the faults to be found.
"""

from collections.abc import Iterator

import numpy as np

from conformance.spec.allowed import Allowed
from conformance.spec.differences import group_by_difference
from conformance.spec.dtypes import DTYPES, Array
from conformance.spec.features import array_features, is_extreme
from conformance.spec.layer import Layer
from conformance.spec.review import Review

_STEPS = 255
_SLACK = 1 + 1 / 64  # for the float arithmetic around the integers


def has_a_scale(layer: Layer, inputs: list[Array]) -> bool:
    """A pad's value plays no part: models pad a max with -inf, and that must convert."""
    inits = [operand.init_array for operand in layer.operands if operand.has_custom_init]
    return array_features(inputs + inits).isdisjoint({"nan", "infinity", "extreme", "subnormal"})


def _is_ordinary(values: Array) -> Array:
    return np.asarray(np.isfinite(values) & ~is_extreme(values, DTYPES["float32"]))


def _step(*arrays: Array) -> float:
    """The scale of a range that holds zero and every ordinary value."""
    values = np.concatenate([array.ravel() for array in arrays]).astype(np.float64)
    ordinary = values[_is_ordinary(values)]
    width = ordinary.max(initial=0) - ordinary.min(initial=0)
    return max(float(width) / _STEPS, float(np.finfo(np.float32).tiny))


class Int8Oracle:
    """Each input may be off by half a step, and the result by one more: it may be rounded twice."""

    operands = (0,)

    def __init__(self, layer: Layer, array: Array, reference: Array) -> None:
        operand = layer.operands[0]
        self.reference, self._dtype = [reference], operand.dtype
        inputs = [array, operand.init_array]
        terms = layer.window.size + 1 if layer.reducer_names == ("add",) else 1
        self._radius = (terms * _step(*inputs) / 2 + _step(*inputs, reference)) * _SLACK
        self._is_defined = _is_ordinary(reference)  # int8 has no value for padding alone
        if layer.mean:
            self._is_defined &= layer.mean.divisors(layer.window) > 0

    def _allowed(self) -> Allowed:
        right = self.reference[0].astype(np.float64)
        low = np.where(self._is_defined, right - self._radius, -np.inf)
        high = np.where(self._is_defined, right + self._radius, np.inf)
        return Allowed(right, low, high, nan=~self._is_defined)

    def review(self, outputs: list[Array]) -> Review:
        (actual,), (right,) = outputs, self.reference
        wrong = np.flatnonzero(~self._allowed().admits(actual, self._dtype))
        lacks_init = np.zeros(wrong.size, bool)
        groups = group_by_difference(right[wrong], actual[wrong], lacks_init, self._dtype, 0)
        return Review(wrong={way: wrong[positions] for way, positions in groups.items()})

    def answers(self, element: int, divergent: bool) -> Iterator[list[Allowed]]:
        yield [self._allowed().at(element)]
