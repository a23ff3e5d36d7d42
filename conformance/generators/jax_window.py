"""Python source for `jax.lax.reduce_window` itself, and for a mean."""

from conformance.generators.python_text import python_array, python_dtype, python_tuple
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


def names_of(op: Op) -> tuple[list[str], list[str]]:
    """The names of the inputs, and of any inits that are passed at run time."""
    inputs = [f"x{n}" for n in range(len(op.signature.inputs))]
    return inputs, [f"init{n}" for n in range(len(op.signature.inits)) if op.takes_inits]


def _function(name: str, op: Op) -> str:
    layer, (inputs, inits) = valid_layer(op), names_of(op)
    parameters = ", ".join(inputs + inits)
    if not op.takes_inits:
        inits = [python_array(operand.init_array) for operand in layer.operands]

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
    return "\n".join(lines) + "\n"


def _mean_function(name: str, layer: Layer) -> str:
    """As Flax and Keras write it, since the TFLite converter matches on that."""
    assert layer.mean
    total, counting = layer.summing_layers
    dtype, wide = layer.operands[0].dtype, python_dtype(total.operands[0].init_array)
    functions = [_function("total", total)]
    divisor = str(layer.window.size)
    if not layer.mean.has_one_divisor(layer.window):
        functions.append(_function("count", counting))
        axes = layer.window.axes
        sizes = {
            at: f"x0.shape[{at}]" for at in layer.dynamic if layer.mean.depends_on_size(axes[at])
        }
        divisor = f"count(jax.numpy.ones({python_tuple(counting.input_shape, sizes)}, {wide}))[0]"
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


def window_function(name: str, op: Op) -> str:
    """It takes the inputs as the steps leave them, and returns a list."""
    layer = valid_layer(op)
    return _mean_function(name, layer.core) if layer.mean else _function(name, op)
