"""Python source that calls a user's function with a pool's own words."""

from functools import partial

from conformance.generators.program import Generator, Program
from conformance.spec.op import Op, valid_layer
from conformance.spec.padding_as import axes_before_ceil_mode


def keywords(op: Op, channels_last: bool) -> list[str]:
    """The call's arguments, on an array named `x`."""
    layer = valid_layer(op)
    spatial = slice(1, -1) if channels_last else slice(2, None)
    before_ceil_mode = axes_before_ceil_mode(layer)
    axes = (before_ceil_mode or layer.window.axes)[spatial]
    quantization = layer.quantization
    values = {
        "reducer": layer.reducer_names[0],
        "window": tuple(axis.window for axis in axes),
        "stride": tuple(axis.stride for axis in axes),
        "padding": tuple((axis.low, axis.high) for axis in axes),
        "dilation": tuple(axis.window_dilation for axis in axes),
        "ceil_mode": before_ceil_mode is not None,
        "count_include_pad": layer.mean is not None and layer.mean.count_include_pad,
        "quantization": quantization and (quantization.scale, quantization.zero_point),
    }
    return ["x=x", *(f"{key}={value!r}" for key, value in values.items())]


def _write(op: Op, channels_last: bool) -> Program:
    lines = "".join(f"        {keyword},\n" for keyword in keywords(op, channels_last))
    source = f"def main(kernel, x):\n    return kernel(\n{lines}    )\n"
    return Program(source, ".py", "pool function")


def _generator(layout: str, channels_last: bool) -> Generator:
    return Generator(
        partial(_write, channels_last=channels_last),
        cannot_express={
            "invalid or signature": "a pool's arguments cannot say this",
            "not max, not min, not add, not mean": "a pool has no such reducer",
            "several_operands or accumulator or custom_init or init_argument or init_vector": (
                "a pool takes one operand, and no init or accumulator"
            ),
            "before or derivative or dynamic or sharded": "a function is given only the pool",
            f"not channels_{'last' if channels_last else 'first'}": f"it is no {layout} pool",
            "base_dilation or negative_padding": "a pool neither makes holes nor crops",
            "odd_overhang": "ceil_mode does not give this overhang",
        },
    )


BY_LAYOUT = {"NHWC": _generator("NHWC", True), "NCHW": _generator("NCHW", False)}
