"""TFLite models around the ops that real models hold: MAX_POOL_2D, AVERAGE_POOL_2D and CUMSUM."""

import numpy as np

from conformance.generators.composing import CANNOT_COMPOSE
from conformance.generators.flatbuffer import Graph, Model, Table, schema
from conformance.generators.program import Generator, Program
from conformance.generators.tflite_steps import inputs_after_steps
from conformance.spec.features import op_features
from conformance.spec.layer import Layer
from conformance.spec.op import Op, valid_layer
from conformance.spec.quantization import QUANTIZED_TYPES, Quantization


def _scan(graph: Graph, layer: Layer, data: int) -> int:
    ((at, axis),) = layer.window.moving_axes.items()
    is_exclusive, is_reverse = min(axis.low, axis.high) < 0, axis.high > axis.low
    options = Table("CumsumOptions", {"Exclusive": is_exclusive, "Reverse": is_reverse})
    ((dtype, shape),) = layer.result_types
    inputs = [data, graph.constant(np.array(at, np.int32))]
    return graph.apply("CUMSUM", inputs, shape, dtype.name, options)


def _pool(graph: Graph, layer: Layer, data: int) -> int:
    window, ((dtype, shape),) = layer.window, layer.result_types
    counts_padding = layer.mean is not None and layer.mean.count_include_pad
    # The pools know only SAME and VALID, and never count padding. Converters put a pad in front.
    is_same = "pool" in op_features(layer) and not layer.has_dynamic_window
    pads_itself = window.pads_or_crops and is_same and not counts_padding
    if window.pads_or_crops and not pads_itself:
        inputs = [data, graph.constant(np.array(window.attributes.padding, np.int32))]
        opcode, options = "PAD", "PadOptions"  # which fills with a real zero
        if not layer.mean:
            inputs.append(graph.constant(layer.operands[0].init_array))
            opcode, options = "PADV2", "PadV2Options"
        padded = [axis.padded for axis in window.axes]
        data = graph.apply(opcode, inputs, padded, dtype.name, Table(options, {}))
    _, height, width, _ = window.axes
    fields: dict[str, object] = {
        "Padding": schema().Padding.SAME if pads_itself else schema().Padding.VALID,
        "FilterHeight": height.window,
        "FilterWidth": width.window,
        "StrideH": height.stride,
        "StrideW": width.stride,
    }
    opcode = "AVERAGE_POOL_2D" if layer.mean else "MAX_POOL_2D"
    return graph.apply(opcode, [data], shape, dtype.name, Table("Pool2DOptions", fields))


def _write(op: Op) -> Program:
    layer, model = valid_layer(op), Model()
    graph = model.graph()
    dtype = layer.operands[0].dtype
    is_scan = layer.reducer_names == ("add",)
    if dtype.name in QUANTIZED_TYPES and not is_scan:
        graph.quantized[dtype.name] = layer.quantization or Quantization()
    (data,) = inputs_after_steps(graph, layer)
    graph.outputs.append(_scan(graph, layer, data) if is_scan else _pool(graph, layer, data))
    return Program(model.to_bytes(), ".tflite", " > ".join(graph.route))


_ONLY_THE_IDENTITY = "TFLite's pools and CUMSUM take one operand, and no init or accumulator"
POOL = Generator(
    _write,
    cannot_express={
        **CANNOT_COMPOSE,
        "derivative": "TFLite's pools and CUMSUM have no derivatives",
        "dynamic_window, add": "CUMSUM's window would grow with the input",
        "dynamic_window, mean, padding, not count_include_pad": "SAME would change with the size",
        "invalid or signature": "TFLite's pools and CUMSUM have other constraints",
        "not max, not mean, not add": "TFLite's pools and CUMSUM have no such reducer",
        "several_operands or accumulator or custom_init": _ONLY_THE_IDENTITY,
        "init_argument or init_vector": _ONLY_THE_IDENTITY,
        "add, not prefix_scan, not suffix_scan, not exclusive_scan": "CUMSUM takes only a scan",
        "not add, not spatial": "TFLite's pools take only NHWC",
        "not add, base_dilation or window_dilation or negative_padding": (
            "TFLite's pools neither dilate nor crop"
        ),
        "mean, not pool, not count_include_pad": "padding that does not count must be SAME",
        "overhang": "AVERAGE_POOL_2D cannot count only some of the padding",
        "stride > 2147483647": "TFLite's pools take 32-bit numbers",
    },
)
