"""The reference result, and the verdict on a backend's."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from conformance.errors import counted
from conformance.spec.allowed import Allowed, exactly
from conformance.spec.averaging import Averaging
from conformance.spec.derivative import Derivative
from conformance.spec.differences import Difference, Kind
from conformance.spec.dtypes import Array, DType, format_value, parts
from conformance.spec.gradients import Gradient
from conformance.spec.int8_steps import Int8Oracle
from conformance.spec.layer import Layer
from conformance.spec.reduction import Reduction
from conformance.spec.selection import Selection
from conformance.spec.shares import Total
from conformance.spec.tangents import Following
from conformance.spec.tolerance import ANYTHING, tolerated_values
from conformance.spec.verdict import Status, Verdict

_DESCRIBED_ANSWERS = 4
Group = Reduction | Selection | Following | Int8Oracle


class Part(NamedTuple):
    """What one real component of one output element may be."""

    operand: int
    dtype: DType
    component: str  # "real", "imag", or "" for a real type
    allowed: Allowed


class Place(NamedTuple):
    operand: int
    element: int  # a flat index


class Oracle:
    """Knows every result that the spec allows for one layer on one set of inputs."""

    def __init__(
        self,
        layer: Layer,
        inputs: Sequence[Array],
        directions: Sequence[Array] = (),
        as_int8: bool = False,
    ) -> None:
        """`directions` are a derivative's. `as_int8` is for a route that quantizes to int8."""
        self.layer, self._directions = layer, directions
        self._inputs = [layer.before.apply(array) for array in inputs]  # as the window gets them
        with np.errstate(all="ignore"):
            self._groups = list(_groups(layer, self._inputs, directions))
        flat = [array for group in self._groups for array in group.reference]
        if as_int8:
            self._groups = [Int8Oracle(layer, np.append(inputs[0], self._inputs[0]), flat[0])]
        self.reference = [array.reshape(layer.result_shape) for array in flat]

    def judge(self, outputs: Sequence[Array], tolerated: Collection[Kind] = ()) -> Verdict:
        """A mismatch that is wrong only in tolerated ways is `divergent`."""
        if misfit := self._misfit(outputs):
            return misfit
        pairs = zip(outputs, self.reference, strict=True)
        if all(np.array_equal(_bits(actual), _bits(right)) for actual, right in pairs):
            return Verdict(Status.PASS, exact=True)

        wrong_elements, reasons = self.review(outputs)
        wrong: dict[Difference, Place] = {}
        for difference, elements in wrong_elements.items():
            first = Place(difference.operand, int(elements[0]))
            if kind := self._tolerated_as(difference, tolerated):
                reasons.setdefault(f"a tolerated mismatch of kind {kind}", first)
            else:
                wrong[difference] = first
        if wrong:
            differences = tuple(sorted(wrong, key=wrong.__getitem__))
            verdict = Verdict(Status.MISMATCH, differences=differences)
            return self._pointing_at(wrong[differences[0]], verdict, outputs)
        if reasons:
            verdict = Verdict(Status.DIVERGENT, "; ".join(reasons))
            return self._pointing_at(next(iter(reasons.values())), verdict, outputs)
        return Verdict(Status.PASS)

    def _tolerated_as(self, difference: Difference, tolerated: Collection[Kind]) -> Kind | None:
        if difference.actual == "nan" and self._would_make_up_a_nan(difference.operand):
            return None
        kinds = (difference.kind, difference.broad_kind)
        return next((kind for kind in kinds if kind in tolerated), None)

    def _would_make_up_a_nan(self, operand: int) -> bool:
        """No NaN can come of this data, whatever a backend does with real ones."""
        arrays = self._inputs[operand], *self._directions
        init = self.layer.operands[operand].init_array
        return all(np.isfinite(array).all() for array in arrays) and not np.isnan(init)

    def _pointing_at(self, place: Place, verdict: Verdict, outputs: Sequence[Array]) -> Verdict:
        operand, element = place
        return replace(
            verdict,
            operand=operand,
            index=tuple(map(int, np.unravel_index(element, self.layer.result_shape))),
            expected=format_value(self.reference[operand].flat[element]),
            actual=format_value(outputs[operand].flat[element]),
            allowed=self.describe(operand, element),
        )

    def _misfit(self, outputs: Sequence[Array]) -> Verdict | None:
        def misfit(kind: Kind, right: object, actual: object, operand: int = 0) -> Verdict:
            return Verdict(
                Status.MISMATCH,
                differences=(Difference(kind, operand=operand),),
                operand=operand,
                expected=str(right),
                actual=str(actual),
            )

        if len(outputs) != len(self.reference):
            wanted, got = (counted(len(arrays), "array") for arrays in (self.reference, outputs))
            return misfit(Kind.SHAPE, f"of {wanted}", f"of {got}")
        for operand, (actual, right) in enumerate(zip(outputs, self.reference, strict=True)):
            if actual.shape != right.shape:
                return misfit(Kind.SHAPE, list(right.shape), list(actual.shape), operand)
            if actual.dtype != right.dtype:
                return misfit(Kind.DTYPE, right.dtype, actual.dtype, operand)
        return None

    def review(self, outputs: Sequence[Array]) -> tuple[dict[Difference, Array], dict[str, Place]]:
        """The wrong elements by how they differ; and a place for each reason for divergence."""
        wrong: dict[Difference, Array] = {}
        reasons: dict[str, Place] = {}
        with np.errstate(all="ignore"):
            for group in self._groups:
                review = group.review([outputs[n].reshape(-1) for n in group.operands])
                wrong |= review.wrong
                for reason, element in review.divergent.items():
                    reasons.setdefault(reason, Place(group.operands[0], element))
        return wrong, reasons

    def _group_of(self, operand: int) -> Group:
        return next(group for group in self._groups if operand in group.operands)

    def _labelled(self, group: Group, sets: Sequence[Allowed]) -> list[Part]:
        labels = []
        for n in group.operands:
            dtype = self.layer.result_types[n].dtype
            components = ("real", "imag") if dtype.family == "complex" else ("",)
            labels += [(n, dtype, component) for component in components]
        return [Part(*label, allowed) for label, allowed in zip(labels, sets, strict=True)]

    def answers(self, operand: int, element: int, divergent: bool) -> Iterator[list[Part]]:
        """The results that one element may have, and if asked the divergent ones too."""
        group = self._group_of(operand)
        return (self._labelled(group, sets) for sets in group.answers(element, divergent))

    def tolerated_answers(
        self, operand: int, element: int, tolerated: Collection[Kind]
    ) -> Iterator[list[Part]]:
        """The further results that are no mismatch. A wrong key is blamed before its payload."""
        group = self._group_of(operand)
        if Kind.INIT in tolerated and isinstance(group, Reduction | Selection):
            yield self._labelled(group, group.without_init(element))
        rights = [[x[0] for x in parts(array[element : element + 1])] for array in group.reference]
        for at, n in enumerate(group.operands):
            before = [exactly(part) for right in rights[:at] for part in right]
            after = [ANYTHING for right in rights[at + 1 :] for _ in right]
            dtype, may_be_nan = self.layer.result_types[n].dtype, not self._would_make_up_a_nan(n)
            for sets in tolerated_values(rights[at], dtype, tolerated, may_be_nan):
                yield self._labelled(group, [*before, *sets, *after])

    def total_with(self, element: int) -> Total | None:
        """For the gradient of a max or min: what this element and those tied with it must get."""
        group = self._groups[0]
        return group.total_with(element) if isinstance(group, Gradient) else None

    def describe(self, operand: int, element: int) -> str:
        choices: dict[str, None] = {}
        with np.errstate(all="ignore"):
            for answer in self.answers(operand, element, divergent=False):
                if len(choices) == _DESCRIBED_ANSWERS:
                    return " or ".join([*choices, "others"])
                words = [part.allowed.describe(part.dtype) for part in answer]
                choices[words[0] if len(words) == 1 else f"({', '.join(words)})"] = None
        return " or ".join(choices)


