"""Writing a .tflite file with the schema's generated classes."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

import flatbuffers
import numpy as np

from conformance.generators.tflite_versions import version_of
from conformance.spec.dtypes import Array
from conformance.spec.quantization import Quantization


@cache
def schema() -> Any:
    """The generated classes take a tenth of a second to import, and many runs need none."""
    import tflite

    return tflite


@dataclass(frozen=True)
class Table:
    """A table of the schema. Fields hold numbers, text, arrays, tables or lists of tables."""

    kind: str
    fields: dict[str, object]


def camel_case(name: str) -> str:
    """As the schema's classes spell `window_strides` or `STRIDED_SLICE`."""
    return name.title().replace("_", "")


class Tensor(NamedTuple):
    shape: tuple[int, ...]
    dtype: str


def _indices(values: Sequence[int]) -> Array:
    return np.array(values, np.int32)


def _write(builder: flatbuffers.Builder, value: Any) -> Any:
    if isinstance(value, Table):
        written = {name: _write(builder, content) for name, content in value.fields.items()}
        getattr(schema(), f"{value.kind}Start")(builder)
        for name, content in written.items():
            getattr(schema(), f"{value.kind}Add{name}")(builder, content)
        return builder.EndObject()
    if isinstance(value, list):
        offsets = [_write(builder, item) for item in value]
        builder.StartVector(4, len(offsets), 4)
        for offset in reversed(offsets):
            builder.PrependUOffsetTRelative(offset)
        return builder.EndVector()
    if isinstance(value, bytes):
        builder.Prep(16, len(value))  # the interpreter reads constants in place
        return builder.CreateByteVector(value)
    if isinstance(value, np.ndarray):
        return builder.CreateNumpyVector(value)
    return builder.CreateString(value) if isinstance(value, str) else value


def _operator_code(name: str, version: int) -> Table:
    code = getattr(schema().BuiltinOperator, name)
    fields = {"BuiltinCode": code, "DeprecatedBuiltinCode": min(code, 127), "Version": version}
    return Table("OperatorCode", fields)


@dataclass
class Model:
    buffers: list[bytes] = field(default_factory=lambda: [b""])
    opcodes: list[tuple[str, int]] = field(default_factory=list)
    graphs: list["Graph"] = field(default_factory=list)

    def graph(self) -> "Graph":
        self.graphs.append(Graph(self))
        return self.graphs[-1]

    def to_bytes(self) -> bytes:
        root = {
            "Version": 3,
            "OperatorCodes": [_operator_code(name, version) for name, version in self.opcodes],
            "Subgraphs": [graph.table() for graph in self.graphs],
            "Buffers": [Table("Buffer", {"Data": data} if data else {}) for data in self.buffers],
        }
        builder = flatbuffers.Builder(1024)
        builder.Finish(_write(builder, Table("Model", root)), b"TFL3")
        return bytes(builder.Output())


@dataclass
class Graph:
    model: Model
    tensors: list[Table] = field(default_factory=list)
    types: list[Tensor] = field(default_factory=list)  # of the tensors
    operators: list[Table] = field(default_factory=list)
    inputs: list[int] = field(default_factory=list)
    outputs: list[int] = field(default_factory=list)
    route: list[str] = field(default_factory=list)
    has_dynamic_input: bool = False
    quantized: dict[str, Quantization] = field(default_factory=dict)  # all tensors of these types

    def tensor(self, shape: Sequence[int], dtype: str, buffer: int = 0) -> int:
        fields = {
            "Shape": _indices(shape),
            "Type": getattr(schema().TensorType, dtype.upper()),
            "Buffer": buffer,
            "Name": f"t{len(self.tensors)}",
        }
        if quantization := self.quantized.get(dtype):
            scale = np.array([quantization.scale], np.float32)
            zero_point = np.array([quantization.zero_point], np.int64)
            parameters: dict[str, object] = {"Scale": scale, "ZeroPoint": zero_point}
            fields["Quantization"] = Table("QuantizationParameters", parameters)
        self.tensors.append(Table("Tensor", fields))
        self.types.append(Tensor(tuple(shape), dtype))
        return len(self.tensors) - 1

    def input(self, shape: Sequence[int], dtype: str, dynamic: Collection[int] = ()) -> int:
        self.inputs.append(self.tensor(shape, dtype))
        if dynamic:
            signature = [-1 if at in dynamic else size for at, size in enumerate(shape)]
            self.tensors[-1].fields["ShapeSignature"] = _indices(signature)
            self.has_dynamic_input = True
        return self.inputs[-1]

    def constant(self, array: Array) -> int:
        self.model.buffers.append(array.tobytes())
        return self.tensor(array.shape, array.dtype.name, len(self.model.buffers) - 1)

    def apply(
        self,
        opcode: str,
        inputs: list[int],
        shape: Sequence[int],
        dtype: str,
        options: Table | None = None,
    ) -> int:
        """Add an operator with one output, and return that output."""
        version = version_of(opcode, {self.types[inputs[0]].dtype, dtype}, len(shape))
        if (opcode, version) not in self.model.opcodes:
            self.model.opcodes.append((opcode, version))
        output = self.tensor(shape, dtype)
        fields: dict[str, object] = {
            "OpcodeIndex": self.model.opcodes.index((opcode, version)),
            "Inputs": _indices(inputs),
            "Outputs": _indices([output]),
        }
        if options:
            is_newer = hasattr(schema().BuiltinOptions2, options.kind)
            union = "BuiltinOptions2" if is_newer else "BuiltinOptions"
            fields[f"{union}Type"] = getattr(getattr(schema(), union), options.kind)
            fields[union] = options
        self.operators.append(Table("Operator", fields))
        self.route.append(opcode)
        return output

    def table(self) -> Table:
        ends = {"Inputs": _indices(self.inputs), "Outputs": _indices(self.outputs)}
        return Table("SubGraph", {"Tensors": self.tensors, "Operators": self.operators, **ends})
