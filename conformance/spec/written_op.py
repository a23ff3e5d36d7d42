"""An op that is no layer: a malformed one, or one with its types written out.

It is given to verifiers, and to backends that should refuse it. It has no reference result.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from conformance.spec.dtypes import DType
from conformance.spec.form import Form, InitAs
from conformance.spec.layer import Layer
from conformance.spec.operand import Operand, promotable
from conformance.spec.signature import Signature, Types
from conformance.spec.window import Attributes, Axis, Shape


@dataclass(frozen=True)
class WrittenOp:
    twin: Layer  # the valid layer that differs from this op only in what is broken or written out
    attributes: Attributes
    accumulators: tuple[DType, ...]
    form: Form
    written_types: tuple[tuple[str, Types], ...] = ()  # parts of the signature, by name

    @classmethod
    def of(
        cls,
        shape: Shape,
        operands: Sequence[Operand],
        attributes: Attributes,
        accumulators: Sequence[DType],
        form: Form,
        written: Mapping[str, Types],
    ) -> "WrittenOp":
        """Works out the twin, in which each broken attribute or accumulator is at its default."""
        widened = [
            replace(operand, accumulator=wide) if promotable(operand.dtype, wide) else operand
            for operand, wide in zip(operands, accumulators, strict=True)
        ]
        twin = Layer.of(_mended_axes(shape, attributes), widened, form)
        parts = tuple((name, written[name]) for name in Signature._fields if name in written)
        return cls(twin, attributes, tuple(accumulators), form, parts)

    def with_shape(self, shape: Shape) -> "WrittenOp":
        return replace(self, twin=self.twin.with_axes(_mended_axes(shape, self.attributes)))

    @property
    def written(self) -> dict[str, Types]:
        return dict(self.written_types)

    @property
    def has_written_body(self) -> bool:
        return "body_arguments" in self.written or "body_results" in self.written

    @cached_property
    def signature(self) -> Signature:
        """What is written out, and otherwise what follows from the rest of the op."""
        dtypes = [operand.dtype for operand in self.twin.operands]
        return Signature.of(self.twin.window, dtypes, self.accumulators)._replace(**self.written)

    @property
    def takes_inits(self) -> bool:
        return self.form.init_as == InitAs.ARGUMENT or "inits" in self.written


def _mended_axes(shape: Shape, attributes: Attributes) -> Iterator[Axis]:
    *vectors, padding = attributes
    for at, size in enumerate(shape):
        steps = [max(1, vector[at]) if at < len(vector) else 1 for vector in vectors]
        pair = padding[at] if at < len(padding) else None
        low, high = pair if isinstance(pair, tuple) and len(pair) == 2 else (0, 0)
        yield Axis._make([size, *steps, low, high, 0])
