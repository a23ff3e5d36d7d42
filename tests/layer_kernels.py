"""Kernels for means and quantized pools: legal ones, and ones with a mistake each."""

from functools import partial
from itertools import count, islice
from random import Random
from typing import NamedTuple

import numpy as np

from conformance.spec.judge import Oracle
from conformance.suite.draw import draw_cases
from conformance.suite.draw_layers import draw_layer


class Taps(NamedTuple):
    """Arrays with an axis over a window's places, and then one over the results."""

    values: np.ndarray  # zero where there is no element
    is_element: np.ndarray
    is_padding: np.ndarray  # or a hole, but not an overhang


def gather(layer, x):
    index, inside, overhangs = 0, True, False
    rank = layer.window.rank
    for at, axis in enumerate(layer.window.axes):
        taps, outputs = np.ogrid[: axis.window, : axis.windows]
        shape = [1] * 2 * rank
        shape[at], shape[rank + at] = axis.window, axis.windows
        place = (outputs * axis.stride + taps * axis.window_dilation - axis.low).reshape(shape)
        index = index * axis.size + place // axis.base_dilation
        inside = inside & (place >= 0) & (place < axis.dilated) & (place % axis.base_dilation == 0)
        overhangs = overhangs | (place >= axis.dilated + axis.high - axis.overhang)
    flat = (layer.window.size, -1) if np.size(index) else (layer.window.size, 0)
    index, inside, overhangs = (np.reshape(array, flat) for array in (index, inside, overhangs))
    values = np.append(x, x.dtype.type(0))[np.where(inside, index, -1)]
    return Taps(values, inside, ~inside & ~overhangs)


def usual_count(layer, taps):
    counted = taps.is_element | taps.is_padding if layer.mean.count_include_pad else taps.is_element
    return counted.sum(0)


def add_up(values):
    return np.add.accumulate(values, dtype=values.dtype)[-1]


def divides_last(values, counts):
    return add_up(values) / counts.astype(values.dtype)


def times_reciprocal(values, counts):
    return add_up(values[::-1]) * (values.dtype.type(1) / counts.astype(values.dtype))


def divides_first(values, counts):
    return add_up(values * (values.dtype.type(1) / counts.astype(values.dtype)))


def in_doubles(values, counts):
    return values.astype(np.float64).sum(0) / counts


def half_to_even(sums, counts):
    return np.rint(sums / counts)


def half_up(sums, counts):
    return (2 * sums + counts) // (2 * counts)


def half_away_from_zero(sums, counts):
    return np.sign(sums) * half_up(np.abs(sums), counts)


def fixed_point(sums, counts):
    multipliers = (2**48 // counts).astype(object)
    return (sums.astype(object) * multipliers + 2**47) >> 48


def pool(layer, taps, floats=divides_last, rounds=half_to_even, counts=usual_count, **mistakes):
    """`mistakes` may be an integer sum's type, `total`, and padding's `fill` or `max_fill`."""
    (operand,) = layer.operands
    with np.errstate(all="ignore"):
        if not layer.mean:
            fill = mistakes.get("max_fill", lambda _: operand.init_array)(layer)
            filled = np.where(taps.is_element, taps.values, np.array(fill, taps.values.dtype))
            has_plus_zero = ((filled == 0) & ~np.signbit(filled.astype(float))).any(0)
            best = filled.max(0)
            result = np.where((best == 0) & has_plus_zero, np.abs(best), best)
        elif operand.dtype.inexact:
            result = floats(taps.values, counts(layer, taps))
        else:
            divisors = counts(layer, taps)
            sums = taps.values.sum(0, dtype=mistakes.get("total", np.int64)).astype(np.int64)
            sums += mistakes.get("fill", layer.zero_point) * (divisors - taps.is_element.sum(0))
            result = rounds(sums, np.maximum(divisors, 1))
        return result.astype(operand.dtype.numpy).reshape(layer.result_shape)


LEGAL = {
    "divides_last": pool,
    "times_reciprocal": partial(pool, floats=times_reciprocal, rounds=half_up),
    "divides_first": partial(pool, floats=divides_first, rounds=half_away_from_zero),
    "wide": partial(pool, floats=in_doubles, rounds=fixed_point),
}
WRONG = {
    "always_counts_padding": partial(
        pool, counts=lambda _, t: (t.is_element | t.is_padding).sum(0)
    ),
    "never_counts_padding": partial(pool, counts=lambda _, taps: taps.is_element.sum(0)),
    "counts_the_overhang": partial(
        pool,
        counts=lambda layer, t: usual_count(layer, t) + (~t.is_element & ~t.is_padding).sum(0),
    ),
    "truncates": partial(pool, rounds=lambda sums, counts: np.trunc(sums / counts)),
    "rounds_down": partial(pool, rounds=np.floor_divide),
    "short_multiplier": partial(pool, rounds=lambda sums, n: (sums * (256 // n) + 128) >> 8),
    "sums_in_16_bits": partial(pool, total=np.int16),
    "pads_with_stored_zero": partial(pool, fill=0),
    "sums_in_f16": partial(pool, floats=lambda values, n: divides_last(values.astype("f2"), n)),
    "max_pads_with_zero_point": partial(pool, max_fill=lambda layer: layer.zero_point),
}


def random_layers(seed, number):
    rng = Random(seed)
    cases = (case for _ in count() for case in draw_cases(rng, draw_layer(rng), "layer"))
    return islice(cases, number)


def verdicts(kernels, case):
    inputs = case.inputs()
    oracle, taps = Oracle(case.op, inputs), gather(case.op, *inputs)
    return {name: oracle.judge([kernel(case.op, taps)]) for name, kernel in kernels.items()}
