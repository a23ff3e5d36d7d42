"""A layer: a valid computation around one reduce_window, without its input data."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

from conformance.spec.before import Before
from conformance.spec.derivative import Derivative, transposed_window
from conformance.spec.dtypes import DType
from conformance.spec.form import Form, InitAs
from conformance.spec.layer_checks import check_layer
from conformance.spec.mean import Mean, sum_type
from conformance.spec.operand import Operand
from conformance.spec.padding_as import PaddingAs
from conformance.spec.placement import Sharding
from conformance.spec.quantization import Quantization
from conformance.spec.signature import Signature
from conformance.spec.steps import Step
from conformance.spec.window import OPTIONAL_ATTRIBUTES, Attributes, Axis, Shape, Window


class TensorType(NamedTuple):
    dtype: DType
    shape: Shape


@dataclass(frozen=True)
class Layer:
    window: Window
    operands: tuple[Operand, ...]  # a joint reducer has two: its keys and its payloads
    form: Form = field(default_factory=Form)
    mean: Mean | None = None
    quantization: Quantization | None = None
    steps: tuple[Step, ...] = ()  # before the window
    shape_before_steps: Shape = ()  # only if there are steps
    derivative: Derivative | None = None
    dynamic: Shape = ()  # the axes of the input whose sizes the compiler is not told
    sharding: Sharding | None = None

    def __post_init__(self) -> None:
        check_layer(self)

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

    def with_before(self, before: Before, axes: Iterable[Axis] = (), **fields: Any) -> "Layer":
        """The layer after other steps, or on another input. The axes get the sizes that follow."""
        sizes = zip(tuple(axes) or self.window.axes, before.shapes[-1], strict=True)
        resized = [axis._replace(size=size) for axis, size in sizes]
        shape = before.shape if before.steps else ()
        return self.with_axes(resized, steps=before.steps, shape_before_steps=shape, **fields)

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
        return replace(
            self, steps=(), shape_before_steps=(), derivative=None, dynamic=dynamic, sharding=None
        )

    @property
    def linear_part(self) -> "Layer":
        """For a sum or mean: the core without init, which is what it does to a tangent."""
        return self.core.with_operands(replace(x, init=x.identity) for x in self.operands)

    @cached_property
    def transposed_sum(self) -> "Layer":
        """For a sum or mean: the bare layer that takes a cotangent to the window's input."""
        axes = transposed_window(self.window).axes
        return Layer.of(axes, self.linear_part.operands, Form(frozenset(OPTIONAL_ATTRIBUTES)))

    @cached_property
    def before(self) -> Before:
        return Before(self.input_shape, self.steps)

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
        return self.shape_before_steps if self.steps else self.window.input_shape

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
