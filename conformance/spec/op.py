"""What a backend is asked to compile."""

from conformance.spec.layer import Layer
from conformance.spec.written_op import WrittenOp

Op = Layer | WrittenOp


def valid_layer(op: Op) -> Layer:
    """The layer itself, or a written op's valid twin."""
    return op if isinstance(op, Layer) else op.twin


def has_other_accumulator(op: Op) -> bool:
    """Whether some operand is reduced in another type than that of its input."""
    return op.accumulators != tuple(operand.dtype for operand in valid_layer(op).operands)
