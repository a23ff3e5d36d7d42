"""The exact steps that may come before a window. Compilers fold them into it."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, TypeVar

import numpy as np

from conformance.spec.dtypes import Array, DType, parse_value
from conformance.spec.folding import pad
from conformance.spec.window import Axis, Shape, Window

T = TypeVar("T")


def _with(values: Sequence[T], at: int, value: T) -> tuple[T, ...]:
    return (*values[:at], value, *values[at + 1 :])


def _without(values: Sequence[T], at: int) -> tuple[T, ...]:
    return (*values[:at], *values[at + 1 :])


def renumbered(axes: Sequence[int], removed: int) -> Shape:
    """The numbers of the axes once one is taken out."""
    return tuple(at - (at > removed) for at in axes if at != removed)


class Step(ABC):
    """In each method, `shape` is that of the step's input."""

    key: ClassVar[str]  # in case files, and as a feature

    def result_shape(self, shape: Shape) -> Shape:
        """ValueError, with the cause, if the step does not fit."""
        return shape

    @abstractmethod
    def rearrange(self, array: Array, fill: Array) -> Array:
        """Move the elements as the step does. `fill` goes where it has none to put."""

    @abstractmethod
    def written(self) -> object:
        """The value under its key."""

    @abstractmethod
    def transposed(self, shape: Shape) -> list["Step"]:
        """The steps that take a gradient from its result back to its input."""

    def simpler(self) -> Iterator["Step"]:
        return iter(())

    def axis_after(self, shape: Shape, at: int) -> int:
        """Where an axis of the input ends up. ValueError if the step needs its size as it is."""
        return at

    def resized(self, shape: Shape, at: int, size: int) -> "Step":
        """The same step, for an input with another size along that axis."""
        return self

    def without_axis(self, shape: Shape, at: int) -> "Step":
        return self

    def _check_rank(self, shape: Shape, *vectors: Sequence[object]) -> None:
        if any(len(vector) != len(shape) for vector in vectors):
            raise ValueError(f"{self.key} needs an entry for each axis of {list(shape)}")


