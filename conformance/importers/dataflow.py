"""The values of an MLIR or TFLite program: what makes each, what uses it, and which are fixed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from conformance.importers.found import Found
from conformance.spec.dtypes import Array, DType
from conformance.spec.steps import Pad


def _divide(a: Array, b: Array) -> Array:
    return (a - np.fmod(a, b)) // b if a.dtype.kind in "iu" else a / b


_ARITHMETIC: dict[str, Callable[..., Any]] = {
    "add": np.add,
    "multiply": np.multiply,
    "divide": _divide,
    "maximum": np.maximum,
}


@dataclass(eq=False)
class Value:
    """One result of an op. A `kind` is StableHLO's name for the op, whatever the format."""

    kind: str
    dtype: DType | None = None  # None if it is quantized, or a type that no case can have
    shape: Sequence[int | None] = ()
    operands: Sequence["Value"] = ()
    axes: Sequence[int] = ()  # where a broadcast_in_dim puts its operand's axes
    load: Callable[[], Array | None] | None = None  # a constant's elements
    read_pad: Callable[[], Pad] | None = None  # ValueError if no case can state this pad
    layer: Found | None = None  # the layer whose result this is
    position: int = 0  # among the results of that layer
    layer_inputs: Sequence["Value"] = ()  # the data that the layer's case stands for
    activation: str = ""  # one that is fused into the op
    consumers: list["Value"] = field(default_factory=list, init=False)
    is_fixed: bool = field(init=False)  # whether it depends on no input of the model

    def __post_init__(self) -> None:
        self.is_fixed = bool(
            self.load or (self.operands and all(x.is_fixed for x in self.operands))
        )
        for operand in self.operands:
            operand.consumers.append(self)

    @cached_property
    def constant(self) -> Array | None:
        """Its elements, if they are known. An axis along which they repeat may have size 1."""
        if self.load:
            return self.load()
        return self.computed_from(lambda operand: operand.constant)

    def computed_from(self, elements_of: Callable[["Value"], Array | None]) -> Array | None:
        if not (self.is_fixed and self.dtype):
            return None
        if self.kind in _ARITHMETIC:
            a, b = map(elements_of, self.operands)
            with np.errstate(all="ignore"):
                return None if a is None or b is None else np.asarray(_ARITHMETIC[self.kind](a, b))
        if self.kind not in ("convert", "reshape", "broadcast_in_dim"):
            return None
        source = elements_of(self.operands[0])
        if source is None:
            return None
        if self.kind != "convert":
            return self.rearranged(source)
        with np.errstate(all="ignore"):
            return source.astype(self.dtype.numpy)

    def rearranged(self, source: Array) -> Array | None:
        """What this reshape or broadcast_in_dim makes of its operand's elements."""
        if source.size == 1:
            return source.reshape((1,) * len(self.shape))
        if self.kind == "reshape":
            whole, shape = self.operands[0].in_full(source), self.static_shape
            return None if whole is None or shape is None else whole.reshape(shape)
        source = source.reshape((1,) * (len(self.axes) - source.ndim) + source.shape)
        new_axes = [axis for axis in range(len(self.shape)) if axis not in self.axes]
        return np.expand_dims(source.transpose(np.argsort(self.axes)), new_axes)

    @property
    def static_shape(self) -> list[int] | None:
        sizes = [size for size in self.shape if size is not None]
        return sizes if len(sizes) == len(self.shape) else None

    def in_full(self, elements: Array | None) -> Array | None:
        """A view of the elements in this value's shape, if that is static."""
        shape = self.static_shape
        return None if elements is None or shape is None else np.broadcast_to(elements, shape)
