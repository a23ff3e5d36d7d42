"""Python source that adds a reduce_window function to a Relax module."""

from conformance.generators.program import NEEDS_A_VERIFIER, Generator, Program
from conformance.generators.python_text import python_array, python_imports
from conformance.spec.layer import Layer
from conformance.spec.op import Op, has_other_accumulator, valid_layer
from conformance.spec.operand import Operand

_TEMPLATE = """\
from tvm import relax

from conformance.backends.tvm.relax_lowering import {function}


def main(builder, name):
    parameters = [{parameters}]
    with builder.function(name, parameters):
        window = {window}
        builder.emit_func_output([{results}])
"""


def _widened(value: str, operand: Operand) -> str:
    if operand.accumulator == operand.dtype:
        return value
    return f"builder.emit(relax.op.astype({value}, {operand.accumulator.name!r}))"


def _mean(layer: Layer) -> str:
    assert layer.mean
    total, counting = layer.summing_layers
    wide = total.operands[0].accumulator.name
    counted = "None"
    if not layer.mean.has_one_divisor(layer.window):
        counted = repr((counting.input_shape, counting.attributes._asdict()))
    return f"mean(builder, parameters[0], {wide!r}, {layer.zero_point}, {counted}, **window)"


def _lowering(layer: Layer) -> str:
    if layer.mean:
        return "mean"
    return "select_window" if layer.joint else "reduce_window"


def _results(layer: Layer) -> list[str]:
    if layer.mean:
        return [_mean(layer)]
    inputs, inits = [], []
    for n, operand in enumerate(layer.operands):
        init = f"relax.const({python_array(operand.init_array)}, {operand.dtype.name!r})"
        if layer.takes_inits:
            init = f"parameters[{len(layer.operands) + n}]"
        inputs.append(_widened(f"parameters[{n}]", operand))
        inits.append(_widened(init, operand))
    if layer.joint:
        pairs = f"[{', '.join(inputs)}], [{', '.join(inits)}]"
        comparison = layer.operands[0].reducer.compare
        return [f"*select_window(builder, {pairs}, {comparison!r}, **window)"]
    return [
        f"reduce_window(builder, {data}, {init}, {operand.reducer.name!r}, **window)"
        for data, init, operand in zip(inputs, inits, layer.operands, strict=True)
    ]


def _route(layer: Layer) -> str:
    if 0 in layer.window.output_shape:
        return "zeros"
    edges = [edge for axis in layer.window.axes for edge in (axis.low, axis.high)]
    is_used = {
        "astype": has_other_accumulator(layer),
        "dilate": layer.window.has_holes,
        "pad": any(edge > 0 for edge in edges),
        "crop": any(edge < 0 for edge in edges),
    }
    reducers = "+".join(dict.fromkeys(layer.reducer_names))
    return " > ".join([*(step for step in is_used if is_used[step]), "sliding_window", reducers])


def _write(op: Op) -> Program:
    layer = valid_layer(op)
    source = _TEMPLATE.format(
        function=_lowering(layer),
        parameters=", ".join(
            f'relax.Var("x{n}", relax.TensorType({shape}, "{dtype.name}"))'
            for n, (dtype, shape) in enumerate(layer.argument_types)
        ),
        window=layer.attributes._asdict(),
        results=", ".join(_results(layer)),
    )
    return Program(python_imports(source) + source, ".py", _route(layer))


RELAX = Generator(
    _write,
    cannot_express={
        **NEEDS_A_VERIFIER,
        "invalid": "Relax has no reduce_window op that could be asked to refuse",
    },
)
