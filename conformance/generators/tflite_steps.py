"""The steps before a window, as TFLite's own ops."""

from collections.abc import Sequence

import numpy as np

from conformance.generators.flatbuffer import Graph, Table, camel_case
from conformance.spec.before import Stage
from conformance.spec.dtypes import DTYPES, Array
from conformance.spec.layer import Layer
from conformance.spec.steps import Broadcast, Convert, Pad, Reshape, Reverse, Slice, Transpose
from conformance.spec.window import Shape, Window


def int64(values: Sequence[object]) -> Array:
    return np.array(values, np.int64).reshape(-1)


def _int32(graph: Graph, values: Sequence[object]) -> int:
    return graph.constant(np.array(values, np.int32))


def with_edges(graph: Graph, window: Window, data: int, fill: int) -> int:
    """A window's base dilation, padding and cropping."""
    axes, dtype = window.axes, graph.types[data].dtype
    if window.has_holes:
        inputs = [data, _int32(graph, window.attributes.base_dilations), fill]
        dilated = [axis.dilated for axis in axes]
        data = graph.apply("DILATE", inputs, dilated, dtype, Table("DilateOptions", {}))
    grown = [a.dilated + max(0, a.low) + max(0, a.high) for a in axes]
    starts = [min(size, max(0, -axis.low)) for axis, size in zip(axes, grown, strict=True)]
    final = [max(0, axis.padded) for axis in axes]
    pads = [(max(0, axis.low), max(0, axis.high)) for axis in axes]
    crops_an_unknown_size = graph.has_dynamic_input and final != grown
    beyond_padv2_and_slice = dtype == "float64" or window.rank > 5 or crops_an_unknown_size
    if window.pads_or_crops and beyond_padv2_and_slice:
        lows = [low - start for (low, _), start in zip(pads, starts, strict=True)]
        highs = [size - a.dilated - low for a, size, low in zip(axes, final, lows, strict=True)]
        edges = {
            "EdgePaddingLow": lows,
            "EdgePaddingHigh": highs,
            "InteriorPadding": [0] * len(axes),
        }
        options = Table("StablehloPadOptions", {key: int64(v) for key, v in edges.items()})
        return graph.apply("STABLEHLO_PAD", [data, fill], final, dtype, options)
    if np.any(pads):
        inputs = [data, _int32(graph, pads), fill]
        data = graph.apply("PADV2", inputs, grown, dtype, Table("PadV2Options", {}))
    if final != grown:
        inputs = [data, _int32(graph, starts), _int32(graph, final)]
        data = graph.apply("SLICE", inputs, final, dtype, Table("SliceOptions", {}))
    return data


def apply_step(graph: Graph, stage: Stage, data: int) -> int:
    step, dtype = stage.step, graph.types[data].dtype

    def with_vectors(opcode: str, value: int, *vectors: Shape) -> int:
        inputs = [value, *(_int32(graph, vector) for vector in vectors)]
        options = Table(f"{camel_case(opcode)}Options", {})
        return graph.apply(opcode, inputs, stage.result_shape, dtype, options)

    match step:
        case Pad():
            fill = graph.constant(step.fill(DTYPES[dtype]))
            return with_edges(graph, step.as_window(stage.shape), data, fill)
        case Slice(start, limit, strides):
            if max(strides, default=1) == 1:
                return with_vectors("SLICE", data, start, stage.result_shape)
            return with_vectors("STRIDED_SLICE", data, start, limit, strides)
        case Transpose(permutation):
            return with_vectors("TRANSPOSE", data, permutation)
        case Reverse(axes):
            for at in axes:  # the kernel takes only neighbouring axes together
                data = with_vectors("REVERSE_V2", data, (at,))
            return data
        case Reshape(shape):
            return graph.apply("RESHAPE", [data, _int32(graph, shape)], shape, dtype)
        case Broadcast(shape):
            aligned = step.aligned(stage.shape)
            data = graph.apply("RESHAPE", [data, _int32(graph, aligned)], aligned, dtype)
            return with_vectors("BROADCAST_TO", data, shape)
    assert isinstance(step, Convert)
    return graph.apply("CAST", [data], stage.shape, step.target.name)


def inputs_after_steps(graph: Graph, layer: Layer) -> list[int]:
    """The model's inputs, as the window gets them."""
    values = [graph.input(shape, dtype.name, layer.dynamic) for dtype, shape in layer.input_types]
    for stage in layer.before.stages():
        values = [apply_step(graph, stage, value) for value in values]
    return values
