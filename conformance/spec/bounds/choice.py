"""Which bounds go with a reducer and a type."""

from dataclasses import dataclass

import numpy as np

from conformance.spec.bounds import exact, logsumexp, means, products, saturation, sums
from conformance.spec.bounds.bound import Bound
from conformance.spec.dtypes import DType

# The reasons for which a result is `divergent`.
INIT_COUNT = "init applied another number of times"
OVERFLOW = "integer overflow that does not wrap"
FLUSH = "flushed subnormals"
ZERO_SIGN = "sign of a zero sum"
ORDER = "rounding that only a worst-case order of operations explains"
TIE = "another of the tied pairs"
OPEN_PICK = "a tie or a NaN, which leaves open where the derivative goes"

_UFUNCS: dict[str, np.ufunc] = {
    "add": np.add,
    "mul": np.multiply,
    "min": np.minimum,
    "max": np.maximum,
    "and": np.bitwise_and,
    "or": np.bitwise_or,
}


@dataclass(frozen=True)
class Bounds:
    reference: Bound  # only its `value` is used
    passing: Bound
    departures: dict[str, Bound]  # by reason, in the order in which they are tried


def subnormal_below(source: DType, dtype: DType) -> float:
    """An input may be flushed before or after it is converted to the accumulator's type."""
    return max(float(each.limits.tiny) for each in (source, dtype) if each.inexact)


def bounds_for(reducer: str, source: DType, dtype: DType) -> Bounds:
    """The bounds for reducing inputs of type `source` in an accumulator of type `dtype`."""
    if not dtype.inexact:
        return _whole_numbers(reducer, dtype)
    tiny = subnormal_below(source, dtype)
    if reducer == "add":
        return _sums(dtype, tiny)
    if reducer == "mul":
        return _products(dtype, tiny)
    if reducer == "logaddexp":
        close: Bound = logsumexp.CloseLogSumExp(dtype)
        return Bounds(close, close, {ORDER: logsumexp.LogSumExp(dtype)})
    extremum = exact.Extremum(dtype, _UFUNCS[reducer])
    flushed = exact.FlushedExtremum(dtype, _UFUNCS[reducer], tiny)
    return Bounds(extremum, extremum, {FLUSH: flushed})


def bounds_for_mean(source: DType, dtype: DType, zero_point: int) -> Bounds:
    if not dtype.inexact:
        nearest = means.IntegerMean(dtype, zero_point)
        return Bounds(nearest, nearest, {})
    close = means.CloseFloatMean(dtype)
    flushed = means.FloatMean(dtype, flushed_below=subnormal_below(source, dtype))
    return Bounds(close, close, {ORDER: means.FloatMean(dtype), FLUSH: flushed})


def bounds_for_gradient(dtype: DType, rounds_its_terms: bool) -> Bounds:
    """A gradient is a sum of cotangents, whose zero may have either sign.

    After a divide or a convert, the terms themselves are rounded, like those of a mean.
    """
    as_a_mean = bounds_for_mean(dtype, dtype, zero_point=0)
    if rounds_its_terms:
        return as_a_mean
    departures = {ORDER: sums.Sum(dtype), FLUSH: as_a_mean.departures[FLUSH]}
    return Bounds(sums.ExactSum(dtype), sums.CloseSumWithEitherZero(dtype), departures)


def _whole_numbers(reducer: str, dtype: DType) -> Bounds:
    wrapping = exact.Exact(dtype, _UFUNCS[reducer])
    departures: dict[str, Bound] = {}
    if reducer == "add":
        departures[OVERFLOW] = saturation.SaturatingSum(dtype)
    if reducer == "mul":
        departures[OVERFLOW] = saturation.SaturatingProduct(dtype)
    return Bounds(wrapping, wrapping, departures)


def _sums(dtype: DType, tiny: float) -> Bounds:
    def for_type(real_sum: Bound) -> Bound:
        return sums.ByParts(dtype, real_sum) if dtype.family == "complex" else real_sum

    departures = {
        ZERO_SIGN: for_type(sums.CloseSumWithEitherZero(dtype)),
        ORDER: for_type(sums.Sum(dtype)),
        FLUSH: for_type(sums.FlushedSum(dtype, tiny)),
    }
    return Bounds(for_type(sums.ExactSum(dtype)), for_type(sums.CloseSum(dtype)), departures)


def _products(dtype: DType, tiny: float) -> Bounds:
    close: Bound
    departures: dict[str, Bound]
    if dtype.family == "complex":
        close = products.CloseComplexProduct(dtype)
        departures = {
            ORDER: products.ComplexProduct(dtype),
            FLUSH: products.ComplexProduct(dtype, flushed_below=tiny),
        }
    else:
        close = products.CloseProduct(dtype)
        departures = {ORDER: products.Product(dtype), FLUSH: products.FlushedProduct(dtype, tiny)}
    return Bounds(close, close, departures)
