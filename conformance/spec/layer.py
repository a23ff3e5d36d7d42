"""A layer: a valid computation around one reduce_window, without its input data."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import NamedTuple

from conformance.spec.dtypes import DType
from conformance.spec.operand import Operand
from conformance.spec.signature import Signature
from conformance.spec.window import OPTIONAL_ATTRIBUTES, Attributes, Axis, Shape, Window


class InitAs(StrEnum):
    CONSTANT = "constant"
    ARGUMENT = "argument"  # passed at run time, after the inputs
    VECTOR = "vector"  # a constant of shape [1], where the format allows that


@dataclass(frozen=True)
class Form:
    """How a program states the op. It changes no result, but it may change a compiler's path."""

    omitted: frozenset[str] = frozenset()  # attributes that are left to their defaults
    init_as: InitAs = InitAs.CONSTANT

    def fitted_to(self, window: Window) -> "Form":
        """An attribute can stay omitted only while it has its default."""
        at_default = window.attributes.at_default(window.rank)
        return replace(self, omitted=self.omitted & at_default & set(OPTIONAL_ATTRIBUTES))


class TensorType(NamedTuple):
    dtype: DType
    shape: Shape


@dataclass(frozen=True)
class Layer:
    window: Window
    operands: tuple[Operand, ...]  # a joint reducer has two: its keys and its payloads
    form: Form = Form()

    def __post_init__(self) -> None:
        if not self.operands:
            raise ValueError("a layer needs an operand")
        if self.joint and [operand.is_payload for operand in self.operands] != [False, True]:
            raise ValueError("a joint reducer takes keys and payloads")

    @classmethod
    def of(cls, axes: Iterable[Axis], operands: Iterable[Operand], form: Form) -> "Layer":
        window = Window(tuple(axes))
        return cls(window, tuple(operands), form.fitted_to(window))

    def with_axes(self, axes: Iterable[Axis]) -> "Layer":
        window = Window(tuple(axes))
        return replace(self, window=window, form=self.form.fitted_to(window))

    def with_operands(self, operands: Iterable[Operand]) -> "Layer":
        return replace(self, operands=tuple(operands))

    @property
    def joint(self) -> bool:
        """Whether one reducer takes both operands together."""
        return any(operand.reducer.is_joint for operand in self.operands)

    @property
    def has_custom_init(self) -> bool:
        return any(operand.has_custom_init for operand in self.operands)

    # What goes in and comes out. Nothing else may assume that these types are the window's.

    @property
    def input_shape(self) -> Shape:
        return self.window.input_shape

    @property
    def input_size(self) -> int:
        """The number of elements in each input."""
        return math.prod(self.input_shape)

    @property
    def input_types(self) -> list[TensorType]:
        return [TensorType(operand.dtype, self.input_shape) for operand in self.operands]

    @property
    def takes_inits(self) -> bool:
        return self.form.init_as == InitAs.ARGUMENT

    @property
    def argument_types(self) -> list[TensorType]:
        """What its program is called with."""
        inits = [TensorType(operand.dtype, ()) for operand in self.operands]
        return self.input_types + inits if self.takes_inits else self.input_types

    @property
    def result_shape(self) -> Shape:
        return self.window.output_shape

    @property
    def result_types(self) -> list[TensorType]:
        return [TensorType(operand.accumulator, self.result_shape) for operand in self.operands]

    # The reduce_window op inside the layer. A `WrittenOp` has `attributes`, `accumulators` and
    # `signature` too, so that a generator can write either.

    @property
    def attributes(self) -> Attributes:
        return self.window.attributes

    @property
    def accumulators(self) -> tuple[DType, ...]:
        return tuple(operand.accumulator for operand in self.operands)

    @property
    def signature(self) -> Signature:
        """The types of that op, and not those of the layer."""
        dtypes = [operand.dtype for operand in self.operands]
        return Signature.of(self.window, dtypes, self.accumulators)
