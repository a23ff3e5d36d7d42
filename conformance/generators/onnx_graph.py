"""Writing an ONNX model, node by node."""

from collections.abc import Collection
from functools import cache
from typing import Any

from conformance.errors import StartError
from conformance.spec.dtypes import Array, DType
from conformance.spec.layer import TensorType

# The oldest operator set that has every op that we write. A model states a later one only if it
# needs that, so that old runtimes load it.
_OLDEST_OPSET = 14


@cache
def _onnx() -> Any:
    try:
        import onnx
    except ImportError:
        raise StartError("the ONNX routes need the extra `onnx`: pip install onnx") from None
    return onnx


def element_type(dtype: DType) -> int:
    return int(_onnx().helper.np_dtype_to_tensor_dtype(dtype.numpy))


def _value_info(name: str, tensor: TensorType, dynamic: Collection[int]) -> Any:
    sizes = [f"{name}_{at}" if at in dynamic else n for at, n in enumerate(tensor.shape)]
    return _onnx().helper.make_tensor_value_info(name, element_type(tensor.dtype), sizes)


class Graph:
    def __init__(self) -> None:
        self.route: list[str] = []
        self._opset = _OLDEST_OPSET
        self._inputs: list[Any] = []
        self._constants: list[Any] = []
        self._nodes: list[Any] = []

    def needs_opset(self, opset: int) -> None:
        self._opset = max(self._opset, opset)

    def input(self, tensor: TensorType, dynamic: Collection[int]) -> str:
        name = f"x{len(self._inputs)}"
        self._inputs.append(_value_info(name, tensor, dynamic))
        return name

    def constant(self, array: Array) -> str:
        name = f"c{len(self._constants)}"
        self._constants.append(_onnx().numpy_helper.from_array(array, name))
        return name

    def apply(self, op: str, *inputs: str, **attributes: object) -> str:
        """Add a node with one output, and return that output."""
        name = f"v{len(self._nodes)}"
        self._nodes.append(_onnx().helper.make_node(op, inputs, [name], **attributes))
        self.route.append(op)
        return name

    def to_bytes(self, result: str, result_type: TensorType, dynamic: Collection[int]) -> bytes:
        helper, output = _onnx().helper, _value_info(result, result_type, dynamic)
        graph = helper.make_graph(self._nodes, "layer", self._inputs, [output], self._constants)
        opsets = [helper.make_opsetid("", self._opset)]
        model = helper.make_model(
            graph, opset_imports=opsets, ir_version=helper.find_min_ir_version_for(opsets)
        )
        return bytes(model.SerializeToString())
