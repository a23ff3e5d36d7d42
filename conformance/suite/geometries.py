"""Random shapes and windows, weighted toward where faults have been found."""

import math
from collections.abc import Callable
from random import Random
from typing import TypeVar

from conformance.spec.window import Axis, same_padding

T = TypeVar("T")
_NUDGED_FIELDS = ("window", "stride", "base_dilation", "window_dilation", "low", "high")
_MAX_GATHERED = 2_000_000
_EDGES = (7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 127, 128, 129, 255, 256, 257)
# From here a count no longer fits in 8 bits, and compilers split a window into blocks.
_VERY_LONG = (256, 257, 300, 512, 600, 1025)


def weighted(rng: Random, weights: dict[T, float]) -> T:
    return rng.choices(list(weights), list(weights.values()))[0]


def _nudge(rng: Random, axis: Axis) -> Axis:
    """Change one number a little; or shift the windows, which keeps the result's shape."""
    if rng.random() < 0.2:
        shift = rng.choice((1, -1))
        return axis._replace(low=axis.low + shift, high=axis.high - shift)
    field = rng.choice(_NUDGED_FIELDS)
    value = getattr(axis, field) + rng.choice((1, 1, 1, 2, -1, -1, -2))
    return axis._replace(**{field: value if field in ("low", "high") else max(1, value)})


def _nudged(rng: Random, axes: list[Axis], times: int) -> list[Axis]:
    for _ in range(times):
        at = rng.randrange(len(axes))
        axes[at] = _nudge(rng, axes[at])
    return axes


def _general(rng: Random) -> list[Axis]:
    rank = weighted(rng, {0: 1, 1: 8, 2: 6, 3: 3, 4: 2, 5: 1, 6: 0.7, 7: 0.5})
    largest = (1, 12, 8, 6, 5, 4, 3, 3)[rank]
    # Features are switched on for the whole op, so that many ops have only one or two.
    stride, base, dilation, pad, crop = (rng.random() < p for p in (0.4, 0.25, 0.25, 0.45, 0.2))
    reach = 3 if rank < 5 else 2

    def step(on: bool) -> int:
        return rng.randint(1, reach) if on else 1

    def edge() -> int:
        least, most = -reach if crop else 0, reach if pad else 0
        return rng.choice((0, 0, *range(least, most + 1)))

    sizes = [rng.randint(1, largest) for _ in range(rank)]
    return [
        Axis(n, rng.randint(1, min(n, 4)), step(stride), step(base), step(dilation), edge(), edge())
        for n in sizes
    ]


def _degenerate(rng: Random) -> list[Axis]:
    def axis() -> Axis:
        edges = (rng.choice((0, 0, 0, -1, -2, -3, 1, 3)) for _ in range(2))
        steps = (rng.choice((1, 1, 1, 2, 3)) for _ in range(4))
        return Axis(rng.choice((0, 1, 1, 2, 3, 3)), *steps, *edges)

    return [axis() for _ in range(rng.choice((1, 1, 2, 2, 3)))]


def _pool(rng: Random) -> list[Axis]:
    window, stride, same = rng.choice((2, 3, 3, 4)), rng.choice((1, 1, 2, 2, 3)), rng.random() < 0.6
    spatial = []
    for _ in range(rng.choice((1, 2, 2, 2, 2, 2, 3))):
        axis = Axis(rng.randint(window, 9), window, stride)
        if same != (rng.random() < 0.2):
            low, high = same_padding(axis.size, window, stride)
            axis = axis._replace(low=low, high=high)
        spatial.append(axis)
    batch, channels = Axis(rng.randint(1, 2)), Axis(rng.choice((1, 2, 3, 4, 8, 16, 17)))
    axes = [batch, *spatial, channels] if rng.random() < 0.8 else [batch, channels, *spatial]
    return _nudged(rng, axes, rng.choice((0, 0, 1, 1, 2)))


