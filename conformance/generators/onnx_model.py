"""ONNX models around MaxPool, AveragePool, their global forms and CumSum."""

from collections.abc import Sequence

import numpy as np

from conformance.generators.composing import CANNOT_COMPOSE
from conformance.generators.onnx_graph import Graph
from conformance.generators.onnx_steps import input_after_steps
from conformance.generators.program import Generator, Program
from conformance.spec.features import op_features
from conformance.spec.layer import Layer
from conformance.spec.op import Op, valid_layer
from conformance.spec.padding_as import PaddingAs, axes_before_ceil_mode
from conformance.spec.quantization import Quantization
from conformance.spec.window import Axis

# The operator sets that brought these.
_DILATED_AVERAGE, _QUANTIZED_16_BITS, _BFLOAT16_POOLS, _TODAYS_CEIL_MODE = 19, 21, 22, 22
_AUTO_PAD = {PaddingAs.SAME: "SAME_UPPER", PaddingAs.SAME_LOWER: "SAME_LOWER"}


def _scan(graph: Graph, layer: Layer, data: str) -> str:
    ((at, axis),) = layer.window.moving_axes.items()
    return graph.apply(
        "CumSum",
        data,
        graph.constant(np.array(at, np.int64)),
        exclusive=int(min(axis.low, axis.high) < 0),
        reverse=int(axis.high > axis.low),
    )


def _pads(axes: Sequence[Axis]) -> list[int]:
    return [axis.low for axis in axes] + [axis.high for axis in axes]


def _has_dynamic_spatial_axis(layer: Layer) -> bool:
    channels = 1 if "channels_first" in op_features(layer) else layer.window.rank - 1
    return not set(layer.dynamic_at_the_window) <= {0, channels}


def _pool(graph: Graph, layer: Layer, data: str, spatial: slice) -> str:
    """`data` has its channels first. `spatial` picks out those axes of the layer."""
    axes = layer.window.axes[spatial]
    name, padding_as = "AveragePool" if layer.mean else "MaxPool", layer.form.padding_as
    is_global = all(axis == Axis(axis.size, axis.size) for axis in axes)
    if is_global and layer.operands[0].dtype.inexact and not _has_dynamic_spatial_axis(layer):
        return graph.apply(f"Global{name}", data)

    attributes: dict[str, object] = {
        "kernel_shape": [axis.window for axis in axes],
        "strides": [axis.stride for axis in axes],
    }
    if any(axis.window_dilation > 1 for axis in axes):
        attributes["dilations"] = [axis.window_dilation for axis in axes]
        if layer.mean:
            graph.needs_opset(_DILATED_AVERAGE)
    counts_padding = layer.mean is not None and layer.mean.count_include_pad
    if padding_as in _AUTO_PAD:
        attributes["auto_pad"] = _AUTO_PAD[padding_as]
    # At other sizes of a dynamic axis, ceil_mode would give other windows.
    elif (before := axes_before_ceil_mode(layer)) and not layer.has_dynamic_window:
        graph.needs_opset(_TODAYS_CEIL_MODE)
        attributes |= {"pads": _pads(before[spatial]), "ceil_mode": 1}
    elif any(axis.overhang for axis in axes):  # the padding that counts becomes part of the input
        counted = [axis._replace(high=axis.high - axis.overhang) for axis in axes]
        pads = np.array(_pads([Axis(1), Axis(1), *counted]), np.int64)
        data, counts_padding = graph.apply("Pad", data, graph.constant(pads)), False
        attributes["pads"] = _pads([Axis(axis.size, high=axis.overhang) for axis in axes])
    else:
        attributes["pads"] = _pads(axes)
    if counts_padding:
        attributes["count_include_pad"] = 1
    return graph.apply(name, data, **attributes)


def _pool_in_any_layout(graph: Graph, layer: Layer, data: str) -> str:
    """ONNX's pools take channels first, so exporters transpose on both sides."""
    axes = layer.window.axes
    if "channels_first" in op_features(layer):
        return _pool(graph, layer, data, slice(2, None))
    last = len(axes) - 1
    data = graph.apply("Transpose", data, perm=[0, last, *range(1, last)])
    pooled = _pool(graph, layer, data, slice(1, -1))
    return graph.apply("Transpose", pooled, perm=[0, *range(2, last + 1), 1])


def _quantized_pool(graph: Graph, layer: Layer, data: str) -> str:
    """Between DequantizeLinear and QuantizeLinear, which runtimes fuse into an integer kernel."""
    dtype, quantization = layer.operands[0].dtype, layer.quantization or Quantization()
    if dtype.name == "int16":
        graph.needs_opset(_QUANTIZED_16_BITS)
    scale = graph.constant(np.array(quantization.scale, np.float32))
    zero_point = graph.constant(np.array(quantization.zero_point, dtype.numpy))
    real = graph.apply("DequantizeLinear", data, scale, zero_point)
    pooled = _pool_in_any_layout(graph, layer, real)
    return graph.apply("QuantizeLinear", pooled, scale, zero_point)


def _write(op: Op) -> Program:
    layer, graph = valid_layer(op), Graph()
    dtype = layer.operands[0].dtype
    data = input_after_steps(graph, layer)
    if layer.reducer_names == ("add",):
        result = _scan(graph, layer, data)
    elif layer.quantization or (layer.mean and not dtype.inexact):
        result = _quantized_pool(graph, layer, data)
    else:
        if dtype.name == "bfloat16":
            graph.needs_opset(_BFLOAT16_POOLS)
        result = _pool_in_any_layout(graph, layer, data)
    model = graph.to_bytes(result, layer.result_types[0], layer.dynamic_at_the_window)
    return Program(model, ".onnx", " > ".join(graph.route))


_ONLY_THE_IDENTITY = "ONNX's pools and CumSum take one operand, and no init or accumulator"
MODEL = Generator(
    _write,
    cannot_express={
        **CANNOT_COMPOSE,
        "derivative": "ONNX's pools and CumSum have no derivatives",
        "interior_pad": "ONNX's Pad has no interior",
        "dynamic_window, add": "CumSum's window would grow with the input",
        "invalid or signature": "ONNX's pools and CumSum have other constraints",
        "not max, not mean, not add": "ONNX's pools and CumSum have no such reducer",
        "several_operands or accumulator or custom_init": _ONLY_THE_IDENTITY,
        "init_argument or init_vector": _ONLY_THE_IDENTITY,
        "add, not prefix_scan, not suffix_scan, not exclusive_scan": "CumSum takes only a scan",
        "add, not float, not i32, not i64, not u32, not u64": "CumSum has no such element type",
        "not add, not channels_first, not channels_last": (
            "ONNX's pools need a batch axis, a channel axis and one to three others"
        ),
        "not add, base_dilation or negative_padding": "ONNX's pools neither make holes nor crop",
        "not add, empty_output or empty_input": "ONNX defines no pool without elements or windows",
        "max, not float, not i8, not u8, not quantized": "MaxPool has no such element type",
        "mean, not float, not i8, not u8": "ONNX averages in f32, which is exact only for 8 bits",
    },
)