@dataclass(frozen=True)
class Pad(Step):
    key: ClassVar[str] = "pad"
    edges: tuple[tuple[int, int], ...]  # a negative number crops
    interior: Shape
    value: str  # as text, like an init

    def as_window(self, shape: Shape) -> Window:
        """A window of one element with the same padding and holes."""
        columns = zip(shape, self.edges, self.interior, strict=True)
        return Window(
            tuple(Axis(n, 1, 1, gap + 1, 1, low, high) for n, (low, high), gap in columns)
        )

    def fill(self, dtype: DType) -> Array:
        return np.array(parse_value(self.value, dtype), dtype.numpy)

    def result_shape(self, shape: Shape) -> Shape:
        self._check_rank(shape, self.edges, self.interior)
        if min(self.interior, default=0) < 0:
            raise ValueError("a pad's interior cannot be negative")
        result = tuple(axis.padded for axis in self.as_window(shape).axes)
        if min(result, default=0) < 0:
            raise ValueError(f"the pad crops more than {list(shape)} has")
        return result

    def rearrange(self, array: Array, fill: Array) -> Array:
        return pad(self.as_window(array.shape), array, fill)

    def written(self) -> object:
        interior = {"interior": list(self.interior)} if any(self.interior) else {}
        return {"padding": list(map(list, self.edges)), **interior, "value": self.value}

    def transposed(self, shape: Shape) -> list[Step]:
        zeros = (0,) * len(shape)
        unpad = Pad(tuple((-low, -high) for low, high in self.edges), zeros, "0")
        if not any(self.interior):
            return [unpad]
        dilated = tuple(axis.dilated for axis in self.as_window(shape).axes)
        return [unpad, Slice(zeros, dilated, tuple(gap + 1 for gap in self.interior))]

    def simpler(self) -> Iterator[Step]:
        yield from (replace(self, value=value) for value in ("0", "1"))
        for at, (low, high) in enumerate(self.edges):
            yield replace(self, interior=_with(self.interior, at, self.interior[at] // 2))
            for edges in ((0, 0), (0, high), (low, 0), (int(low / 2), high), (low, int(high / 2))):
                yield replace(self, edges=_with(self.edges, at, edges))

    def without_axis(self, shape: Shape, at: int) -> Step:
        return replace(self, edges=_without(self.edges, at), interior=_without(self.interior, at))


@dataclass(frozen=True)
class Slice(Step):
    key: ClassVar[str] = "slice"
    start: Shape
    limit: Shape
    strides: Shape

    def result_shape(self, shape: Shape) -> Shape:
        self._check_rank(shape, self.start, self.limit, self.strides)
        columns = list(zip(self.start, self.limit, self.strides, shape, strict=True))
        if not all(0 <= start <= limit <= n and stride > 0 for start, limit, stride, n in columns):
            raise ValueError(
                f"slice needs 0 <= start <= limit <= {list(shape)}, and strides above 0"
            )
        return tuple(-((start - limit) // stride) for start, limit, stride, _ in columns)

    def rearrange(self, array: Array, fill: Array) -> Array:
        return np.asarray(array[tuple(map(slice, self.start, self.limit, self.strides))])

    def written(self) -> object:
        return {"start": list(self.start), "limit": list(self.limit), "strides": list(self.strides)}

    def transposed(self, shape: Shape) -> list[Step]:
        edges = []
        for n, kept, start, stride in zip(
            shape, self.result_shape(shape), self.start, self.strides, strict=True
        ):
            edges.append((start, n - start - Axis(kept, base_dilation=stride).dilated))
        return [Pad(tuple(edges), tuple(stride - 1 for stride in self.strides), "0")]

    def simpler(self) -> Iterator[Step]:
        for at, start in enumerate(self.start):
            yield replace(self, strides=_with(self.strides, at, 1))
            limit = _with(self.limit, at, self.limit[at] - start)
            yield replace(self, start=_with(self.start, at, 0), limit=limit)

    def resized(self, shape: Shape, at: int, size: int) -> Step:
        """The limit keeps its distance from the end."""
        return replace(self, limit=_with(self.limit, at, self.limit[at] + size - shape[at]))

    def without_axis(self, shape: Shape, at: int) -> Step:
        return Slice(*(_without(vector, at) for vector in (self.start, self.limit, self.strides)))


@dataclass(frozen=True)
class Transpose(Step):
    key: ClassVar[str] = "transpose"
    permutation: Shape

    def result_shape(self, shape: Shape) -> Shape:
        if sorted(self.permutation) != list(range(len(shape))):
            raise ValueError(f"transpose must name each axis of {list(shape)} once")
        return tuple(shape[at] for at in self.permutation)

    def rearrange(self, array: Array, fill: Array) -> Array:
        return array.transpose(self.permutation)

    def written(self) -> object:
        return list(self.permutation)

    def transposed(self, shape: Shape) -> list[Step]:
        return [Transpose(tuple(map(self.permutation.index, range(len(shape)))))]

    def axis_after(self, shape: Shape, at: int) -> int:
        return self.permutation.index(at)

    def without_axis(self, shape: Shape, at: int) -> Step:
        return Transpose(renumbered(self.permutation, at))


@dataclass(frozen=True)
class Reverse(Step):
    key: ClassVar[str] = "reverse"
    axes: Shape

    def result_shape(self, shape: Shape) -> Shape:
        if len(set(self.axes) & set(range(len(shape)))) < len(self.axes):
            raise ValueError(f"reverse takes axes of {list(shape)}, each at most once")
        return shape

    def rearrange(self, array: Array, fill: Array) -> Array:
        return np.asarray(np.flip(array, self.axes))

    def written(self) -> object:
        return list(self.axes)

    def transposed(self, shape: Shape) -> list[Step]:
        return [self]

    def simpler(self) -> Iterator[Step]:
        return (Reverse((at,)) for at in self.axes)

    def without_axis(self, shape: Shape, at: int) -> Step:
        return Reverse(renumbered(self.axes, at))


@dataclass(frozen=True)
class Reshape(Step):
    key: ClassVar[str] = "reshape"
    shape: Shape

    def result_shape(self, shape: Shape) -> Shape:
        if math.prod(self.shape) != math.prod(shape) or min(self.shape, default=0) < 0:
            raise ValueError(f"{list(shape)} cannot be reshaped to {list(self.shape)}")
        return self.shape

    def rearrange(self, array: Array, fill: Array) -> Array:
        return array.reshape(self.shape)

    def written(self) -> object:
        return list(self.shape)

    def transposed(self, shape: Shape) -> list[Step]:
        return [Reshape(shape)]

    def axis_after(self, shape: Shape, at: int) -> int:
        def alike(sizes: Shape) -> list[int]:
            """Only axes of size 0 or 1 can be several. They keep their order."""
            place = shape[at], math.prod(shape[:at])
            return [n for n, size in enumerate(sizes) if (size, math.prod(sizes[:n])) == place]

        if not (targets := alike(self.shape)):
            raise ValueError("the reshape splits or merges that axis")
        return targets[min(alike(shape).index(at), len(targets) - 1)]

    def resized(self, shape: Shape, at: int, size: int) -> Step:
        return Reshape(_with(self.shape, self.axis_after(shape, at), size))

    def without_axis(self, shape: Shape, at: int) -> Step:
        return Reshape(_without(self.shape, self.axis_after(shape, at)))


@dataclass(frozen=True)
class Broadcast(Step):
    key: ClassVar[str] = "broadcast"
    shape: Shape
    dimensions: Shape  # where each axis of the input goes, in rising order

    def aligned(self, shape: Shape) -> Shape:
        """The input's shape, with a 1 for each new axis."""
        sizes = dict(zip(self.dimensions, shape, strict=True))
        return tuple(sizes.get(at, 1) for at in range(len(self.shape)))

    def result_shape(self, shape: Shape) -> Shape:
        in_order = [at for at in range(len(self.shape)) if at in self.dimensions]
        if in_order != list(self.dimensions) or len(in_order) != len(shape):
            raise ValueError(f"broadcast needs a rising dimension for each axis of {list(shape)}")
        pairs = zip(self.aligned(shape), self.shape, strict=True)
        if any(after < 0 or size not in (1, after) for size, after in pairs):
            raise ValueError(f"{list(shape)} cannot be broadcast to {list(self.shape)}")
        return self.shape

    def rearrange(self, array: Array, fill: Array) -> Array:
        return np.broadcast_to(array.reshape(self.aligned(array.shape)), self.shape)

    def written(self) -> object:
        return {"shape": list(self.shape), "dimensions": list(self.dimensions)}

    def summing_window(self, shape: Shape) -> Window:
        """It adds up the copies of each element, which a gradient needs before `transposed`."""
        axes = []
        for size, after in zip(self.aligned(shape), self.shape, strict=True):
            copies = Axis(after, after) if after else Axis(0, high=1)
            axes.append(Axis(size) if size == after else copies)
        return Window(tuple(axes))

    def transposed(self, shape: Shape) -> list[Step]:
        return [Reshape(shape)]

    def simpler(self) -> Iterator[Step]:
        for at, size in enumerate(self.shape):
            for smaller in (size // 2, size - 1) if size > 1 else ():
                yield replace(self, shape=_with(self.shape, at, smaller))

    def axis_after(self, shape: Shape, at: int) -> int:
        if self.shape[self.dimensions[at]] != shape[at]:
            raise ValueError("the broadcast needs that axis to have size 1")
        return self.dimensions[at]

    def resized(self, shape: Shape, at: int, size: int) -> Step:
        return replace(self, shape=_with(self.shape, self.axis_after(shape, at), size))

    def without_axis(self, shape: Shape, at: int) -> Step:
        after = self.dimensions[at]
        return Broadcast(_without(self.shape, after), renumbered(self.dimensions, after))


@dataclass(frozen=True)
class Convert(Step):
    key: ClassVar[str] = "convert"
    source: DType
    target: DType

    @property
    def is_exact(self) -> bool:
        source, target = self.source, self.target
        if source.family == "bool" or source == target:
            return True
        if source.family == "integer" and target.inexact:
            return bool(max(map(abs, source.range)) <= 1 / target.roundoff)
        if source.family == target.family == "integer":
            return bool(target.range[0] <= source.range[0] and source.range[1] <= target.range[1])
        if not target.inexact or (source.family, target.family) == ("complex", "float"):
            return False
        # Neither f16 nor bf16 holds the other.
        return bool(source.limits.bits <= target.limits.bits and target.limits.bits > 16)

    def rearrange(self, array: Array, fill: Array) -> Array:
        return array

    def written(self) -> object:
        return self.target.name

    def transposed(self, shape: Shape) -> list[Step]:
        return [Convert(self.target, self.source)]


STEP_KEYS = tuple(
    step.key for step in (Pad, Slice, Transpose, Reverse, Reshape, Broadcast, Convert)
)
