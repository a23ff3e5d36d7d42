"""An ONNX graph with its sizes bound: each tensor's type, producer, consumers and constant."""

from collections import ChainMap, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import onnx
import onnx.inliner

from conformance.importers.found import Scaling
from conformance.importers.sizes import Sizes
from conformance.spec.dtypes import DTYPES, Array, DType


def prepared(model: Any, sizes: Sizes) -> Any:
    """The model with local functions inlined, dynamic sizes bound and shapes inferred."""
    if model.functions:
        model = onnx.inliner.inline_local_functions(model)
    graph = model.graph
    weights = {tensor.name for tensor in graph.initializer}
    for entry in (entry for entry in graph.input if entry.name not in weights):
        for axis, size in enumerate(entry.type.tensor_type.shape.dim):
            if size.dim_param not in ("", "?"):
                size.dim_value = sizes.named(size.dim_param, axis)
            elif _static(size) is None:
                size.dim_value = sizes.unnamed(entry.name, axis)
    _bind_declared(graph, sizes)
    return onnx.shape_inference.infer_shapes(model, data_prop=True)


def _static(size: Any) -> int | None:
    return size.dim_value if size.HasField("dim_value") and size.dim_value >= 0 else None


def _bind_declared(graph: Any, sizes: Sizes) -> None:
    """Declared shapes are all that there is after an op that ONNX does not know."""
    for entry in (*graph.input, *graph.value_info, *graph.output):
        for size in entry.type.tensor_type.shape.dim:
            if size.dim_param in sizes.bound:
                size.dim_value = sizes.bound[size.dim_param]
            elif _static(size) is None:
                size.Clear()
    for node in graph.node:
        for inner in subgraphs_of(node):
            _bind_declared(inner, sizes)


def subgraphs_of(node: Any) -> Iterator[Any]:
    for attribute in node.attribute:
        yield from [attribute.g] if attribute.HasField("g") else attribute.graphs


def attributes_of(node: Any) -> dict[str, Any]:
    values = {entry.name: onnx.helper.get_attribute_value(entry) for entry in node.attribute}
    return {k: v.decode(errors="replace") if isinstance(v, bytes) else v for k, v in values.items()}


class Graph:
    """A subgraph also sees the tensors of the graphs around it."""

    def __init__(self, graph: Any, outer: "Graph | None" = None) -> None:
        self.nodes = graph.node
        self._types: ChainMap[str, Any] = outer._types.new_child() if outer else ChainMap()
        self._weights: ChainMap[str, Any] = outer._weights.new_child() if outer else ChainMap()
        self.producers: ChainMap[str, Any] = outer.producers.new_child() if outer else ChainMap()
        self.consumers: defaultdict[str, list[Any]] = defaultdict(list)
        for entry in (*graph.output, *graph.value_info, *graph.input):
            if entry.type.tensor_type.HasField("shape"):
                self._types[entry.name] = entry.type.tensor_type
        for tensor in graph.initializer:
            self._weights[tensor.name] = tensor
            declared = onnx.helper.make_tensor_type_proto(tensor.data_type, tensor.dims)
            self._types[tensor.name] = declared.tensor_type
        for node in graph.node:
            self.producers.update(dict.fromkeys(node.output, node))
            for name in node.input:
                self.consumers[name].append(node)

    def _type(self, name: str) -> Any:
        if name not in self._types:
            raise ValueError("ONNX cannot infer the shape of its input")
        return self._types[name]

    def shape(self, name: str) -> list[int | None]:
        return [
            x.dim_value if x.HasField("dim_value") else None for x in self._type(name).shape.dim
        ]

    def dtype(self, name: str) -> DType:
        element = self._type(name).elem_type
        spelled = np.dtype(onnx.helper.tensor_dtype_to_np_dtype(element)).name if element else "?"
        if spelled not in DTYPES:
            raise ValueError(f"its element type {spelled} is not one that a case can have")
        return DTYPES[spelled]

    def constant(self, name: str) -> Array | None:
        """None if it is computed, or stored outside the model's file."""
        for _ in range(8):  # a damaged graph may hold a cycle
            node = self.producers.get(name)
            if node and node.op_type in ("Identity", "Cast"):
                name = node.input[0]
        stored = self._weights.get(name)
        if node and node.op_type == "Constant":
            (stored,) = attributes_of(node).values()
        if isinstance(stored, onnx.TensorProto):
            is_outside = stored.data_location == onnx.TensorProto.EXTERNAL
            return None if is_outside else onnx.numpy_helper.to_array(stored)
        return None if stored is None else np.array(stored)

    def scaling(self, names: Sequence[str]) -> Scaling:
        """From the names of a scale and, unless it is left out, a zero point."""
        arrays = [self.constant(name) for name in names if name]
        numbers = [array.item() for array in arrays if array is not None and array.size == 1]
        if not numbers or len(numbers) != len(arrays):
            raise ValueError(
                "its scale and zero point are not single constants in the model's file"
            )
        return Scaling.of_float32(numbers[0], int(numbers[1]) if len(numbers) > 1 else 0)
