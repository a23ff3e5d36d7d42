"""One reduce_window, valid or not: everything that a compiler sees, and no input data."""

import math
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from conformance.spec.dtypes import Array, DType, parse_value
from conformance.spec.reducers import Reducer, identities

Shape = tuple[int, ...]
VECTORS = ("window_dimensions", "window_strides", "base_dilations", "window_dilations")
ATTRIBUTES = (*VECTORS, "padding")
MAX_RANK = 16
INIT_FORMS = ("constant", "argument", "vector")


@dataclass(frozen=True)
class ValueType:
    """An MLIR type. A `None` size is dynamic and a `None` shape is unranked."""

    dtype: DType
    shape: tuple[int | None, ...] | None = ()
    form: str = "tensor"  # "scalar" and "tuple" occur only in malformed bodies

    def __str__(self) -> str:
        sizes = ["*"] if self.shape is None else ["?" if n is None else str(n) for n in self.shape]
        text = "x".join([*sizes, self.dtype.mlir])
        return text if self.form == "tensor" else f"{self.form} {text}"


@dataclass(frozen=True)
class Signature:
    """Types written out in place of those that follow from the rest of the op."""

    inputs: tuple[ValueType, ...] | None = None
    inits: tuple[ValueType, ...] | None = None
    body_arguments: tuple[ValueType, ...] | None = None
    body_results: tuple[ValueType, ...] | None = None
    results: tuple[ValueType, ...] | None = None

    def written(self) -> dict[str, tuple[ValueType, ...]]:
        return {f.name: types for f in fields(self) if (types := getattr(self, f.name)) is not None}


class Axis(NamedTuple):
    size: int
    window: int
    stride: int
    base_dilation: int
    window_dilation: int
    low: int
    high: int

    @property
    def dilated(self) -> int:
        return (self.size - 1) * self.base_dilation + 1 if self.size else 0

    @property
    def padded(self) -> int:
        """Negative when cropping takes away more than there is."""
        return self.low + self.dilated + self.high

    @property
    def span(self) -> int:
        return (self.window - 1) * self.window_dilation + 1

    @property
    def windows(self) -> int:
        return max(0, (self.padded - self.span) // self.stride + 1)


@dataclass(frozen=True)
class Op:
    shape: Shape
    dtypes: tuple[DType, ...]
    accumulators: tuple[DType, ...]  # the element types of the body and of the results
    reducers: tuple[Reducer, ...]  # a joint reducer stands once for each of its two operands
    inits: tuple[str, ...]  # as text, so that NaN equals itself and -0 differs from 0
    window_dimensions: Shape
    window_strides: Shape
    base_dilations: Shape
    window_dilations: Shape
    padding: tuple[Any, ...]  # (low, high) pairs, unless the op breaks C12
    omitted: frozenset[str] = frozenset()  # attributes that the program leaves out
    init_as: str = "constant"
    signature: Signature = Signature()

    @property
    def rank(self) -> int:
        return len(self.shape)

    @property
    def joint(self) -> bool:
        return bool(self.reducers[0].compare)

    @property
    def window_size(self) -> int:
        return math.prod(self.window_dimensions)

    @cached_property
    def axes(self) -> tuple[Axis, ...]:
        """The geometry by axis; for an invalid op, with each broken attribute at its default."""

        def mended(vector: Shape) -> list[int]:
            return [max(1, n) for n in (*vector, *[1] * self.rank)[: self.rank]]

        pairs = [p if isinstance(p, tuple) and len(p) == 2 else (0, 0) for p in self.padding]
        pairs += [(0, 0)] * self.rank
        columns = zip(self.shape, *(mended(getattr(self, key)) for key in VECTORS), strict=True)
        return tuple(Axis._make((*c, *pair)) for c, pair in zip(columns, pairs, strict=False))

    @cached_property
    def output_shape(self) -> Shape:
        return tuple(axis.windows for axis in self.axes)

    @cached_property
    def init_arrays(self) -> tuple[Array, ...]:
        pairs = zip(self.inits, self.dtypes, strict=True)
        return tuple(np.array(parse_value(text, dtype), dtype.numpy) for text, dtype in pairs)

    @cached_property
    def identities(self) -> tuple[str, ...]:
        return identities(self.reducers, self.dtypes)

    @property
    def types(self) -> dict[str, tuple[ValueType, ...]]:
        """The whole signature: what is written out, and otherwise what follows from the op."""
        scalars = tuple(ValueType(dtype) for dtype in self.accumulators)
        return {
            "inputs": tuple(ValueType(dtype, self.shape) for dtype in self.dtypes),
            "inits": tuple(ValueType(dtype) for dtype in self.dtypes),
            "body_arguments": scalars * 2,
            "body_results": scalars,
            "results": tuple(ValueType(dtype, self.output_shape) for dtype in self.accumulators),
        } | self.signature.written()

    @property
    def takes_inits(self) -> bool:
        """Whether the program receives its inits as arguments, after its inputs."""
        return self.init_as == "argument" or self.signature.inits is not None

    def at_default(self, attribute: str) -> bool:
        default = (0, 0) if attribute == "padding" else 1
        return bool(getattr(self, attribute) == (default,) * self.rank)

    def with_axes(self, axes: list[Axis] | tuple[Axis, ...]) -> "Op":
        """The same op on another geometry. An attribute stays omitted while it can."""
        size, window, stride, base, dilation, low, high = (
            tuple(axis[column] for axis in axes) for column in range(len(Axis._fields))
        )
        op = replace(
            self,
            shape=size,
            window_dimensions=window,
            window_strides=stride,
            base_dilations=base,
            window_dilations=dilation,
            padding=tuple(zip(low, high, strict=True)),
        )
        optional = self.omitted - {"window_dimensions"}
        return replace(op, omitted=frozenset(filter(op.at_default, optional)))

    def valid_twin(self) -> "Op":
        """The valid op that differs from this one only in what is broken."""
        pairs = zip(self.dtypes, self.accumulators, strict=True)
        accumulators = tuple(wide if promotable(dtype, wide) else dtype for dtype, wide in pairs)
        return replace(self.with_axes(self.axes), accumulators=accumulators, signature=Signature())


def promotable(source: DType, target: DType) -> bool:
    return source.family == target.family and source.numpy.itemsize <= target.numpy.itemsize
