"""What a program's arguments are called in Python source."""

from typing import NamedTuple

from conformance.spec.derivative import Derivative
from conformance.spec.op import Op, valid_layer


class Names(NamedTuple):
    inputs: list[str]
    inits: list[str]  # only those that are passed at run time
    directions: list[str]

    @property
    def all(self) -> list[str]:
        return [*self.inputs, *self.inits, *self.directions]


def numbered(name: str, count: int) -> list[str]:
    return [name] if count == 1 else [f"{name}{n}" for n in range(count)]


def names_of(op: Op) -> Names:
    layer, types = valid_layer(op), op.signature
    directions = []
    if layer.derivative:
        count = len(layer.differentiated) if layer.derivative == Derivative.JVP else 1
        directions = numbered(layer.derivative.direction, count)
    inits = numbered("init", len(types.inits)) if op.takes_inits else []
    return Names(numbered("x", len(types.inputs)), inits, directions)
