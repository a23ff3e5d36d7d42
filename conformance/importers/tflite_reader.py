"""Finds the reduce_window ops in a .tflite model."""

import struct
from collections.abc import Iterator
from typing import Any

import numpy as np
import tflite

from conformance.generators.tflite_model import FUNCTIONS
from conformance.importers.found import Finds, Found, Unreadable
from conformance.spec.dtypes import DTYPES, Array, DType, format_value
from conformance.spec.window import ATTRIBUTES

_OPCODES: dict[int, str] = {
    code: name for name, code in vars(tflite.BuiltinOperator).items() if name.isupper()
}
_DTYPES = {getattr(tflite.TensorType, name.upper()): dtype for name, dtype in DTYPES.items()}
_BY_FUNCTION = {getattr(tflite.ReduceWindowFunction, f): name for name, (f, _) in FUNCTIONS.items()}
_BY_BODY = {body: name for name, (_, body) in FUNCTIONS.items()} | {
    "ADD": "add",
    "MUL": "mul",
    "MINIMUM": "min",
    "MAXIMUM": "max",
    "STABLEHLO_AND": "and",
    "STABLEHLO_OR": "or",
}
_RELATIVES = ("MAX_POOL_2D", "AVERAGE_POOL_2D", "CUMSUM")


def _dtype(tensor: Any) -> DType:
    if tensor.Quantization() and tensor.Quantization().ScaleLength():
        raise ValueError("it is quantized")
    if tensor.Type() not in _DTYPES:
        raise ValueError(f"its element type {tensor.Type()} is not one that a case can have")
    return _DTYPES[tensor.Type()]


def _shape(tensor: Any) -> list[int]:
    return [tensor.Shape(axis) for axis in range(tensor.ShapeLength())]


def _options(op: Any, kind: str) -> Any:
    if op.BuiltinOptions2Type() != getattr(tflite.BuiltinOptions2, kind):
        raise ValueError(f"it has no {kind}")
    options = getattr(tflite, kind)()
    options.Init(op.BuiltinOptions2().Bytes, op.BuiltinOptions2().Pos)
    return options


class _Model:
    def __init__(self, content: bytes) -> None:
        self.content, self.model = content, tflite.Model.GetRootAs(content)

    def opcode(self, op: Any) -> str:
        code = self.model.OperatorCodes(op.OpcodeIndex())
        return _OPCODES.get(max(code.BuiltinCode(), code.DeprecatedBuiltinCode()), "")

    def constant(self, tensor: Any) -> Array | None:
        buffer = self.model.Buffers(tensor.Buffer())
        stored = self.content[buffer.Offset() : buffer.Offset() + buffer.Size()]  # in large models
        data = buffer.DataAsNumpy().tobytes() if buffer.DataLength() else stored
        return np.frombuffer(data, _dtype(tensor).numpy).reshape(_shape(tensor)) if data else None

    def found(self) -> Iterator[Found]:
        for number in range(self.model.SubgraphsLength()):
            graph = self.model.Subgraphs(number)
            for position in range(graph.OperatorsLength()):
                where = f"op {position} of subgraph {number}" if number else f"op {position}"
                if found := self.examine(graph, graph.Operators(position), where):
                    yield found

    def examine(self, graph: Any, op: Any, where: str) -> Found | None:
        opcode = self.opcode(op)
        if opcode in _RELATIVES:
            cause = f"{opcode} is an op of its own; import the model's source instead"
            return Found(where, obstacle=cause)
        if not opcode.endswith("REDUCE_WINDOW"):
            return None
        try:
            return self.describe(op, [graph.Tensors(n) for n in op.InputsAsNumpy().tolist()], where)
        except ValueError as error:
            return Found(where, obstacle=str(error))

    def describe(self, op: Any, tensors: list[Any], where: str) -> Found:
        builtin = self.opcode(op) == "REDUCE_WINDOW"
        if len(tensors) != (5 if builtin else 2):
            raise ValueError(f"it has {len(tensors)} inputs, which TFLite's kernel does not take")
        fields: dict[str, object] = {"dtype": _dtype(tensors[0]).name, "shape": _shape(tensors[0])}
        fields |= self.builtin(op, tensors[2:]) if builtin else self.stablehlo(op)
        if builtin and fields["reducer"] in ("and", "or") and fields["dtype"] != "bool":
            raise ValueError("ALL and ANY on numbers are logical, and a case's are bitwise")
        if (init := self.constant(tensors[1])) is None:
            fields["init_as"] = "argument"
        else:
            fields |= {
                "init": format_value(init.reshape(())),
                "init_as": "vector" if init.ndim else "constant",
            }
        return Found(where, fields, inputs=[self.constant(tensors[0])])

    def builtin(self, op: Any, tensors: list[Any]) -> dict[str, object]:
        function = _options(op, "ReduceWindowOptions").ReduceFunction()
        if function not in _BY_FUNCTION:
            raise ValueError(f"its reduce function {function} is unsupported")
        fields: dict[str, object] = {"reducer": _BY_FUNCTION[function]}
        for key, tensor in zip(
            ("window_dimensions", "window_strides", "window_dilations"), tensors, strict=True
        ):
            if (values := self.constant(tensor)) is None:
                raise ValueError(f"its {key} are not constant")
            fields[key] = values.tolist()
        return fields

    def stablehlo(self, op: Any) -> dict[str, object]:
        options = _options(op, "StablehloReduceWindowOptions")
        body = self.model.Subgraphs(options.BodySubgraphIndex())
        ops = [body.Operators(n) for n in range(body.OperatorsLength())]
        names = list(map(self.opcode, ops))
        if (
            len(ops) != 1
            or names[0] not in _BY_BODY
            or set(ops[0].InputsAsNumpy()) != set(body.InputsAsNumpy())
        ):
            raise ValueError(f"its body ({', '.join(names)}) is not one of the reducers")
        fields: dict[str, object] = {"reducer": _BY_BODY[names[0]]}
        for key in ATTRIBUTES:
            values = getattr(options, f"{key.title().replace('_', '')}AsNumpy")()
            if np.ndim(values) and values.size:
                fields[key] = (values.reshape(-1, 2) if key == "padding" else values).tolist()
        return fields


def read(content: bytes) -> Finds:
    try:
        return list(_Model(content).found())
    except (struct.error, TypeError, ValueError, AttributeError, OverflowError) as error:
        return [Unreadable(f"it is cut short or damaged ({error})")]
