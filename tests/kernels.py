"""Kernels for the function backend: some legal, and some with one mistake each.

They share no code with the harness, and work on gathered windows where it folds axis by axis.
"""

import math
from dataclasses import dataclass
from functools import partial, reduce

import ml_dtypes
import numpy as np


def is_float(array):
    return array.dtype.kind == "f" or array.dtype == ml_dtypes.bfloat16


def extreme(a, b, largest):
    if a.dtype.kind == "c":
        above = (a.real > b.real) | (a.real == b.real) & (a.imag > b.imag)
        return np.where(above == largest, a, b)
    result = (np.maximum if largest else np.minimum)(a, b)
    if is_float(a):
        result = np.where((a == 0) & (b == 0), np.where(np.signbit(a) == largest, b, a), result)
    return result


def logaddexp(a, b):
    gap = a - b
    return np.where(np.isnan(gap), a + b, np.maximum(a, b) + np.log1p(np.exp(-np.abs(gap))))


STEPS = {
    "add": np.add,
    "mul": np.multiply,
    "min": partial(extreme, largest=False),
    "max": partial(extreme, largest=True),
    "and": np.bitwise_and,
    "or": np.bitwise_or,
    "logaddexp": logaddexp,
}


@dataclass
class Axis:
    size: int
    window: int
    stride: int
    low: int
    high: int
    base: int
    dilation: int

    @property
    def dilated(self):
        return max(0, (self.size - 1) * self.base + 1)

    @property
    def room(self):
        return self.low + self.dilated + self.high - (self.window - 1) * self.dilation - 1