def _groups(layer: Layer, inputs: Sequence[Array], directions: Sequence[Array]) -> Iterator[Group]:
    """An oracle for each group of results that is computed together."""
    if layer.derivative == Derivative.VJP:
        yield Gradient(layer, inputs[0], directions[0])
    elif layer.derivative == Derivative.JVP:
        tangents = list(map(layer.before.for_tangents().apply, directions))
        if layer.operands[0].reducer.name == "add":
            yield from _value_groups(layer.with_operands(layer.linear_part.operands), tangents)
        else:
            yield from (Following(layer, inputs, *numbered) for numbered in enumerate(tangents))
    else:
        yield from _value_groups(layer, inputs)


def _value_groups(layer: Layer, inputs: Sequence[Array]) -> Iterator[Group]:
    if layer.mean:
        yield Averaging(layer, inputs[0])
        return
    if layer.joint:
        yield Selection(layer, (0, 1), inputs)
        return
    for n, operand in enumerate(layer.operands):
        if operand.dtype.family == "complex" and operand.reducer.name in ("min", "max"):
            yield Selection(layer, (n,), inputs)
        else:
            yield Reduction(layer, n, inputs[n])


def _bits(array: Array) -> Array:
    return np.ascontiguousarray(array).reshape(-1).view(np.uint8)
