"""Python source that adds a layer's function to a Relax module."""

from conformance.generators.composing import CANNOT_COMPOSE, after_steps, write_composed
from conformance.generators.program import NEEDS_A_VERIFIER, Generator, Program
from conformance.generators.python_text import python_imports
from conformance.generators.relax_ops import NO_SCATTER, RelaxOps, Value, constant
from conformance.spec.derivative import Derivative
from conformance.spec.layer import Layer
from conformance.spec.op import Op, has_other_accumulator, valid_layer

_TEMPLATE = """\
from tvm import {modules}

from conformance.backends.tvm.relax_lowering import {lowerings}


def main(builder, name):
{symbols}    parameters = [{parameters}]
    with builder.function(name, parameters):
{body}        builder.emit_func_output([{results}])
"""


def _bare_op(ops: RelaxOps, layer: Layer, arguments: list[Value]) -> list[str]:
    inputs, inits, count = [], [], len(layer.operands)
    for n, operand in enumerate(layer.operands):
        data = after_steps(ops, layer.before, arguments[n], layer.dynamic)
        init = constant(operand.init_array), operand.dtype
        if layer.takes_inits:
            init = arguments[count + n]
        if operand.accumulator != operand.dtype:
            data, init = (ops.convert(value, operand.accumulator) for value in (data, init))
        inputs.append(data[0])
        inits.append(init[0])
    if layer.joint:
        lists = f"[{', '.join(inputs)}]", f"[{', '.join(inits)}]"
        comparison = repr(layer.operands[0].reducer.compare)
        return [f"*{ops.lower('select_window', layer, *lists, comparison)}"]
    return [
        ops.lower("reduce_window", layer, data, init, repr(operand.reducer.name))
        for data, init, operand in zip(inputs, inits, layer.operands, strict=True)
    ]


def _route(layer: Layer) -> list[str]:
    if 0 in layer.window.output_shape:
        return ["zeros"]
    edges = [edge for axis in layer.window.axes for edge in (axis.low, axis.high)]
    is_used = {
        "astype": has_other_accumulator(layer),
        "dilate": layer.window.has_holes,
        "pad": any(edge > 0 for edge in edges),
        "crop": any(edge < 0 for edge in edges),
    }
    reducers = "+".join(dict.fromkeys(layer.reducer_names))
    return [*(step for step in is_used if is_used[step]), "sliding_window", reducers]


def _parameters(layer: Layer) -> tuple[list[str], list[str]]:
    """The symbols of the dynamic sizes, and the function's parameters."""
    symbols: dict[str, None] = {}
    parameters = []
    pairs = zip(layer.argument_types, layer.dynamic_in_arguments, strict=True)
    for n, ((dtype, shape), dynamic) in enumerate(pairs):
        sizes = [f"size{at}" if at in dynamic else str(size) for at, size in enumerate(shape)]
        symbols.update(dict.fromkeys(sizes[at] for at in dynamic))
        tensor = f'relax.TensorType([{", ".join(sizes)}], "{dtype.name}")'
        parameters.append(f'relax.Var("x{n}", {tensor})')
    return list(symbols), parameters


def _write(op: Op) -> Program:
    layer, ops = valid_layer(op), RelaxOps()
    symbols, parameters = _parameters(layer)
    arguments = [(f"parameters[{n}]", dtype) for n, (dtype, _) in enumerate(layer.argument_types)]
    if layer.mean or layer.derivative:
        results = [name for name, _ in write_composed(ops, layer, arguments)]
    else:
        results = _bare_op(ops, layer, arguments)
    source = _TEMPLATE.format(
        modules="relax, tirx" if symbols else "relax",
        lowerings=", ".join(sorted(ops.lowerings)),
        symbols="".join(f'    {name} = tirx.Var("{name}", "int64")\n' for name in symbols),
        parameters=", ".join(parameters),
        body="".join(f"        {line}\n" for line in ops.lines),
        results=", ".join(results),
    )
    window = layer.transposed_sum if layer.derivative == Derivative.VJP else layer
    route = " > ".join([*dict.fromkeys(ops.route), *_route(window)])
    return Program(python_imports(source) + source, ".py", route)


RELAX = Generator(
    _write,
    cannot_express={
        **NEEDS_A_VERIFIER,
        **CANNOT_COMPOSE,
        "invalid": "Relax has no reduce_window op that could be asked to refuse",
        "reshape or broadcast, empty_step": "Relax's reshape takes a 0 to mean the input's size",
        "vjp, max or min": NO_SCATTER,
    },
)
