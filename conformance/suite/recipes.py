"""Layers as a kernel's author thinks of them: a few traits, each of which can be drawn anew."""

import heapq
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import product
from random import Random
from typing import Literal, NamedTuple

from conformance.spec.dtypes import DTYPES, DType
from conformance.spec.form import Form
from conformance.spec.layer import Layer
from conformance.spec.mean import Mean, can_average
from conformance.spec.operand import Operand, plain_operands, promotable
from conformance.spec.padding_as import PaddingAs
from conformance.spec.quantization import QUANTIZED_TYPES
from conformance.spec.reducers import REDUCERS
from conformance.spec.window import OPTIONAL_ATTRIBUTES, Axis
from conformance.suite.draw import with_custom_init
from conformance.suite.draw_layers import draw_quantization
from conformance.suite.geometries import ANY_GEOMETRY, draw_axes, weighted

_MOST_ELEMENTS = 150_000
_MOST_GATHERED = 1_000_000
_MOST_IN_A_WINDOW = 3200
_TILES = (4, 6, 8, 8, 12, 14, 16, 16, 20, 24, 28, 32, 32, 40, 48, 56, 64, 64, 96, 112, 128, 256)

# N is the batch and C the channels. Windows move along the other letters.
ANY_LAYOUT = "any"  # the fuzzer's own geometries
LAYOUTS = {"NHWC": 30.0, "NCHW": 20.0, "W": 3.0, "HW": 3.0, "NW": 2.0, "WC": 2.0, ANY_LAYOUT: 6.0}
LAYOUTS |= dict.fromkeys(("NWC", "NCW", "NDHWC", "NCDHW", "HWC", "CHW"), 2.0)
_TYPE_WEIGHTS = {"float32": 12, "int8": 12, "uint8": 6, "float16": 3, "int32": 2, "int16": 2}
_REDUCER_WEIGHTS = {"max": 10, "mean": 10, "add": 6, "min": 3}
Padding = Literal["none", "half", "same", "same_lower", "uneven"]


class Arithmetic(NamedTuple):
    dtype: DType
    accumulator: DType
    reducer: str
    quantized: bool = False


def _arithmetics() -> Iterator[tuple[Arithmetic, float]]:
    for dtype, name in product(DTYPES.values(), [*REDUCERS, "mean"]):
        if not (can_average(dtype) if name == "mean" else dtype.family in REDUCERS[name].families):
            continue
        weight = _TYPE_WEIGHTS.get(dtype.name, 1) * _REDUCER_WEIGHTS.get(name, 1)
        yield Arithmetic(dtype, dtype, name), weight
        if dtype.name in QUANTIZED_TYPES and name in ("max", "min", "mean"):
            yield Arithmetic(dtype, dtype, name, quantized=True), weight
        if name in ("add", "max", "min") or (name == "mean" and dtype.inexact):
            for wide in DTYPES.values():
                if wide != dtype and promotable(dtype, wide):
                    is_usual = wide.name in ("int32", "float32")
                    yield Arithmetic(dtype, wide, name), weight * (0.5 if is_usual else 0.01)


ARITHMETICS = dict(_arithmetics())


class Taps(NamedTuple):
    """A window and its stride, for depth, rows and columns."""

    window: tuple[int, ...] = (1, 1, 1)
    stride: tuple[int, ...] = (1, 1, 1)
    whole_axis: Literal["", "global", "prefix", "suffix"] = ""  # in place of those


def _square(window: int, stride: int) -> Taps:
    return Taps((window,) * 3, (stride,) * 3)


class Extent(NamedTuple):
    """A kernel may cut its input into tiles, or its result."""

    length: int
    of_windows: bool = False


_SHORT = Extent(8)


