"""The further sizes at which a layer with dynamic axes is run."""

from collections.abc import Iterable
from functools import lru_cache

from conformance.spec.layer import Layer
from conformance.spec.window import Shape


def _first_that_fits(layer: Layer, shape: Shape, at: int, sizes: Iterable[int]) -> Shape:
    for size in sizes:
        changed = (*shape[:at], size, *shape[at + 1 :])
        try:
            layer.resized(changed)
        except ValueError:
            continue
        return changed
    return shape


@lru_cache(maxsize=256)
def other_shapes(layer: Layer) -> list[Shape]:
    """A larger input, and then a smaller one if there is any that has a window."""
    larger = smaller = own = layer.input_shape
    for count, at in enumerate(layer.dynamic):
        # Each axis grows by another amount, so that two sizes cannot be mistaken for each other.
        larger = _first_that_fits(layer, larger, at, [own[at] + 3 + 2 * count])
        smaller = _first_that_fits(layer, smaller, at, [(own[at] + 1) // 2, own[at] - 1])
    return [shape for shape in (larger, smaller) if shape != own]