class Plain:
    """Init first, then each window in row-major order. A subclass changes one step."""

    def __call__(
        self, inputs, inits, reducer, window_dimensions, window_strides, padding,
        base_dilations, window_dilations,
    ):  # fmt: skip
        vectors = window_dimensions, window_strides, base_dilations, window_dilations
        if {len(v) for v in (*vectors, padding)} != {inputs[0].ndim} or min(
            sum(vectors, ()), default=1
        ) < 1:
            raise ValueError("invalid attributes")
        columns = zip(inputs[0].shape, *vectors, padding, strict=True)
        axes = self.axes([Axis(n, w, s, *pair, b, d) for n, w, s, b, d, pair in columns])
        self.inputs, self.reducer = inputs, reducer
        shape = [self.count(axis) for axis in axes]
        places = self.places(axes, shape)
        with np.errstate(all="ignore"):
            pairs = zip(inputs, inits, strict=True)
            windows = [self.gather(x.astype(init.dtype), init, places) for x, init in pairs]
            if reducer in ("argmax", "argmin"):
                start = [np.full(places.shape[1], init) for init in inits]
                results = reduce(self.pick, zip(*windows, strict=True), start)
            else:
                names = self.names([reducer] if isinstance(reducer, str) else reducer)
                results = list(map(self.total, names, windows, inits, [places] * len(inits)))
            pairs = zip(results, inits, strict=True)
            return [self.finish(np.asarray(r).reshape(shape), init) for r, init in pairs]

    def axes(self, axes):
        return axes

    def names(self, names):
        return names

    def count(self, axis):
        return max(0, axis.room // axis.stride + 1)

    def positions(self, axis, count):
        """Positions in the dilated input, by (tap, window)."""
        taps = np.arange(axis.window)[:, None] * axis.dilation
        return taps + np.arange(count) * axis.stride - axis.low

    def indices(self, axis, positions):
        real = (positions >= 0) & (positions < axis.dilated) & (positions % axis.base == 0)
        return np.where(real, positions // axis.base, -1)

    def places(self, axes, shape):
        """Flat input indices by (tap, output); -1 for init."""
        flat = np.zeros((1, 1), int)
        for axis, count in zip(axes, shape, strict=True):
            inner = self.indices(axis, self.positions(axis, count))[None, :, None, :]
            outer = flat[:, None, :, None]
            flat = np.where((outer < 0) | (inner < 0), -1, outer * axis.size + inner)
            flat = flat.reshape(flat.shape[0] * flat.shape[1], flat.shape[2] * flat.shape[3])
        return flat

    def gather(self, x, init, places):
        return np.append(x, init)[places]

    def step(self, name):
        return STEPS[name]

    def total(self, name, window, init, places):
        return reduce(self.step(name), window, np.full(window.shape[1], init))

    def pick(self, a, b):
        better = a[0] > b[0] if self.reducer == "argmax" else a[0] < b[0]
        keep = better | (a[0] == b[0]) & self.tie(a[1], b[1])
        return [np.where(keep, *pair) for pair in zip(a, b, strict=True)]

    def tie(self, left, right):
        return left < right

    def finish(self, result, init):
        return result.astype(init.dtype)


LEGAL, WRONG = {"plain": Plain()}, {}


def register(table, kernel):
    table[kernel.__name__.lower()] = kernel()
    return kernel


legal, wrong = partial(register, LEGAL), partial(register, WRONG)


@legal
class Reversed(Plain):
    def total(self, name, window, init, places):
        return self.step(name)(reduce(self.step(name), window[::-1]), init)


@legal
class Tree(Plain):
    def total(self, name, window, init, places):
        while len(window) > 1:
            half = len(window) // 2
            paired = self.step(name)(window[:half], window[half : 2 * half])
            window = np.concatenate([paired, window[2 * half :]])
        return self.step(name)(window[0], init)


@legal
class Wide(Plain):
    def total(self, name, window, init, places):
        wide = (
            np.longdouble if is_float(init) else np.clongdouble if init.dtype.kind == "c" else None
        )
        if wide and init.itemsize == 2:
            wide = np.float32
        return super().total(
            name, window.astype(wide or init.dtype), init.astype(wide or init.dtype), places
        )


@legal
class Kahan(Plain):
    """Compensated summation, with a plain sum where that leaves the finite numbers."""

    def total(self, name, window, init, places):
        plain = super().total(name, window, init, places)
        if name != "add" or not is_float(init):
            return plain
        total, lost = np.full(window.shape[1], init), np.zeros_like(plain)
        for values in window:
            term = values - lost
            following = total + term
            total, lost = following, (following - total) - term
        return np.where(np.isfinite(total), total, plain)


@legal
class InitOnce(Plain):
    """Skips padding and holes, as XLA does."""

    def total(self, name, window, init, places):
        result = np.full(window.shape[1], init)
        for values, real in zip(window, places >= 0, strict=True):
            result = np.where(real, self.step(name)(result, values), result)
        return result


@legal
class Lanes(Plain):
    """Four vector lanes, each of which starts from init."""

    def total(self, name, window, init, places):
        lanes = [Plain.total(self, name, window[lane::4], init, places) for lane in range(4)]
        return reduce(self.step(name), lanes)


@legal
class Flushing(Plain):
    def step(self, name):
        def flush(x):
            if x.dtype.kind == "c":
                return flush(np.ascontiguousarray(x).view(x.real.dtype)).view(x.dtype)
            tiny = ml_dtypes.finfo(x.dtype).tiny if is_float(x) else 0
            return np.where(np.abs(x) < tiny, x * x.dtype.type(0), x) if tiny else x

        return lambda a, b: flush(STEPS[name](flush(a), flush(b)))


@legal
class Saturating(Plain):
    def step(self, name):
        def saturate(a, b):
            if a.dtype.kind not in "iu" or name not in ("add", "mul"):
                return STEPS[name](a, b)
            exact = STEPS[name](a.astype(object), b.astype(object))
            return np.clip(exact, np.iinfo(a.dtype).min, np.iinfo(a.dtype).max).astype(a.dtype)

        return saturate


def with_axes(name, change):
    """A kernel that misreads the attributes of each axis."""

    def axes(self, axes):
        return [Axis(**vars(axis) | change(axis)) for axis in axes]

    wrong(type(name, (Plain,), {"axes": axes}))


with_axes("SwapsPadding", lambda a: {"low": a.high, "high": a.low})
with_axes("IgnoresCropping", lambda a: {"low": max(0, a.low), "high": max(0, a.high)})
with_axes("IgnoresWindowDilation", lambda a: {"dilation": 1})
with_axes("PadsBeforeDilating", lambda a: {"low": a.low * a.base, "high": a.high * a.base})
with_axes("TrailingHoles", lambda a: {"high": a.high + a.base - 1})
with_axes(
    "PaddingInEightBits", lambda a: {"low": min(a.low, 255), "high": a.high + max(0, a.low - 255)}
)


@wrong
class RoundsCountUp(Plain):
    def count(self, axis):
        return max(0, -(-axis.room // axis.stride) + 1)


@wrong
class TruncatesCount(Plain):
    """C's division rounds a negative room toward zero."""

    def count(self, axis):
        return max(0, int(axis.room / axis.stride) + 1)


@wrong
class ClampsAtEdges(Plain):
    def indices(self, axis, positions):
        return super().indices(axis, np.clip(positions, 0, max(0, axis.dilated - 1)))


@wrong
class RepeatsIntoHoles(Plain):
    def indices(self, axis, positions):
        return np.where((positions >= 0) & (positions < axis.dilated), positions // axis.base, -1)


@wrong
class HolesWhenLarge(RepeatsIntoHoles):
    def indices(self, axis, positions):
        return (RepeatsIntoHoles if self.inputs[0].size >= 4096 else Plain).indices(
            self, axis, positions
        )


@wrong
class StrideTimesDilation(Plain):
    def positions(self, axis, count):
        return super().positions(
            Axis(**vars(axis) | {"stride": axis.stride * axis.dilation}), count
        )


@wrong
class ScanIgnoresStride(Plain):
    def positions(self, axis, count):
        is_scan = axis.window == axis.size == axis.low + 1 > 1
        return super().positions(Axis(**vars(axis) | {"stride": 1}) if is_scan else axis, count)


@wrong
class PoolIgnoresChannelStride(Plain):
    def places(self, axes, shape):
        if len(axes) == 4 and axes[0].window == axes[3].window == 1:
            axes[3].stride = 1
        return super().places(axes, shape)


@wrong
class TilesIgnoreDilation(Plain):
    """Takes windows whose strides are their sizes for a reshape."""

    def places(self, axes, shape):
        if all(a.window == a.stride > 1 and not (a.low or a.high) for a in axes):
            axes = [Axis(**vars(axis) | {"dilation": 1}) for axis in axes]
        return super().places(axes, shape)


@wrong
class GlobalPoolTakesLeftovers(Plain):
    def places(self, axes, shape):
        if len(axes) == 4 and shape[1:3] == [1, 1]:
            for axis in axes[1:3]:
                axis.window += axis.room // axis.dilation
        return super().places(axes, shape)


@wrong
class InnerSuffixScanForwards(Plain):
    def axes(self, axes):
        for axis in axes[2:] if len(axes) == 3 else ():
            if axis.size == axis.window == axis.high + 1:
                axis.low, axis.high = axis.high, axis.low
        return axes


@wrong
class LongShortsDropATap(Plain):
    def total(self, name, window, init, places):
        kept = -1 if init.dtype == np.int16 and len(window) > 255 else None
        return super().total(name, window[:kept], init, places)


@wrong
class IndexInSixteenBits(Plain):
    def places(self, axes, shape):
        places = super().places(axes, shape)
        return np.where(places < 0, -1, places % 2**16)


@wrong
class PadsWithZero(Plain):
    def gather(self, x, init, places):
        return super().gather(x, np.zeros_like(init), places)


@wrong
class DropsInit(Plain):
    def total(self, name, window, init, places):
        return reduce(self.step(name), window)


@wrong
class MaxStartsAtZero(Plain):
    def total(self, name, window, init, places):
        result = super().total(name, window, init, places)
        return STEPS[name](result, np.zeros_like(result)) if name == "max" else result


@wrong
class MaxStartsAtLowestFinite(Plain):
    def total(self, name, window, init, places):
        if name == "max" and is_float(init):
            init = np.maximum(init, ml_dtypes.finfo(init.dtype).min)
        return super().total(name, window, init, places)


@wrong
class DropsUnrolledTail(Plain):
    """Long windows go eight taps at a time, and the rest is forgotten."""

    def total(self, name, window, init, places):
        kept = len(window) // 8 * 8 if len(window) > 32 else None
        return super().total(name, window[:kept], init, places)


@wrong
class RunningSum(Plain):
    """Takes differences of prefix sums."""

    def total(self, name, window, init, places):
        first = np.arange(places.shape[1])
        if (
            name != "add"
            or not is_float(init)
            or len(self.inputs) > 1
            or not np.array_equal(places, first + np.arange(len(places))[:, None])
        ):
            return super().total(name, window, init, places)
        sums = np.cumsum(np.append(init, self.inputs[0].astype(init.dtype)), dtype=init.dtype)
        return sums[first + len(places)] - sums[first] + init


@wrong
class VectorTail(Plain):
    """Leaves the last lane of a row of 16k + 1 results at init."""

    def finish(self, result, init):
        result = super().finish(result, init)
        if result.ndim and result.shape[-1] > 16 and result.shape[-1] % 16 == 1:
            result[..., -1] = init
        return result


@wrong
class WidensSmallIntegers(Plain):
    def finish(self, result, init):
        return result.astype(np.int32 if init.dtype == np.int16 else init.dtype)


@wrong
class LastIndexWins(Plain):
    def tie(self, left, right):
        return left > right


@wrong
class FirstSeenWins(Plain):
    def tie(self, left, right):
        return left < np.iinfo(left.dtype).max


class NarrowPayload(Plain):
    """Keeps the indices of argmax and argmin in too few bits."""

    def __call__(self, inputs, reducer, **op):
        if reducer in ("argmax", "argmin") and inputs[1].itemsize > self.narrow.itemsize:
            inputs = [inputs[0], inputs[1].astype(self.narrow).astype(inputs[1].dtype)]
        return super().__call__(inputs=inputs, reducer=reducer, **op)


for bits in (8, 16, 32):
    wrong(type(f"PayloadIn{bits}Bits", (NarrowPayload,), {"narrow": np.dtype(f"int{bits}")}))


@wrong
class RaisesOnNanKey(Plain):
    def pick(self, a, b):
        if np.isnan(b[0]).any():
            raise FloatingPointError("a key is NaN")
        return super().pick(a, b)


@wrong
class HalfIgnoresInit(Plain):
    def __call__(self, inputs, inits, reducer, **op):
        identities = {"add": 0, "mul": 1, "min": np.inf, "max": -np.inf, "logaddexp": -np.inf}
        if len(inputs) == 1 and inits[0].dtype == np.float16:
            inits = [np.array(identities[reducer], np.float16)]
        return super().__call__(inputs=inputs, inits=inits, reducer=reducer, **op)


@wrong
class ComplexProductIgnoresInit(Plain):
    def __call__(self, inputs, inits, reducer, **op):
        if reducer == "mul":
            inits = [np.ones_like(init) if init.dtype.kind == "c" else init for init in inits]
        return super().__call__(inputs=inputs, inits=inits, reducer=reducer, **op)


@wrong
class HighRankIgnoresFirstStride(Plain):
    def places(self, axes, shape):
        if len(axes) >= 5:
            axes[0].stride = 1
        return super().places(axes, shape)


@wrong
class CountsTruesInAByte(Plain):
    def total(self, name, window, init, places):
        if name == "add" and window.dtype == bool:
            return window.sum(axis=0, dtype=np.uint8) + init.astype(np.uint8) != 0
        return super().total(name, window, init, places)


@wrong
class SharesFirstReducer(Plain):
    def names(self, names):
        return [names[0] if {name, names[0]} == {"min", "max"} else name for name in names]


@wrong
class IgnoresAccumulator(Plain):
    def total(self, name, window, init, places):
        narrow = self.inputs[0].dtype if len(self.inputs) == 1 else init.dtype
        return super().total(name, window.astype(narrow), init.astype(narrow), places)


def with_step(name, reducers, applies, replacement):
    """A kernel whose arithmetic is wrong for some reducers and types."""

    def step(self, reducer):
        right = STEPS[reducer]
        return lambda a, b: (
            replacement(right, a, b).astype(a.dtype)
            if reducer in reducers and applies(a)
            else right(a, b)
        )

    wrong(type(name, (Plain,), {"step": step}))


def through(dtype):
    return lambda right, a, b: right(a.astype(dtype), b.astype(dtype))


def of_type(*names):
    return lambda a: a.dtype.name in names


def truncated(right, a, b):
    return (right(a.astype("f4"), b.astype("f4")).view("u4") & 0xFFFF0000).view("f4")


with_step("DropsNan", ["max"], is_float, lambda right, a, b: np.where(np.isnan(b), a, right(a, b)))
with_step("ZerosAreEqual", ["min"], is_float, lambda right, a, b: np.where(a == b, a, right(a, b)))
with_step("SumsInHalf", ["add"], of_type("float32"), through("float16"))
with_step("DemotesDoubles", ["add", "mul", "max"], of_type("float64"), through("float32"))
with_step("IntegersThroughDouble", ["add"], of_type("int64"), through("float64"))
with_step("IntegersThroughFloat", ["max", "min"], of_type("int32"), through("float32"))
with_step("UnsignedAsSigned", ["max"], of_type("uint32"), through("int32"))
with_step("TruncatesBfloat", ["add"], of_type("bfloat16"), truncated)
with_step("BoolAddIsXor", ["add"], of_type("bool"), lambda _, a, b: a ^ b)
with_step("LogicalAnd", ["and"], of_type("int32"), through("bool"))
with_step(
    "NaiveLogaddexp",
    ["logaddexp"],
    of_type("float32"),
    lambda _, a, b: np.log(np.exp(a) + np.exp(b)),
)
with_step(
    "ComplexByRealPart",
    ["max"],
    of_type("complex64"),
    lambda _, a, b: np.where(a.real >= b.real, a, b),
)
with_step(
    "ZeroTimesAnything",
    ["mul"],
    is_float,
    lambda right, a, b: np.where((a == 0) & np.isinf(b), a, right(a, b)),
)
with_step(
    "SumsStayFinite",
    ["add"],
    of_type("float32"),
    lambda right, a, b: np.nan_to_num(right(a, b), nan=math.nan),
)

globals().update(LEGAL | WRONG)
