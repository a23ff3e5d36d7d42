"""A layer: a valid computation around one reduce_window, without its input data."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any, NamedTuple

from conformance.spec.before import Before
from conformance.spec.derivative import Derivative, transposed_window
from conformance.spec.dtypes import DType
from conformance.spec.mean import Mean, can_average, sum_type
from conformance.spec.operand import Operand
from conformance.spec.padding_as import PaddingAs
from conformance.spec.placement import Sharding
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
    steps: Before | None = None  # None where there is no step; `before` is easier to use
    derivative: Derivative | None = None
    dynamic: Shape = ()  # the axes of the input whose sizes the compiler is not told
    sharding: Sharding | None = None

    def __post_init__(self) -> None:
        if not self.operands:
            raise ValueError("a layer needs an operand")
        if self.joint and [operand.is_payload for operand in self.operands] != [False, True]:
            raise ValueError("a joint reducer takes keys and payloads")
        if self.mean:
            self._check_mean()
        if self.quantization:
            self._check_quantization(self.quantization)
        if self.steps:
            self._check_steps(self.steps)
        if self.derivative:
            self._check_derivative(self.derivative)
        if self.dynamic or self.sharding:
            self._check_placement()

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

    def _check_steps(self, before: Before) -> None:
        if before.shapes[-1] != self.window.input_shape:
            raise ValueError(f"the steps give {list(before.shapes[-1])}, which the window lacks")
        if before.converts and (len(self.operands) > 1 or self.quantization):
            raise ValueError("convert goes with one operand, and no quantization")
        for operand in self.operands:
            before.check_types(operand.dtype)

    def _check_derivative(self, derivative: Derivative) -> None:
        derivative.check(self.operands)
        if not self.differentiated or any(x.dtype.family == "complex" for x in self.operands):
            raise ValueError("a derivative needs real floats")
        if self.takes_inits:
            raise ValueError("a derivative takes a constant init")

    def _check_placement(self) -> None:
        shape = self.input_shape
        for at in (*self.dynamic, *([self.sharding.axis] if self.sharding else ())):
            if not 0 <= at < len(shape):
                raise ValueError(f"the shape {list(shape)} has no axis {at}")
        for at, after in zip(self.dynamic, self.dynamic_at_the_window, strict=True):
            axis = self.window.axes[after]
            if not (shape[at] and axis.size and axis.windows):
                raise ValueError(f"the dynamic axis {at} needs an element and a window")
            if axis.overhang:
                raise ValueError(
                    f"what ceil_mode adds to the dynamic axis {at} depends on its size"
                )

    @classmethod
    def of(cls, axes: Iterable[Axis], operands: Iterable[Operand], form: Form) -> "Layer":
        window = Window(tuple(axes))
        return cls(window, tuple(operands), form.fitted_to(window))

    def with_axes(self, axes: Iterable[Axis], **fields: Any) -> "Layer":
        """The layer with another window, and with other fields if they are given.

        What the new geometry makes meaningless is dropped, so that equal layers are equal.
        """
        axes = [axis._replace(overhang=min(axis.overhang, max(0, axis.high))) for axis in axes]
        mean = self.mean
        if mean and not any(axis.has_fill for axis in axes):
            mean = Mean()
        if not (mean and mean.count_include_pad):
            axes = [axis._replace(overhang=0) for axis in axes]
        window = Window(tuple(axes))
        layer = replace(self, window=window, form=self.form.fitted_to(window), mean=mean, **fields)
        if layer.has_dynamic_window:  # a rule would give other padding at another size
            return replace(layer, form=replace(layer.form, padding_as=PaddingAs.PAIRS))
        return layer

    def with_before(self, before: Before, **fields: Any) -> "Layer":
        """The layer after other steps, or on another input. The window's attributes stay."""
        sizes = zip(self.window.axes, before.shapes[-1], strict=True)
        axes = [axis._replace(size=size) for axis, size in sizes]
        return self.with_axes(axes, steps=before if before.steps else None, **fields)

    def resized(self, shape: Shape) -> "Layer":
        """ValueError if the steps do not fit that shape."""
        before = self.before
        for at, size in enumerate(shape):
            if size != before.shape[at]:
                before = before.resized(at, size)
        return self.with_before(before)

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
        stated = replace(self, form=replace(self.form, padding_as=padding_as))
        return stated.with_axes(self.window.axes)

    @property
    def bare(self) -> "Layer":
        """The window alone."""
        return Layer.of(
            (axis._replace(overhang=0) for axis in self.window.axes), self.operands, self.form
        )

    @property
    def without_mean(self) -> "Layer":
        """The sum in place of a mean, and no quantization."""
        return replace(self, mean=None, quantization=None).with_axes(self.window.axes)

    @property
    def core(self) -> "Layer":
        """The window with its mean and quantization, on the input that the steps give it."""
        dynamic = tuple(sorted(self.dynamic_at_the_window))
        return replace(self, steps=None, derivative=None, dynamic=dynamic, sharding=None)

    @property
    def linear_part(self) -> "Layer":
        """For a sum or mean: the core without init, which is what it does to a tangent."""
        return self.core.with_operands(replace(x, init=x.identity) for x in self.operands)

    @property
    def transposed_sum(self) -> "Layer":
        """For a sum or mean: the bare layer that takes a cotangent to the window's input."""
        axes = transposed_window(self.window).axes
        return Layer.of(axes, self.linear_part.operands, Form(frozenset(OPTIONAL_ATTRIBUTES)))

    @property
    def before(self) -> Before:
        return self.steps or Before(self.window.input_shape)

    @property
    def dynamic_at_the_window(self) -> Shape:
        return tuple(map(self.before.axis_after, self.dynamic))

    @property
    def has_dynamic_window(self) -> bool:
        return any(at in self.window.moving_axes for at in self.dynamic_at_the_window)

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
        return self.steps.shape if self.steps else self.window.input_shape

    @property
    def input_size(self) -> int:
        """The number of elements in each input."""
        return math.prod(self.input_shape)

    @property
    def input_types(self) -> list[TensorType]:
        before = self.before
        return [TensorType(before.input_dtype(x.dtype), before.shape) for x in self.operands]

    @property
    def differentiated(self) -> list[int]:
        """The numbers of the inputs that a derivative is taken with respect to."""
        return [n for n, (dtype, _) in enumerate(self.input_types) if dtype.family == "float"]

    @property
    def direction_types(self) -> list[TensorType]:
        """Those of a derivative's tangents, or of its cotangent."""
        if self.derivative == Derivative.VJP:
            return self._window_results
        return [self.input_types[n] for n in self.differentiated] if self.derivative else []

    @property
    def takes_inits(self) -> bool:
        return self.form.init_as == InitAs.ARGUMENT

    @property
    def argument_types(self) -> list[TensorType]:
        """What its program is called with."""
        inits = [TensorType(operand.dtype, ()) for operand in self.operands]
        return self.input_types + (inits if self.takes_inits else self.direction_types)

    @property
    def result_shape(self) -> Shape:
        return self.input_shape if self.derivative == Derivative.VJP else self.window.output_shape

    @property
    def result_types(self) -> list[TensorType]:
        if self.derivative == Derivative.VJP:
            return self.input_types
        if self.derivative == Derivative.JVP:
            return [self._window_results[n] for n in self.differentiated]
        return self._window_results

    @property
    def _window_results(self) -> list[TensorType]:
        return [TensorType(x.accumulator, self.window.output_shape) for x in self.operands]

    @property
    def dynamic_in_arguments(self) -> list[Shape]:
        """For each argument, its dynamic axes."""
        further = self.dynamic_at_the_window if self.derivative == Derivative.VJP else self.dynamic
        inits: list[Shape] = [()] * len(self.operands) if self.takes_inits else []
        return [self.dynamic] * len(self.operands) + inits + [further] * len(self.direction_types)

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