def _model_pool(rng: Random) -> list[Axis]:
    """What a framework's pooling layer can say, at sizes that reach its vector and tile code."""
    count = rng.choice((1, 2, 2, 2, 2, 2, 3))
    largest = {1: 70, 2: 20, 3: 7}[count]

    def spatial_axis() -> Axis:
        window = rng.choice((1, 2, 2, 3, 3, 3, 4, 5, 7, 9, 13))
        edge = rng.choice((0, 0, window // 2, rng.randrange(window)))
        stride, dilation = rng.choice((1, 1, 2, 2, 3, window)), rng.choice((1,) * 7 + (2, 3))
        size = rng.randint(max(1, window - 2 * edge), max(window, largest))
        return Axis(size, window, stride, 1, dilation, edge, edge)

    spatial = [spatial_axis() for _ in range(count)]
    if rng.random() < 0.6:  # a square window
        spatial = [spatial[0]._replace(size=spatial[0].size + rng.randint(0, 3)) for _ in spatial]
    if rng.random() < 0.12:  # a global one
        spatial = [Axis(axis.size, axis.size) for axis in spatial]
    batch, channels = Axis(rng.choice((1, 1, 2, 3))), Axis(rng.choice((1, 2, 3, 4, *_EDGES[:12])))
    return [batch, *spatial, channels] if rng.random() < 0.65 else [batch, channels, *spatial]


def _scan(rng: Random) -> list[Axis]:
    size = rng.choice(rng.choices((range(2, 10), _EDGES, _VERY_LONG), (6, 3, 1))[0])
    side = rng.choice(("low", "low", "high"))
    window = size if rng.random() < 0.75 else rng.randint(2, size + 1)  # or else a rolling one
    axes = [Axis(rng.randint(1, 4)) for _ in range(rng.choice((0, 0, 1, 1, 2)))]
    axes.insert(rng.randint(0, len(axes)), Axis(size, window)._replace(**{side: window - 1}))
    return _nudged(rng, axes, rng.choice((0, 0, 1, 1, 2)))


def _tiles(rng: Random) -> list[Axis]:
    """Windows side by side; or only one, as in a plain reduction."""
    count = rng.choice((1, 1, 2, 3))

    def tiled() -> Axis:
        window = rng.randint(2, 5)
        return Axis(window * count + rng.choice((0, 0, 1)), window, window)

    def idle() -> Axis:
        return Axis(rng.randint(1, 3))

    layout = rng.choice(([tiled], [tiled, tiled], [idle, tiled], [idle, tiled, tiled, idle]))
    return _nudged(rng, [axis() for axis in layout], rng.choice((0, 1, 1, 2)))


def _large(rng: Random) -> list[Axis]:
    inner = rng.choice(_EDGES)
    outer = rng.choice((256, 1024, 4096, 4096, 8192, 8192, 16384)) // inner + rng.randint(0, 1) or 1
    sizes = rng.choice(([outer, inner], [outer, inner], [outer * inner], [2, outer, inner]))
    if rng.random() < 0.4:
        sizes = rng.choice(([1, outer, inner, 1], [*sizes, 1], [1, *sizes]))
    windows = [min(size, rng.choice((1, 1, 2, 2, 3))) for size in sizes]
    axes = [Axis(n, w, rng.choice((1, w))) for n, w in zip(sizes, windows, strict=True)]
    # A fast path for large inputs tends to overlook the attributes of an axis without a window.
    idle = [at for at, axis in enumerate(axes) if axis.window == 1]
    if idle and rng.random() < 0.6:
        at = rng.choice(idle)
        overlooked = ("low", "high") if sizes[at] == 1 else ("base_dilation", "stride", "high")
        axes[at] = axes[at]._replace(**{rng.choice(overlooked): 2})
    return _nudged(rng, axes, rng.choice((0, 0, 1, 2)))


def _long(rng: Random) -> list[Axis]:
    window = rng.choice(rng.choice((_EDGES, _VERY_LONG)))
    size = window + rng.choice((0, rng.randint(1, 40), rng.randint(1, 40)))
    axes = [Axis(size, window, rng.choice((1, 1, 2, 7, window)))]
    if rng.random() < 0.4:
        # The windows slide in from the padding, so some window holds each number of elements.
        axes = [Axis(size, window)._replace(low=window - 1)]
    if rng.random() < 0.4:
        size = rng.randint(1, 5)
        axes.insert(rng.randint(0, 1), Axis(size, rng.randint(1, size)))
    return _nudged(rng, axes, rng.randint(0, 2))


def _wide(rng: Random) -> list[Axis]:
    """One number that does not fit in 8 bits, or a size that does not fit in 16."""
    field = rng.choice(("size", "stride", "base_dilation", "window_dilation", "low", "high"))
    axis = Axis(700 if field in ("stride", "window_dilation") else 3, 2)
    number = rng.randint(257, 300)
    return [axis._replace(**{field: number + 2**16 if field == "size" else number})]


Geometries = dict[Callable[[Random], list[Axis]], float]  # with their weights
ANY_GEOMETRY: Geometries = {
    _general: 7,
    _degenerate: 3,
    _pool: 3,
    _scan: 3,
    _tiles: 2,
    _large: 1.5,
    _long: 2,
    _wide: 0.3,
}
FAST_PATHS: Geometries = {_pool: 5, _large: 4, _scan: 1, _tiles: 1}
AVERAGED: Geometries = {_model_pool: 10, _pool: 6, _tiles: 3, _general: 2, _long: 1}


def draw_axes(rng: Random, geometries: Geometries) -> list[Axis]:
    while True:
        axes = weighted(rng, geometries)(rng)
        if math.prod(max(1, axis.windows) * axis.span for axis in axes) <= _MAX_GATHERED:
            return axes
