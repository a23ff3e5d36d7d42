"""What happens to a layer's inputs before they reach its window."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from conformance.spec.dtypes import DTYPES, Array, DType
from conformance.spec.steps import Convert, Pad, Step
from conformance.spec.window import Shape


class Stage(NamedTuple):
    """A step with its input's shape, and the axes of that whose sizes the compiler is not told."""

    step: Step
    shape: Shape
    dynamic: Shape = ()

    @property
    def result_shape(self) -> Shape:
        return self.step.result_shape(self.shape)

    @property
    def dynamic_after(self) -> Shape:
        return tuple(self.step.axis_after(self.shape, at) for at in self.dynamic)


@dataclass(frozen=True)
class Before:
    shape: Shape  # of the layer's inputs
    steps: tuple[Step, ...] = ()

    def stages(self, dynamic: Shape = ()) -> Iterator[Stage]:
        shape = self.shape
        for step in self.steps:
            yield (stage := Stage(step, shape, dynamic))
            shape, dynamic = stage.result_shape, stage.dynamic_after

    @cached_property
    def shapes(self) -> list[Shape]:
        """That of the input, and that after each step."""
        return [self.shape, *(stage.result_shape for stage in self.stages())]

    @property
    def converts(self) -> list[Convert]:
        return [step for step in self.steps if isinstance(step, Convert)]

    def input_dtype(self, at_the_window: DType) -> DType:
        return self.converts[0].source if self.converts else at_the_window

    def check_types(self, at_the_window: DType) -> None:
        dtype = self.input_dtype(at_the_window)
        for step in self.steps:
            if isinstance(step, Pad):
                step.fill(dtype)
            elif isinstance(step, Convert):
                if step.source != dtype or not step.is_exact:
                    raise ValueError(f"{step.target.name} cannot hold every {dtype.name} exactly")
                dtype = step.target
        if dtype != at_the_window:
            raise ValueError(f"the steps give {dtype.name}, and not {at_the_window.name}")

    def apply(self, array: Array) -> Array:
        for step in self.steps:
            if isinstance(step, Convert):
                array = array.astype(step.target.numpy)
            elif isinstance(step, Pad):
                array = step.rearrange(array, step.fill(DTYPES[array.dtype.name]))
            else:
                array = step.rearrange(array, np.zeros(()))
        return np.asarray(array, order="C")

    def sources(self) -> Array:
        """For each element that reaches the window: its flat input index, or -1 from a pad."""
        places = np.arange(math.prod(self.shape)).reshape(self.shape)
        for step in self.steps:
            places = step.rearrange(places, np.array(-1))
        return places.ravel()

    def for_tangents(self) -> "Before":
        """A pad's value is a constant, and so its tangent is zero."""
        steps = (replace(step, value="0") if isinstance(step, Pad) else step for step in self.steps)
        return self.with_steps(steps)

    def with_steps(self, steps: Iterable[Step]) -> "Before":
        return Before(self.shape, tuple(steps))

    def axis_after(self, at: int) -> int:
        """Which axis of the window an axis of the input becomes. ValueError if it becomes none."""
        for step, shape, _ in self.stages():
            at = step.axis_after(shape, at)
        return at

    def resized(self, at: int, size: int) -> "Before":
        first = shape = (*self.shape[:at], size, *self.shape[at + 1 :])
        steps = []
        for step, old_shape, _ in self.stages():
            steps.append(step.resized(old_shape, at, shape[at]))
            shape, at = steps[-1].result_shape(shape), step.axis_after(old_shape, at)
        return Before(first, tuple(steps))

    def without_axis(self, at: int) -> "Before":
        first, steps = (*self.shape[:at], *self.shape[at + 1 :]), []
        for step, shape, _ in self.stages():
            steps.append(step.without_axis(shape, at))
            at = step.axis_after(shape, at)
        return Before(first, tuple(steps))
