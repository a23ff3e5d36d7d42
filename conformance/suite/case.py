"""A case: an op, its data and a name."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from conformance.spec.dtypes import Array
from conformance.spec.features import data_features, op_features
from conformance.spec.op import ATTRIBUTES, Op
from conformance.suite.patterns import generate


@dataclass(frozen=True, eq=False)
class Case:
    name: str
    op: Op
    data: tuple[str | Array, ...]  # for each operand, a pattern's name or the values
    seed: int = 0
    invalid: str | None = None
    tags: tuple[str, ...] = ()
    place: str = ""  # where it was written

    def inputs(self) -> list[Array]:
        op = self.op
        return [
            generate(source, op, n, self.seed * len(op.dtypes) + n)
            if isinstance(source, str)
            else source
            for n, source in enumerate(self.data)
        ]

    def arguments(self) -> list[Array]:
        """What the op's program is called with."""
        op = self.op
        if op.signature.written():
            types = op.types["inputs"] + (op.types["inits"] if op.takes_inits else ())
            return [np.ones([n or 0 for n in t.shape or ()], t.dtype.numpy) for t in types]
        return [*self.inputs(), *(op.init_arrays if op.takes_inits else ())]

    @cached_property
    def features(self) -> frozenset[str]:
        return _shared(op_features(self.op) | data_features(self.op, self.inputs()))

    @cached_property
    def id(self) -> str:
        """A digest of what is computed; the name, the file and the order play no part."""
        digest = hashlib.sha256(json.dumps([op_fields(self.op), self.seed]).encode())
        for source in self.data:
            digest.update(source.encode() if isinstance(source, str) else source.tobytes())
        return digest.hexdigest()[:16]

    @property
    def has_separate_operands(self) -> bool:
        return len(self.data) > 1 and not self.op.joint

    def only(self, operands: Sequence[int]) -> "Case":
        """The case with some of its operands, which must be reduced separately."""
        keys = ("dtypes", "accumulators", "reducers", "inits")
        kept: dict[str, Any] = {k: tuple(getattr(self.op, k)[n] for n in operands) for k in keys}
        inputs = self.inputs()
        return replace(self, op=replace(self.op, **kept), data=tuple(inputs[n] for n in operands))

    def valid_twin(self) -> "Case":
        return replace(self, op=self.op.valid_twin(), invalid=None)


@lru_cache(maxsize=4096)
def _shared(features: frozenset[str]) -> frozenset[str]:
    """Equal sets share one object, which matters with 100,000 cases."""
    return features


def one_or_all(values: list[Any]) -> Any:
    """A case file gives a bare value for one operand, and a list for several."""
    return values[0] if len(values) == 1 else values


def full_fields(op: Op) -> dict[str, Any]:
    """The op's types and geometry under the keys of a case file, with nothing left out."""
    reducers = [reducer.name for reducer in op.reducers]
    return {
        "dtype": one_or_all([dtype.name for dtype in op.dtypes]),
        "shape": list(op.shape),
        "reducer": reducers[0] if op.joint else one_or_all(reducers),
        "init": one_or_all(list(op.inits)),
        **{
            key: [list(v) if isinstance(v, tuple) else v for v in getattr(op, key)]
            for key in ATTRIBUTES
        },
    }


def op_fields(op: Op) -> dict[str, Any]:
    """The shortest case-file fields that load back to this op."""
    fields = {key: value for key, value in full_fields(op).items() if key not in op.omitted}
    fields.setdefault("window_dimensions", "absent")
    if op.inits == op.identities:
        del fields["init"]
    if op.init_as != "constant":
        fields["init_as"] = op.init_as
    if op.accumulators != op.dtypes:
        fields["accumulator"] = one_or_all([dtype.name for dtype in op.accumulators])
    if written := op.signature.written():
        fields["signature"] = {key: list(map(str, types)) for key, types in written.items()}
    return fields
