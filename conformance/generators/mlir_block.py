"""Lines of StableHLO or MHLO, and the names and types of their values."""

from collections.abc import Sequence

import numpy as np

from conformance.spec.dtypes import DTYPES, Array, parts
from conformance.spec.reducers import Reducer
from conformance.spec.signature import ValueType
from conformance.spec.window import Shape

Value = tuple[str, ValueType]
BODY_OPS = {
    "add": "add",
    "mul": "multiply",
    "min": "minimum",
    "max": "maximum",
    "and": "and",
    "or": "or",
}


def type_text(value: ValueType) -> str:
    tensor = f"tensor<{ValueType(value.dtype, value.shape)}>"
    return {"tensor": tensor, "scalar": value.dtype.mlir, "tuple": f"tuple<{tensor}>"}[value.form]


def names(values: Sequence[Value]) -> str:
    return ", ".join(name for name, _ in values)


def types_text(values: Sequence[Value]) -> str:
    return ", ".join(type_text(value_type) for _, value_type in values)


def declared(values: Sequence[Value]) -> str:
    return ", ".join(f"{name}: {type_text(value_type)}" for name, value_type in values)


def named(prefix: str, types: Sequence[ValueType]) -> list[Value]:
    return [(f"%{prefix}{n}", value_type) for n, value_type in enumerate(types)]


def _literal(scalar: Array) -> str:
    if scalar.dtype.kind in "biu":
        return str(scalar).lower()
    # Bit patterns are exact, and the only way to write infinities and NaN.
    reals = parts(scalar) if scalar.dtype.kind == "c" else [scalar]
    words = [f"0x{int(x.view(f'u{x.itemsize}')):0{2 * x.itemsize}X}" for x in reals]
    return words[0] if len(words) == 1 else f"({', '.join(words)})"


class Block:
    def __init__(self, dialect: str, prefix: str) -> None:
        self.dialect, self.prefix = dialect, prefix
        self.lines: list[str] = []

    def emit(self, text: str, result: ValueType) -> Value:
        name = f"%{self.prefix}{len(self.lines)}"
        self.lines.append(f"{name} = {text}")
        return name, result

    def call(
        self, op: str, *operands: Value, result: ValueType | None = None, **vectors: Shape
    ) -> Value:
        result = result or operands[-1][1]
        attributes = ", ".join(f"{key} = {self.vector(value)}" for key, value in vectors.items())
        call = f'"{self.dialect}.{op}"({names(operands)})'
        if attributes:
            call += f" {{{attributes}}}"
        return self.emit(f"{call} : ({types_text(operands)}) -> {type_text(result)}", result)

    def vector(self, values: Shape) -> str:
        if self.dialect == "mhlo":
            return dense(np.array(values))
        return f"array<i64: {', '.join(map(str, values))}>" if values else "array<i64>"

    def region(self, arguments: Sequence[Value], results: Sequence[Value]) -> list[str]:
        """The block's lines as a region of another op."""
        closing = f'"{self.dialect}.return"({names(results)}) : ({types_text(results)}) -> ()'
        return [f"^bb0({declared(arguments)}):", *(f"  {line}" for line in (*self.lines, closing))]

    def compare(self, direction: str, *pair: Value) -> Value:
        result = ValueType(DTYPES["bool"], pair[0][1].shape)
        signature = f"({types_text(pair)}) -> {type_text(result)}"
        return self.emit(f"{self.dialect}.compare {direction}, {names(pair)} : {signature}", result)

    def constant(self, scalar: Array, result: ValueType) -> Value:
        return self.emit(
            f"{self.dialect}.constant dense<{_literal(scalar)}> : {type_text(result)}", result
        )

    def reduce(self, reducer: Reducer, a: Value, b: Value) -> Value:
        if reducer.name in BODY_OPS:
            return self.call(BODY_OPS[reducer.name], a, b)
        gap = self.call("subtract", a, b)
        decay = self.call("exponential", self.call("negate", self.call("abs", gap)))
        total = self.call("add", self.call("maximum", a, b), self.call("log_plus_one", decay))
        return self.call("select", self.compare("NE", gap, gap), self.call("add", a, b), total)

    def pick(self, reducer: Reducer, a: Sequence[Value], b: Sequence[Value]) -> list[Value]:
        first = self.compare(reducer.compare, a[0], b[0])
        if reducer.indexed:
            tie = self.call("and", self.compare("EQ", a[0], b[0]), self.compare("LT", a[1], b[1]))
            first = self.call("or", first, tie)
        return [self.call("select", first, *pair) for pair in zip(a, b, strict=True)]

    def anything(self, wanted: ValueType, arguments: Sequence[Value]) -> Value:
        """Some value of a type, for a body that is only there to be verified."""
        if wanted.form == "tuple":
            element = self.anything(ValueType(wanted.dtype, wanted.shape), arguments)
            return self.call("tuple", element, result=wanted)
        matching = [value for value in arguments if value[1] == wanted]
        if len(matching) > 1 and wanted.form == "tensor":
            return self.call("add", *matching[:2])
        return matching[0] if matching else self.constant(np.zeros((), wanted.dtype.numpy), wanted)


def dense(values: Array) -> str:
    sizes = "x".join(map(str, values.shape))
    return f"dense<{values.tolist() if values.size else ''}> : tensor<{sizes}xi64>"
