"""What a reader finds in a file."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from conformance.errors import InputError
from conformance.spec.dtypes import Array
from conformance.spec.layer import Layer
from conformance.spec.op import valid_layer
from conformance.spec.steps import Pad
from conformance.suite.document import Node
from conformance.suite.op_parser import parse_op, parse_operands

# An op with such a name is never passed over in silence, even if no reader knows it.
WINDOW_LIKE = re.compile(
    r"pool|cum(sum|prod|max|min|log|ulative)|reduce_?window|select_?and_?scatter", re.IGNORECASE
)


class Scaling(NamedTuple):
    """A tensor's quantization as its model states it, valid or not."""

    scale: float
    zero_point: int

    @classmethod
    def of_float32(cls, scale: float, zero_point: int) -> "Scaling":
        """With the scale as a person would write it: 0.02, and not 0.019999999552965164."""
        return cls(float(str(np.float32(scale))), zero_point)

    def __str__(self) -> str:
        return f"scale {self.scale:.7g} and zero point {self.zero_point}"


@dataclass(eq=False)
class Found:
    """One layer: the keys of its case and any values, or the reason why it has no case."""

    name: str
    fields: dict[str, Any] = field(default_factory=dict)
    inputs: dict[int, Array] = field(default_factory=dict)  # by operand
    cotangent: Array | None = None  # of a gradient, if it is a constant
    pads: list[Pad] = field(default_factory=list)  # from the input to the window
    expected: dict[int, Array] = field(default_factory=dict)  # by result
    obstacle: str = ""
    op: str = ""  # in a TFLite model, its opcode
    notes: list[str] = field(default_factory=list)
    guessed_axes: list[int] = field(default_factory=list)  # neither the model nor the user says

    def quantize(self, of_input: Scaling | None, of_result: Scaling | None) -> None:
        if of_input:
            self.fields["quantization"] = of_input._asdict()
        if of_result != of_input:
            has = of_result or "no quantization"
            self.notes.append(f"its result has {has}, unlike its input; that step is not checked")

    def note_activation(self, activation: str) -> None:
        if activation:
            self.notes.append(f"its fused activation {activation} is not checked")

    def put_in_front(self, pad: Pad, shape: Sequence[int | None]) -> None:
        """`shape` is that of the pad's input. An unknown size stays what it was taken to be."""
        if not len(shape) == len(pad.edges) == len(self.fields["shape"]):
            raise ValueError("it does not have two amounts for each axis")
        sizes = zip(shape, self.fields["shape"], strict=True)
        self.fields["shape"] = [taken if size is None else max(0, size) for size, taken in sizes]
        self.pads.insert(0, pad)

    def note_lost_pad(self, reason: ValueError) -> None:
        self.notes.append(f"the pad in front of it is no part of its case, since {reason}")

    def bare_layer(self) -> Layer | None:
        """The window and its operands, however large and without pads. None if a key is faulty."""
        try:
            nodes = Node(self.fields, self.name).fields("a case")
            return valid_layer(parse_op(nodes, tuple(self.fields["shape"]), parse_operands(nodes)))
        except InputError:
            return None


@dataclass(frozen=True)
class Unreadable:
    """A file, or a part of one, that could not be parsed."""

    cause: str
    line: int | None = None


Finds = list[Found | Unreadable]
