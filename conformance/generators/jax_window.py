"""Python source for `jax.lax.reduce_window` itself, and for a mean."""

from typing import NamedTuple

from conformance.generators.argument_names import names_of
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


class Body(NamedTuple):
    """What a function does and returns."""

    statements: list[str]
    result: str
    is_list: bool = False  # and not one array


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


def _reduce_window(op: Op, inputs: list[str]) -> Body:
    layer, inits = valid_layer(op), names_of(op).inits
    if not op.takes_inits:
        inits = [python_array(operand.init_array) for operand in layer.operands]

    # JAX picks its sum, min and max primitives only for a bare array and a bare function.
    bare = len(inputs) == len(inits) == len(layer.operands) == 1
    if bare:
        arguments = [inputs[0], inits[0], _FUNCTIONS[layer.operands[0].reducer.name]]
    else:
        arguments = [f"[{', '.join(inputs)}]", f"[{', '.join(inits)}]", _computation(layer)]
    return Body([], f"lax.reduce_window({', '.join(arguments + _keywords(op))})", not bare)


def _mean(layer: Layer) -> Body:
    """As Flax and Keras write it, since the TFLite converter matches on that."""
    assert layer.mean
    total, counting = layer.summing_layers
    dtype, wide = layer.operands[0].dtype, python_dtype(total.operands[0].init_array)
    terms = "x" if dtype.inexact else f"x.astype({wide}) - {layer.zero_point}"
    lines = [f"total = {_reduce_window(total, [terms]).result}"]
    divisor = str(layer.window.size)
    if not layer.mean.has_one_divisor(layer.window):
        axes = layer.window.axes
        sizes = {
            at: f"x.shape[{at}]" for at in layer.dynamic if layer.mean.depends_on_size(axes[at])
        }
        ones = f"jax.numpy.ones({python_tuple(counting.input_shape, sizes)}, {wide})"
        lines.append(f"count = {_reduce_window(counting, [ones]).result}")
        divisor = "count"
    if dtype.inexact:
        return Body(lines, f"total / {divisor}")
    lines.append(f"divisor = jax.numpy.maximum({divisor}, 1)")
    nearest = "(2 * total + divisor) // (2 * divisor)"
    return Body(lines, f'({nearest} + {layer.zero_point}).astype("{dtype.name}")')


def window_body(op: Op) -> Body:
    """It takes the inputs as the steps leave them."""
    layer = valid_layer(op)
    return _mean(layer.core) if layer.mean else _reduce_window(op, names_of(op).inputs)
