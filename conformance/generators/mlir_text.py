"""A function in StableHLO or MHLO text."""

from functools import partial

from conformance.generators.composing import CANNOT_COMPOSE, after_steps, write_composed
from conformance.generators.mlir_block import Value, declared, named, names, types_text
from conformance.generators.mlir_ops import MlirOps, tensor
from conformance.generators.mlir_window import add_window
from conformance.generators.program import NEEDS_A_VERIFIER, Generator, Program
from conformance.spec.op import Op, valid_layer
from conformance.spec.written_op import WrittenOp


def _parameters(op: Op) -> list[Value]:
    layer = valid_layer(op)
    if isinstance(op, WrittenOp):
        inputs, further = op.signature.inputs, op.signature.inits if op.takes_inits else ()
    else:
        pairs = zip(op.argument_types, op.dynamic_in_arguments, strict=True)
        types = tuple(tensor(dtype, shape, dynamic) for (dtype, shape), dynamic in pairs)
        inputs, further = types[: len(op.operands)], types[len(op.operands) :]
    prefix = layer.derivative.direction if layer.derivative else "init"
    return named("x", inputs) + named(prefix, further)


def _bare_op(block: MlirOps, op: Op, parameters: list[Value]) -> list[Value]:
    layer, types = valid_layer(op), op.signature
    count = len(types.inputs)
    inputs = [after_steps(block, layer.before, x, layer.dynamic) for x in parameters[:count]]
    inits = parameters[count:]
    if not op.takes_inits:
        inits = list(map(block.constant, (x.init_array for x in layer.operands), types.inits))
    results = named("r", types.results)
    if layer.dynamic:
        dynamic = layer.dynamic_at_the_window
        results = named("r", [tensor(*result, dynamic) for result in layer.result_types])
    add_window(block, op, inputs + inits, results)
    block.route.append(f"{block.dialect}.reduce_window")
    return results


def _write(op: Op, dialect: str = "stablehlo") -> Program:
    layer, parameters = valid_layer(op), _parameters(op)
    is_composed = layer.mean or layer.derivative
    block = MlirOps(dialect, "step" if is_composed or layer.steps else "init")
    if is_composed:
        results = write_composed(block, layer, parameters)
    else:
        results = _bare_op(block, op, parameters)
    closing = f"func.return {names(results)} : {types_text(results)}" if results else "func.return"
    body = "".join(f"  {line}\n" for line in (*block.lines, closing))
    source = f"func.func @main({declared(parameters)}) -> ({types_text(results)}) {{\n{body}}}\n"
    return Program(source, ".mlir", " > ".join(dict.fromkeys(block.route)))


_CANNOT_EXPRESS = CANNOT_COMPOSE | {
    "vjp, max or min, window_dilation or custom_init": (
        "select_and_scatter has no window dilation, and no init that could win"
    ),
}
# For verifiers, which take any op.
STABLEHLO = Generator(_write, _CANNOT_EXPRESS)
MHLO = Generator(partial(_write, dialect="mhlo"), _CANNOT_EXPRESS)
# StableHLO for compilers.
RUNNABLE = Generator(_write, NEEDS_A_VERIFIER | _CANNOT_EXPRESS)
