"""The reduce_window op itself as MLIR text, valid or not."""

from collections.abc import Collection, Sequence

import numpy as np

from conformance.generators.mlir_block import Block, Value, dense, named, names, types_text
from conformance.spec.op import Op, valid_layer
from conformance.spec.window import ATTRIBUTES, VECTORS
from conformance.spec.written_op import WrittenOp


def _body(op: Op, dialect: str) -> list[str]:
    block, layer = Block(dialect, "v"), valid_layer(op)
    reducers = [operand.reducer for operand in layer.operands]
    arguments = named("a", op.signature.body_arguments)
    left, right = arguments[: len(reducers)], arguments[len(reducers) :]
    if isinstance(op, WrittenOp) and op.has_written_body:
        results = [block.anything(wanted, arguments) for wanted in op.signature.body_results]
    elif layer.joint:
        results = block.pick(reducers[0], left, right)
    else:
        results = list(map(block.reduce, reducers, left, right))
    return block.region(arguments, results)


def attribute_text(block: Block, op: Op, keys: Collection[str] = ATTRIBUTES) -> str:
    padding = op.attributes.padding
    written = {key: block.vector(getattr(op.attributes, key)) for key in VECTORS}
    written["padding"] = dense(np.array(padding) if padding else np.empty((0, 2)))
    return ", ".join(f"{key} = {written[key]}" for key in keys if key not in op.form.omitted)


def add_window(
    block: Block,
    op: Op,
    operands: Sequence[Value],
    results: Sequence[Value],
    body: Sequence[str] = (),
) -> None:
    """`body` stands in for that of the op's reducers."""
    assigned = f"{names(results)} = " if results else ""
    signature = f"({types_text(operands)}) -> ({types_text(results)})"
    block.lines += [
        f'{assigned}"{block.dialect}.reduce_window"({names(operands)}) ({{',
        *(body or _body(op, block.dialect)),
        f"}}) {{{attribute_text(block, op)}}} : {signature}",
    ]
