"""Python source for `jax.lax.reduce_window`."""

from functools import partial

from conformance.generators.program import NEEDS_A_VERIFIER, Generator, Program
from conformance.generators.python_text import python_array, python_dtype, python_imports
from conformance.spec.layer import Layer
from conformance.spec.op import Op, valid_layer

_FUNCTIONS = {
    "add": "lax.add",
    "mul": "lax.mul",
    "min": "lax.min",
    "max": "lax.max",
    "and": "lax.bitwise_and",
    "or": "lax.bitwise_or",
    "logaddexp": "jax.numpy.logaddexp",
}
_COMPARISONS = {"GT": ">", "LT": "<", "GE": ">=", "LE": "<="}
# Lane 0 holds other data, so that a leak between lanes shows.
_VMAP = """

def main({parameters}):
    lanes = [jax.numpy.stack([jax.numpy.flip(x), x]) for x in [{inputs}]]
    results = jax.vmap(lambda {inputs}: one_lane({parameters}))(*lanes)
    return [result[1] for result in results]
"""


def _computation(layer: Layer) -> str:
    reducers = [operand.reducer for operand in layer.operands]
    if layer.joint:
        test = f"a[0] {_COMPARISONS[reducers[0].compare]} b[0]"
        if reducers[0].indexed:
            test = f"({test}) | (a[0] == b[0]) & (a[1] < b[1])"
        return f"lambda a, b: [lax.select({test}, *pair) for pair in zip(a, b)]"
    calls = (f"{_FUNCTIONS[r.name]}(a[{n}], b[{n}])" for n, r in enumerate(reducers))
    return f"lambda a, b: [{', '.join(calls)}]"


def _keywords(op: Op) -> list[str]:
    attributes, omitted = op.attributes, op.form.omitted
    keywords = []
    if "window_dimensions" not in omitted:
        keywords.append(f"window_dimensions={attributes.window_dimensions}")
    # Old releases have no default for these two.
    keywords += [f"window_strides={attributes.window_strides}", f"padding={attributes.padding}"]
    if "base_dilations" not in omitted:
        keywords.append(f"base_dilation={attributes.base_dilations}")
    if "window_dilations" not in omitted:
        keywords.append(f"window_dilation={attributes.window_dilations}")
    return keywords


def _function(name: str, op: Op) -> tuple[str, str, str]:
    """The bare op as a function; and its parameters, and those of them that are inputs."""
    layer, signature = valid_layer(op), op.signature
    inputs = [f"x{n}" for n in range(len(signature.inputs))]
    if op.takes_inits:
        inits = [f"init{n}" for n in range(len(signature.inits))]
        parameters = ", ".join(inputs + inits)
    else:
        inits = [python_array(operand.init_array) for operand in layer.operands]
        parameters = ", ".join(inputs)

    # JAX picks its sum, min and max primitives only for a bare array and a bare function.
    bare = len(inputs) == len(inits) == len(layer.operands) == 1
    if bare:
        arguments = [inputs[0], inits[0], _FUNCTIONS[layer.operands[0].reducer.name]]
    else:
        arguments = [f"[{', '.join(inputs)}]", f"[{', '.join(inits)}]", _computation(layer)]
    lines = [
        f"def {name}({parameters}):",
        "    result = lax.reduce_window(",
        *(f"        {argument}," for argument in arguments + _keywords(op)),
        "    )",
        "    return [result]" if bare else "    return result",
    ]
    return "\n".join(lines) + "\n", parameters, ", ".join(inputs)


def _mean_function(name: str, layer: Layer) -> str:
    """As Flax and Keras write it, since the TFLite converter matches on that."""
    assert layer.mean
    total, counting = layer.summing_layers
    dtype, wide = layer.operands[0].dtype, python_dtype(total.operands[0].init_array)
    functions = [_function("total", total)[0]]
    divisor = str(layer.window.size)
    if not layer.mean.has_one_divisor(layer.window):
        functions.append(_function("count", counting)[0])
        divisor = f"count(jax.numpy.ones({counting.input_shape}, {wide}))[0]"
    if dtype.inexact:
        body = [f"return [total(x0)[0] / {divisor}]"]
    else:
        body = [
            f"centred = total(x0.astype({wide}) - {layer.zero_point})[0]",
            f"divisor = jax.numpy.maximum({divisor}, 1)",
            "nearest = (2 * centred + divisor) // (2 * divisor)",
            f"return [(nearest + {layer.zero_point}).astype({dtype.name!r})]",
        ]
    lines = [f"def {name}(x0):", *(f"    {line}" for line in body)]
    return "\n\n".join([*functions, "\n".join(lines) + "\n"])


def _write(op: Op, vmap: bool = False) -> Program:
    name, layer = "one_lane" if vmap else "main", valid_layer(op)
    if layer.mean:
        source, parameters, inputs = _mean_function(name, layer), "x0", "x0"
        route = "lax.reduce_window > divide"
    else:
        source, parameters, inputs = _function(name, op)
        route = "lax.reduce_window"
    if vmap:
        source += _VMAP.format(parameters=parameters, inputs=inputs)
        route = f"vmap > {route}"
    imports = f"import jax\n{python_imports(source)}from jax import lax\n\n\n"
    return Program(imports + source, ".py", route)


_CANNOT_EXPRESS = NEEDS_A_VERIFIER | {
    "accumulator": "JAX cannot express a wider accumulator",
    "written_body or written_results or dynamic_shape": "JAX derives the types of body and results",
}
PLAIN = Generator(_write, _CANNOT_EXPRESS)
VMAPPED = Generator(partial(_write, vmap=True), _CANNOT_EXPRESS)