@dataclass(frozen=True)
class Recipe:
    arithmetic: Arithmetic
    layout: str
    taps: Taps
    channels: int
    batch: int = 1
    depth: Extent = _SHORT
    rows: Extent = _SHORT
    columns: Extent = _SHORT
    is_square: bool = False  # it has as many columns as rows
    padding: Padding = "none"
    ceil_mode: bool = False
    dilation: tuple[int, ...] = (1, 1, 1)
    count_include_pad: bool = False
    custom_init: bool = False
    seed: int = 0  # of what no kernel is likely to decline: the init, the zero point, the edges

    def layer(self) -> Layer | None:
        """None if it would be too large to run and judge quickly, or would have no result."""
        rng = Random(self.seed)
        padding_as, arithmetic = self._padding_as, self.arithmetic
        if self.layout == ANY_LAYOUT:
            padding_as, axes = PaddingAs.PAIRS, draw_axes(rng, ANY_GEOMETRY)
        else:
            axes = [padding_as.applied_to(self._axis(letter, rng)) for letter in self.layout]
            if not _is_worth_running(axes):
                return None
        form = Form(frozenset(OPTIONAL_ATTRIBUTES), padding_as=padding_as)
        return replace(
            Layer.of(axes, self._operands(rng), form),
            mean=Mean(self.count_include_pad) if arithmetic.reducer == "mean" else None,
            quantization=draw_quantization(rng, arithmetic.dtype) if arithmetic.quantized else None,
        ).with_axes(axes)

    def with_shape_of(self, layer: Layer) -> "Recipe":
        """With the lengths that the recipe gave that layer, whatever its window becomes."""
        sizes = dict(zip(self.layout, layer.input_shape, strict=False))
        depth, rows, columns = (Extent(sizes.get(letter, 1)) for letter in "DHW")
        return replace(self, depth=depth, rows=rows, columns=columns, is_square=False)

    @property
    def _padding_as(self) -> PaddingAs:
        if self.taps.whole_axis:
            return PaddingAs.PAIRS
        if self.padding in ("same", "same_lower"):
            return PaddingAs(self.padding)
        return PaddingAs.CEIL_MODE if self.ceil_mode else PaddingAs.PAIRS

    def _operands(self, rng: Random) -> list[Operand]:
        dtype, accumulator, name, quantized = self.arithmetic
        reducer = REDUCERS["add" if name == "mean" else name]
        dtypes = [dtype, DTYPES["int32"]] if reducer.is_joint else [dtype]
        first, *payloads = plain_operands(dtypes, [reducer] * len(dtypes))
        if self.custom_init and name != "mean" and not quantized:
            first = with_custom_init(rng, first)
        return [replace(first, accumulator=accumulator), *payloads]

    def _axis(self, letter: str, rng: Random) -> Axis:
        if letter in "NC":
            return Axis(self.batch if letter == "N" else self.channels)
        at = "DHW".index(letter)
        extent = (self.depth, self.rows, self.rows if self.is_square else self.columns)[at]
        if self.taps.whole_axis == "global":
            return Axis(extent.length, extent.length)
        if self.taps.whole_axis:
            side = "low" if self.taps.whole_axis == "prefix" else "high"
            scanned = Axis(extent.length, extent.length)._replace(**{side: extent.length - 1})
            return scanned if letter == "W" else Axis(extent.length)

        axis = Axis(1, self.taps.window[at], self.taps.stride[at], 1, self.dilation[at])
        if self.padding == "half":
            axis = axis._replace(low=axis.window // 2, high=axis.window // 2)
        elif self.padding == "uneven":
            axis = axis._replace(low=rng.randrange(axis.window), high=rng.randrange(axis.window))
        one_window = max(1, axis.span - axis.low - axis.high)
        if self.padding in ("same", "same_lower"):
            one_window = 1
        if extent.of_windows or extent.length < one_window:
            size = one_window + (extent.length - 1) * axis.stride + self.seed % axis.stride
            return axis._replace(size=size)
        return axis._replace(size=extent.length)


def _is_worth_running(axes: list[Axis]) -> bool:
    return (
        math.prod(axis.size for axis in axes) <= _MOST_ELEMENTS
        and 0 < math.prod(axis.windows * axis.window for axis in axes) <= _MOST_GATHERED
        and math.prod(axis.window for axis in axes) <= _MOST_IN_A_WINDOW
    )


def _size(rng: Random, share_of_small: float) -> int:
    """Tiles come in many sizes, so any number may be an edge. Those beside a multiple often are."""
    if rng.random() < share_of_small:
        return rng.randint(1, 9)
    if rng.random() < 0.4:
        return rng.randint(10, rng.choice((40, 40, 140, 600)))
    return rng.choice(_TILES) * rng.choice((1, 1, 1, 2, 2, 3)) + rng.choice((-1, 0, 0, 1, 1, 2))


def _extent(rng: Random, share_of_small: float) -> Extent:
    return Extent(_size(rng, share_of_small), of_windows=rng.random() < 0.5)


def _taps(rng: Random) -> Taps:
    def each_axis(*choices: int) -> tuple[int, ...]:
        return tuple(rng.choices(choices, k=3))

    window = rng.choice((1, 4, 4, 5, 5, 6, 7, 7, 8, 9, 11, 13))
    wide = rng.randint(14, 33)
    options: dict[Taps, float] = {
        _square(window, rng.choice((1, 2, 3, window))): 10,
        _square(wide, rng.choice((1, 2, wide))): 4,
        Taps(each_axis(1, 2, 2, 3, 3, 4, 5, 7), each_axis(1, 1, 2, 2, 3, 4)): 14,
        Taps(whole_axis="global"): 8,
        Taps(whole_axis="prefix"): 1,
        Taps(whole_axis="suffix"): 0.5,
        _square(2, 2): 18,
        _square(2, 1): 6,
        _square(3, 2): 18,
        _square(3, 1): 16,
        _square(3, 3): 3,
    }
    return weighted(rng, options)


def _dilation(rng: Random) -> tuple[int, ...]:
    if rng.random() < 0.88:
        return 1, 1, 1
    return rng.choice(((2, 2, 2), tuple(rng.choices((1, 2, 3), k=3))))


TRAITS: dict[str, Callable[[Random], object]] = {
    "arithmetic": partial(weighted, weights=ARITHMETICS),
    "layout": partial(weighted, weights=LAYOUTS),
    "taps": _taps,
    "channels": partial(_size, share_of_small=0.4),
    "batch": lambda rng: rng.choice((1, 1, 1, 2, 3, _size(rng, share_of_small=0.3))),
    "depth": partial(_extent, share_of_small=0.8),
    "rows": partial(_extent, share_of_small=0.55),
    "columns": partial(_extent, share_of_small=0.55),
    "is_square": lambda rng: rng.random() < 0.15,
    "padding": partial(
        weighted, weights={"none": 8, "half": 5, "same": 4, "same_lower": 0.5, "uneven": 2.5}
    ),
    "ceil_mode": lambda rng: rng.random() < 0.15,
    "dilation": _dilation,
    "count_include_pad": lambda rng: rng.random() < 0.4,
    "custom_init": lambda rng: rng.random() < 0.15,
    "seed": lambda rng: rng.randrange(10**6),
}
OTHER_THAN_SHAPE = ("arithmetic", "taps", "padding", "dilation", "count_include_pad", "seed")

_FIRST_POOLS: dict[tuple[Taps, Padding], float] = {
    (_square(2, 2), "none"): 1,
    (_square(3, 1), "same"): 0.2,
    (_square(3, 2), "none"): 0.1,
    (_square(3, 2), "half"): 0.05,
    (Taps(whole_axis="global"), "none"): 0.1,
}
_FIRST_OTHERS: dict[tuple[Taps, Padding], float] = {
    **_FIRST_POOLS,
    (Taps(whole_axis="prefix"), "none"): 1,
}
_FIRST_CHANNELS = {16: 1, 64: 0.1, 3: 0.1, 1: 0.03}


@cache
def likeliest(count: int) -> list[Recipe]:
    """Small, plain layers, of which nearly any kernel takes one. The likeliest come first."""
    weighed = []
    for (arithmetic, weight), layout in product(ARITHMETICS.items(), LAYOUTS):
        geometries, channel_counts = _FIRST_POOLS, _FIRST_CHANNELS
        if "C" not in layout:
            geometries, channel_counts = _FIRST_OTHERS, {1: 1}
        for geometry, channels in product(geometries, channel_counts):
            chance = weight * LAYOUTS[layout] * geometries[geometry] * channel_counts[channels]
            weighed.append((chance, arithmetic, layout, geometry, channels))
    best = heapq.nlargest(count, weighed, key=lambda entry: entry[0])
    return [
        Recipe(arithmetic, layout, taps, channels, padding=padding)
        for _, arithmetic, layout, (taps, padding), channels in best
    ]
