"""A case: an op, its data and a name."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import chain, repeat

import numpy as np

from conformance.spec.dtypes import Array
from conformance.spec.features import data_features, op_features
from conformance.spec.judge import Oracle
from conformance.spec.layer import Layer
from conformance.spec.op import Op, valid_layer
from conformance.spec.other_sizes import other_shapes
from conformance.spec.written_op import WrittenOp
from conformance.suite.op_fields import op_fields
from conformance.suite.patterns import generate

DEFAULT_DIRECTION = "scattered"
_DIRECTION_SEEDS = 2**40  # far from those of any input, or a tangent could equal its input


@dataclass(frozen=True, eq=False)
class Case:
    name: str
    op: Op
    data: tuple[str | Array, ...]  # for each operand, a pattern's name or the values
    seed: int = 0
    invalid: str | None = None  # the constraint that the op breaks
    tags: tuple[str, ...] = ()
    place: str = ""  # where it was written
    # For a derivative: its tangents or its cotangent, each as in `data`.
    direction: tuple[str | Array, ...] = ()

    @property
    def layer(self) -> Layer:
        """The op; or, if that is a written op, its valid twin."""
        return valid_layer(self.op)

    def inputs(self) -> list[Array]:
        layer, first_seed = self.layer, self.seed * len(self.data)
        return [
            generate(source, layer, n, layer.input_types[n], first_seed + n)
            if isinstance(source, str)
            else source
            for n, source in enumerate(self.data)
        ]

    @property
    def direction_sources(self) -> list[str | Array]:
        """`direction`, made to fit the op, which shrinking may have changed."""
        given = chain(self.direction, repeat(DEFAULT_DIRECTION))
        with np.errstate(all="ignore"):
            return [
                source if isinstance(source, str) else np.resize(source, shape).astype(dtype.numpy)
                for (dtype, shape), source in zip(self.layer.direction_types, given, strict=False)
            ]

    def directions(self) -> list[Array]:
        layer, first_seed = self.layer, _DIRECTION_SEEDS + self.seed * len(self.data)
        return [
            generate(source, layer, n, layer.direction_types[n], first_seed + n)
            if isinstance(source, str)
            else source
            for n, source in enumerate(self.direction_sources)
        ]

    def oracle(self, as_int8: bool = False) -> Oracle:
        return Oracle(self.layer, self.inputs(), self.directions(), as_int8)

    def arguments(self) -> list[Array]:
        """What the op's program is called with."""
        op = self.op
        if isinstance(op, WrittenOp) and op.written:  # the data would not fit these types
            types = op.signature.inputs + (op.signature.inits if op.takes_inits else ())
            return [np.ones([n or 0 for n in t.shape or ()], t.dtype.numpy) for t in types]
        inits = [operand.init_array for operand in self.layer.operands]
        return self.inputs() + (inits if op.takes_inits else self.directions())

    @cached_property
    def features(self) -> frozenset[str]:
        in_data = data_features(self.layer, self.inputs(), self.directions())
        return _shared(op_features(self.op) | in_data)

    @cached_property
    def id(self) -> str:
        """A digest of what is computed; the name, the file and the order play no part."""
        digest = hashlib.sha256(json.dumps([op_fields(self.op), self.seed]).encode())
        for source in (*self.data, *self.direction_sources):
            digest.update(source.encode() if isinstance(source, str) else source.tobytes())
        return digest.hexdigest()[:16]

    def resized(self, shape: Sequence[int]) -> "Case":
        """Values are repeated or cut off to fit. ValueError if the layer cannot have that shape."""
        data = (x if isinstance(x, str) else np.resize(x, shape) for x in self.data)
        return replace(self, op=self.layer.resized(tuple(shape)), data=tuple(data))

    def at_each_size(self) -> list["Case"]:
        """What one compiled program is run on: the case, then other sizes of its dynamic axes."""
        return [self, *map(self.resized, other_shapes(self.layer))]

    def marked_as_fuzzed(self) -> "Case":
        """The name gets the identity, so that the mark holds in a file until the case is edited."""
        return replace(self, name=f"{self.name}-{self.id[:12]}", tags=("fuzz",))

    @property
    def is_fuzzed(self) -> bool:
        return "fuzz" in self.tags and self.name.endswith(self.id[:12])

    @property
    def has_separate_operands(self) -> bool:
        return isinstance(self.op, Layer) and len(self.data) > 1 and not self.op.joint

    def only(self, operands: Sequence[int]) -> "Case":
        """The case with some of its separate operands."""
        layer, inputs = self.layer, self.inputs()
        kept = layer.with_operands(layer.operands[n] for n in operands)
        return replace(self, op=kept, data=tuple(inputs[n] for n in operands))

    def valid_twin(self) -> "Case":
        return replace(self, op=self.layer, invalid=None)


@lru_cache(maxsize=4096)
def _shared(features: frozenset[str]) -> frozenset[str]:
    """Equal sets share one object, which matters with 100,000 cases."""
    return features
