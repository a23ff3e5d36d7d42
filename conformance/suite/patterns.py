"""Named input data.

Each value depends only on the pattern, the seed, the type and its position. The pattern `exact`
also looks at the reducer and at how long the window is.
"""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

from conformance.spec.dtypes import Array, DType
from conformance.spec.layer import Layer, TensorType

_MOST_REMEMBERED = 200_000  # elements
_BLOCK = 2**15  # elements drawn at once, so that the work stays in the cache


def _terms_in_a_window(layer: Layer) -> int:
    return math.prod(max(1, min(axis.window, axis.size)) for axis in layer.window.axes)


def needs_exact_data(layer: Layer) -> bool:
    """Whether the window is so long that, on ordinary data, the bound could hide a lost term."""
    terms = _terms_in_a_window(layer)
    for operand in layer.operands:
        reducer, dtype = operand.reducer, operand.accumulator
        if reducer.name not in ("add", "mul", "logaddexp"):
            continue
        if layer.mean and not dtype.inexact:
            loose = False  # its sum is exact
        elif not dtype.inexact:
            loose = terms > 16  # `random` overflows from here on, and bools are all alike
        elif reducer.name == "mul":
            loose = terms >= 256 or terms**2 * dtype.roundoff >= 1 / 16  # it leaves the range
        else:
            loose = terms**2 * dtype.roundoff >= 1 / 16
        if loose:
            return True
    return False


