"""A layer: a valid computation around one reduce_window, without its input data."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import NamedTuple

from conformance.spec.dtypes import DType
from conformance.spec.mean import Mean, can_average, sum_type
from conformance.spec.operand import Operand
from conformance.spec.padding_as import PaddingAs
from conformance.spec.quantization import QUANTIZED_TYPES, Quantization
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
    padding_as: PaddingAs = PaddingAs.PAIRS

    def fitted_to(self, window: Window) -> "Form":
        """Without what is no longer true, such as an omitted attribute that has a value."""
        at_default = window.attributes.at_default(window.rank)
        return replace(
            self,
            omitted=self.omitted & at_default & set(OPTIONAL_ATTRIBUTES),
            padding_as=self.padding_as if self.padding_as.fits(window) else PaddingAs.PAIRS,
        )


class TensorType(NamedTuple):
    dtype: DType
    shape: Shape


@dataclass(frozen=True)
class Layer:
    window: Window
    operands: tuple[Operand, ...]  # a joint reducer has two: its keys and its payloads
    form: Form = Form()
    mean: Mean | None = None
    quantization: Quantization | None = None

    def __post_init__(self) -> None:
        if not self.operands:
            raise ValueError("a layer needs an operand")
        if self.joint and [operand.is_payload for operand in self.operands] != [False, True]:
            raise ValueError("a joint reducer takes keys and payloads")
        if self.mean:
            self._check_mean()
        if self.quantization:
            self._check_quantization(self.quantization)

    def _check_mean(self) -> None:
        operand, *others = self.operands
        if others or operand.reducer.name != "add":
            raise ValueError("a mean stands alone and takes one operand")
        if not can_average(operand.dtype):
            raise ValueError(f"mean is not defined on {operand.dtype.name}")
        if operand.has_custom_init or self.form.init_as != InitAs.CONSTANT:
            raise ValueError("a mean has no init")
        if operand.accumulator != operand.dtype and not operand.dtype.inexact:
            raise ValueError("an integer mean has no accumulator: its sum is exact")

    def _check_quantization(self, quantization: Quantization) -> None:
        operand = self.operands[0]
        if self.reducer_names not in (("max",), ("min",), ("mean",)):
            raise ValueError("quantization goes with one operand, and max, min or mean")
        if operand.dtype.name not in QUANTIZED_TYPES or operand.accumulator != operand.dtype:
            raise ValueError("quantization goes with i8, u8 or i16, and no accumulator")
        if not operand.dtype.limits.min <= quantization.zero_point <= operand.dtype.limits.max:
            raise ValueError(f"{operand.dtype.name} cannot hold {quantization.zero_point}")

    @classmethod
    def of(cls, axes: Iterable[Axis], operands: Iterable[Operand], form: Form) -> "Layer":
        window = Window(tuple(axes))
        return cls(window, tuple(operands), form.fitted_to(window))

    def with_axes(self, axes: Iterable[Axis]) -> "Layer":
        """What the new geometry makes meaningless is dropped, so that equal layers are equal."""
        axes = [axis._replace(overhang=min(axis.overhang, max(0, axis.high))) for axis in axes]
        mean = self.mean
        if mean and not any(axis.has_fill for axis in axes):
            mean = Mean()
        if not (mean and mean.count_include_pad):
            axes = [axis._replace(overhang=0) for axis in axes]
        window = Window(tuple(axes))
        return replace(self, window=window, form=self.form.fitted_to(window), mean=mean)

    def with_operands(self, operands: Iterable[Operand]) -> "Layer":
        return replace(self, operands=tuple(operands))

    @property
    def joint(self) -> bool:
        """Whether one reducer takes both operands together."""
        return any(operand.reducer.is_joint for operand in self.operands)

    @property
    def reducer_names(self) -> tuple[str, ...]:
        return ("mean",) if self.mean else tuple(x.reducer.name for x in self.operands)

    @property
    def zero_point(self) -> int:
        return self.quantization.zero_point if self.quantization else 0

    def with_padding_as(self, padding_as: PaddingAs) -> "Layer":
        """The layer with its padding stated in that way, if it can be."""
        return replace(self, form=replace(self.form, padding_as=padding_as).fitted_to(self.window))

    @property
    def bare(self) -> "Layer":
        """The window alone, without a divide or quantization."""
        return replace(self, mean=None, quantization=None).with_axes(self.window.axes)

    @property
    def summing_layers(self) -> tuple["Layer", "Layer"]:
        """For a mean: the bare layers that sum the input, and that sum ones to the divisors."""
        assert self.mean
        (operand,) = self.operands
        if not operand.dtype.inexact:
            operand = Operand.plain(sum_type(operand.dtype, self.window), operand.reducer)
        total = self.bare.with_operands([operand])
        ones = Operand.plain(operand.accumulator, operand.reducer)
        return total, Layer.of(self.mean.counting_window(self.window).axes, [ones], self.form)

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
