"""The steps before a window, as ONNX's own ops."""

from collections.abc import Sequence

import numpy as np

from conformance.generators.onnx_graph import Graph, element_type
from conformance.spec.before import Stage
from conformance.spec.dtypes import DType
from conformance.spec.layer import Layer
from conformance.spec.steps import Broadcast, Convert, Pad, Reshape, Reverse, Slice, Transpose

_PAST_THE_START = -(2**63)


def input_after_steps(graph: Graph, layer: Layer) -> str:
    (tensor,) = layer.input_types
    data, dtype = graph.input(tensor, layer.dynamic), tensor.dtype
    for stage in layer.before.stages():
        data = _apply(graph, stage, data, dtype)
        if isinstance(stage.step, Convert):
            dtype = stage.step.target
    return data


def _apply(graph: Graph, stage: Stage, data: str, dtype: DType) -> str:
    def vectors(*vectors: Sequence[int]) -> list[str]:
        return [graph.constant(np.array(vector, np.int64)) for vector in vectors]

    step = stage.step
    match step:
        case Pad(edges):
            pads = [low for low, _ in edges] + [high for _, high in edges]
            return graph.apply("Pad", data, *vectors(pads), graph.constant(step.fill(dtype)))
        case Slice(start, limit, strides):
            return graph.apply("Slice", data, *vectors(start, limit, range(len(start)), strides))
        case Transpose(permutation):
            return graph.apply("Transpose", data, perm=permutation) if permutation else data
        case Reverse(axes):
            last, end = [-1] * len(axes), [_PAST_THE_START] * len(axes)
            return graph.apply("Slice", data, *vectors(last, end, axes, last)) if axes else data
        case Reshape(shape):
            return graph.apply("Reshape", data, *vectors(shape), allowzero=1)
        case Broadcast(shape):
            aligned = graph.apply("Reshape", data, *vectors(step.aligned(stage.shape)), allowzero=1)
            return graph.apply("Expand", aligned, *vectors(shape))
    assert isinstance(step, Convert)
    return graph.apply("Cast", data, to=element_type(step.target))
