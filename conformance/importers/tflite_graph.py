"""A .tflite model's subgraphs, as ops and the values between them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import tflite

from conformance.importers.dataflow import Value
from conformance.importers.found import Scaling
from conformance.spec.dtypes import DTYPES, Array, DType

_OPCODES: dict[int, str] = {
    code: name for name, code in vars(tflite.BuiltinOperator).items() if name.isupper()
}
_ACTIVATIONS = {
    n: name for name, n in vars(tflite.ActivationFunctionType).items() if name.isupper()
}
_DTYPES = {getattr(tflite.TensorType, name.upper()): dtype for name, dtype in DTYPES.items()}
_KINDS = {
    **dict.fromkeys(("DIV", "STABLEHLO_DIVIDE"), "divide"),
    **dict.fromkeys(("MUL", "STABLEHLO_MULTIPLY"), "multiply"),
    **dict.fromkeys(("CAST", "DEQUANTIZE", "STABLEHLO_CONVERT"), "convert"),
    **dict.fromkeys(("RESHAPE", "SQUEEZE", "EXPAND_DIMS", "STABLEHLO_RESHAPE"), "reshape"),
    "BROADCAST_TO": "broadcast_in_dim",
}


def text_of(name: bytes | None) -> str:
    return (name or b"").decode(errors="replace")


def activation_name(code: int) -> str:
    return _ACTIVATIONS.get(code, str(code)) if code else ""


def stored_shape(tensor: Any) -> list[int]:
    return [tensor.Shape(axis) for axis in range(tensor.ShapeLength())]


def dynamic_axes(tensor: Any) -> list[int]:
    return [
        axis for axis in range(tensor.ShapeSignatureLength()) if tensor.ShapeSignature(axis) < 0
    ]


def dtype_of(tensor: Any) -> DType:
    if tensor.Type() not in _DTYPES:
        raise ValueError(f"its element type {tensor.Type()} is not one that a case can have")
    return _DTYPES[tensor.Type()]


def _is_quantized(tensor: Any) -> bool:
    dtype, parameters = _DTYPES.get(tensor.Type()), tensor.Quantization()
    return bool(dtype and dtype.family == "integer" and parameters and parameters.ScaleLength())


def scaling_of(tensor: Any) -> Scaling | None:
    if not _is_quantized(tensor):
        return None
    parameters = tensor.Quantization()
    if parameters.ScaleLength() > 1:
        raise ValueError("it is quantized per axis")
    zero_point = parameters.ZeroPoint(0) if parameters.ZeroPointLength() else 0
    return Scaling.of_float32(parameters.Scale(0), zero_point)


def opcode_of(model: Any, op: Any) -> str:
    """A builtin's name, or a custom op's own."""
    code = model.OperatorCodes(op.OpcodeIndex())
    name = _OPCODES.get(max(code.BuiltinCode(), code.DeprecatedBuiltinCode()), "")
    return text_of(code.CustomCode()) if name == "CUSTOM" else name


def operators_of(subgraph: Any) -> Iterator[Any]:
    return map(subgraph.Operators, range(subgraph.OperatorsLength()))


@dataclass(frozen=True)
class Operator:
    opcode: str
    table: Any  # the schema's Operator
    inputs: list[Any]  # the schema's Tensors
    output: Any  # the first
    result: Value  # that output; its operands are the inputs

    def options(self, kind: str) -> Any:
        union = "BuiltinOptions2" if hasattr(tflite.BuiltinOptions2, kind) else "BuiltinOptions"
        if getattr(self.table, f"{union}Type")() != getattr(getattr(tflite, union), kind):
            raise ValueError(f"it has no {kind}")
        stored, options = getattr(self.table, union)(), getattr(tflite, kind)()
        options.Init(stored.Bytes, stored.Pos)
        return options


class Graph:
    """One subgraph. `shapes` has, by tensor, those that are known although they are dynamic."""

    def __init__(self, content: bytes, number: int, shapes: Mapping[int, Sequence[int]]) -> None:
        self._content, self._shapes = content, shapes
        self._model = tflite.Model.GetRootAs(content)
        subgraph = self._model.Subgraphs(number)
        self._tensors = [subgraph.Tensors(n) for n in range(subgraph.TensorsLength())]
        self._values: dict[int, Value] = {}
        self.operators = [self._add(op) for op in operators_of(subgraph) if op.OutputsLength()]

    def _add(self, op: Any) -> Operator:
        opcode = opcode_of(self._model, op)
        inputs = [n for n in map(op.Inputs, range(op.InputsLength())) if n >= 0]
        outputs = list(map(op.Outputs, range(op.OutputsLength())))
        operands = [self._values.get(n) or self._source(n) for n in inputs]
        for n in outputs:
            value = self._define(n, _KINDS.get(opcode, opcode), operands=operands)
            if opcode == "BROADCAST_TO":
                value.axes = range(len(value.shape) - len(operands[0].shape), len(value.shape))
        tensors = [self._tensors[n] for n in inputs]
        added = Operator(opcode, op, tensors, self._tensors[outputs[0]], self._values[outputs[0]])
        if opcode in ("DIV", "MUL") and op.BuiltinOptionsType():
            options = added.options(f"{opcode.title()}Options")
            added.result.activation = activation_name(options.FusedActivationFunction())
        return added

    def _source(self, n: int) -> Value:
        """A tensor that no op makes."""
        tensor = self._tensors[n]
        buffer = self._model.Buffers(tensor.Buffer())
        if (buffer.DataLength() or buffer.Size()) and not tensor.Sparsity():
            return self._define(n, "constant", load=partial(self._elements, tensor, buffer))
        return self._define(n, "argument")

    def _define(self, n: int, kind: str, **parts: Any) -> Value:
        tensor = self._tensors[n]
        dynamic = dynamic_axes(tensor)
        shape = [None if at in dynamic else size for at, size in enumerate(stored_shape(tensor))]
        dtype = None if _is_quantized(tensor) else _DTYPES.get(tensor.Type())
        self._values[n] = Value(kind, dtype, self._shapes.get(n, shape), **parts)
        return self._values[n]

    def _elements(self, tensor: Any, buffer: Any) -> Array | None:
        if tensor.Type() not in _DTYPES:
            return None
        outside = self._content[buffer.Offset() : buffer.Offset() + buffer.Size()]  # large models
        data = buffer.DataAsNumpy().tobytes() if buffer.DataLength() else outside
        return np.frombuffer(data, dtype_of(tensor).numpy).reshape(stored_shape(tensor))