class _Draw:
    """SplitMix64 of each position; NumPy's own generators may change between releases."""

    def __init__(self, layer: Layer, operand: int, dtype: DType, seed: int, at: range) -> None:
        self.positions, self.size, self.dtype = np.arange(at.start, at.stop), len(at), dtype
        self.accumulator = layer.operands[operand].accumulator
        self.reducer = layer.reducer_names[operand]
        self.terms = _terms_in_a_window(layer)
        self._stream = seed * 16

    def bits(self) -> Array:
        self._stream += 1
        offset = np.uint64(self._stream * 0xD1342543DE82EF95 % 2**64)
        z = self.positions.view(np.uint64) * np.uint64(0x9E3779B97F4A7C15) + offset
        z = (z ^ (z >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
        z = (z ^ (z >> 27)) * np.uint64(0x94D049BB133111EB)
        return np.asarray(z ^ (z >> 31))

    def below(self, bound: int) -> Array:
        return (self.bits() % np.uint64(bound)).astype(np.int64)

    def choice(self, *values: Any) -> Array:
        return np.array(values, float if self.dtype.inexact else object)[self.below(len(values))]

    def sprinkle(self, values: Array, into: Array, one_in: int) -> Array:
        return np.where(self.below(one_in) == 0, values, into)

    @property
    def signed(self) -> bool:
        return bool(self.dtype.range[0])


def _scattered(draw: _Draw) -> Array:
    """Whole numbers, small enough that sums stay exact, and varied enough to reveal position."""
    bound = 2 if draw.dtype.family == "bool" else 29 if draw.dtype.itemsize < 4 else 997
    return draw.below(bound) - (bound // 2 if draw.signed else 0)


def _negative(draw: _Draw) -> Array:
    if draw.dtype.family == "bool":
        return np.asarray(draw.below(8) > 0)
    return -1 - np.abs(_scattered(draw))  # an unsigned type wraps to its largest values


def _random(draw: _Draw) -> Array:
    if draw.dtype.inexact:
        mantissa = 1 + (draw.bits() >> 12) * 2.0**-52
        return np.asarray(mantissa * draw.choice(0.5, 1, -0.5, -1))
    if draw.dtype.family == "bool":
        return draw.below(2)
    # Four bits short of the type, so that short sums do not overflow.
    return draw.bits().view(np.int64 if draw.signed else np.uint64) >> 68 - draw.dtype.limits.bits


def _extremes(draw: _Draw) -> Array:
    if draw.dtype.family == "bool":
        return draw.below(2)
    top = draw.dtype.limits.max
    if draw.dtype.inexact:
        top, tiny = float(top), float(draw.dtype.limits.tiny)
        return draw.choice(top, -top, top / 4, -top / 4, tiny, 1, -1, 0)
    bottom = draw.dtype.limits.min
    return draw.choice(top, top - 1, bottom, bottom + 1, top // 2 + 1, top // 2, 0, 1)


def _full_range(draw: _Draw) -> Array:
    if draw.dtype.family != "integer":
        return _random(draw)
    return draw.bits()  # which wraps to fit


def _near_limit(draw: _Draw, highest: bool) -> Array:
    """A sum of these outgrows a narrow accumulator as soon as any sum can."""
    if draw.dtype.family != "integer":
        return np.abs(_random(draw)) * (1 if highest else -1)
    steps = draw.below(8).astype(draw.dtype.numpy)
    return draw.dtype.limits.max - steps if highest else draw.dtype.limits.min + steps


def _cancelling(draw: _Draw) -> Array:
    large = 4 / draw.dtype.roundoff
    return draw.sprinkle(draw.choice(large, -large), draw.choice(1, 2, 3), 2)


def _subnormals(draw: _Draw) -> Array:
    step, tiny = float(draw.dtype.limits.smallest_subnormal), float(draw.dtype.limits.tiny)
    return draw.choice(step, -step, 3 * step, tiny / 2, -tiny / 4, tiny, 0, 1)


def _sparse(draw: _Draw) -> Array:
    marks = draw.choice(1, -1 if draw.signed else 1)
    return draw.sprinkle(marks, np.zeros(draw.size, int), 8)


def _units(draw: _Draw) -> Array:
    rare = draw.choice(2, 0.5) if draw.dtype.inexact else draw.choice(3, 2)
    return draw.sprinkle(rare, draw.choice(1, 1, -1 if draw.signed else 1), 8)


def _exact(draw: _Draw) -> Array:
    """As dense as it can be while no partial result rounds or overflows."""

    def about(count: float, marks: Array, background: Array) -> Array:
        """About `count` marks in each window."""
        return draw.sprinkle(marks, background, math.ceil(draw.terms / count))

    signs = draw.choice(1, 1, -1 if draw.signed else 1)
    wide = draw.accumulator
    if wide.family == "bool":
        neutral = int(draw.reducer in ("mul", "min", "and"))
        return about(1, draw.choice(1 - neutral), draw.choice(neutral))
    if draw.reducer == "add":
        capacity = 1 / wide.roundoff if wide.inexact else wide.limits.max
        return about(capacity / 2, signs, draw.choice(0))
    if draw.reducer == "mean":  # dividing first rounds every term, so there must be few
        return about(4, signs, draw.choice(0)) if wide.inexact else _scattered(draw)
    if draw.reducer == "mul":
        return about(2, draw.choice(2, 0.5) if draw.dtype.inexact else draw.choice(2), signs)
    if draw.reducer == "logaddexp" and draw.dtype.inexact:
        return about(2, draw.choice(0, 1, 2), draw.choice(-np.inf))
    return _scattered(draw)


_Pattern = Callable[[_Draw], Array]


def _floats_only(pattern: _Pattern) -> _Pattern:
    return lambda draw: pattern(draw) if draw.dtype.inexact else _extremes(draw)


PATTERNS: dict[str, _Pattern] = {
    "count": lambda draw: draw.positions + 1,
    "index": lambda draw: draw.positions,
    "zeros": lambda draw: np.zeros(draw.size, int),
    "ones": lambda draw: np.ones(draw.size, int),
    "scattered": _scattered,
    "negative": _negative,
    "ties": lambda draw: draw.below(3),
    "sparse": _sparse,
    "units": _units,
    "exact": _exact,
    "random": _random,
    "extremes": _extremes,
    "full_range": _full_range,
    "near_highest": lambda draw: _near_limit(draw, highest=True),
    "near_lowest": lambda draw: _near_limit(draw, highest=False),
    "cancelling": _floats_only(_cancelling),
    "with_nan": _floats_only(lambda d: d.sprinkle(d.choice(np.nan), _scattered(d), 6)),
    "with_inf": _floats_only(lambda d: d.sprinkle(d.choice(np.inf, -np.inf), _scattered(d), 3)),
    "minus_inf": _floats_only(lambda d: d.sprinkle(_scattered(d), d.choice(-np.inf), 6)),
    "plus_inf": _floats_only(lambda d: d.sprinkle(_scattered(d), d.choice(np.inf), 6)),
    "signed_zeros": _floats_only(lambda draw: draw.choice(0.0, -0.0, -0.0)),
    "subnormals": _floats_only(_subnormals),
}


def generate(pattern: str, layer: Layer, operand: int, wanted: TensorType, seed: int) -> Array:
    """An operand's input, or its tangent or cotangent."""
    if math.prod(wanted.shape) > _MOST_REMEMBERED:
        return _generate(pattern, layer, operand, wanted, seed)
    return _remembered(pattern, layer, operand, wanted, seed).copy()


def _generate(pattern: str, layer: Layer, operand: int, wanted: TensorType, seed: int) -> Array:
    array = np.empty(math.prod(wanted.shape), wanted.dtype.numpy)
    for start in range(0, array.size, _BLOCK):
        at = range(start, min(start + _BLOCK, array.size))
        array[at.start : at.stop] = _values(pattern, _Draw(layer, operand, wanted.dtype, seed, at))
    return array.reshape(wanted.shape)


def _values(pattern: str, draw: _Draw) -> Array:
    values = PATTERNS[pattern](draw)
    if draw.dtype.family == "bool":
        values = values % 2
    with np.errstate(over="ignore"):
        array = values.astype(draw.dtype.numpy)
    exact_product = pattern == "exact" and draw.reducer == "mul"
    real_only = exact_product or pattern in ("count", "index", "ones", "units")
    if draw.dtype.family == "complex" and not real_only:
        array.imag = PATTERNS[pattern](draw)
    return array


# A case's data is asked for several times in a row: to run it, to judge it, and for its features.
_remembered = lru_cache(maxsize=64)(_generate)
