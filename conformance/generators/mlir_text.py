"""StableHLO and MHLO text, valid or not."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from conformance.generators.mean_ops import write_mean
from conformance.generators.program import NEEDS_A_VERIFIER, Generator, Program
from conformance.spec.dtypes import DTYPES, Array, DType, parts
from conformance.spec.layer import Layer
from conformance.spec.op import Op, valid_layer
from conformance.spec.reducers import Reducer
from conformance.spec.signature import ValueType
from conformance.spec.window import VECTORS, Shape
from conformance.spec.written_op import WrittenOp

Value = tuple[str, ValueType]
BODY_OPS = {
    "add": "add",
    "mul": "multiply",
    "min": "minimum",
    "max": "maximum",
    "and": "and",
    "or": "or",
}


def _type(value: ValueType) -> str:
    tensor = f"tensor<{ValueType(value.dtype, value.shape)}>"
    return {"tensor": tensor, "scalar": value.dtype.mlir, "tuple": f"tuple<{tensor}>"}[value.form]


def _names(values: Sequence[Value]) -> str:
    return ", ".join(name for name, _ in values)


def _types(values: Sequence[Value]) -> str:
    return ", ".join(_type(value_type) for _, value_type in values)


def _declared(values: Sequence[Value]) -> str:
    return ", ".join(f"{name}: {_type(value_type)}" for name, value_type in values)


def _named(prefix: str, types: Sequence[ValueType]) -> list[Value]:
    return [(f"%{prefix}{n}", value_type) for n, value_type in enumerate(types)]


def _literal(scalar: Array) -> str:
    if scalar.dtype.kind in "biu":
        return str(scalar).lower()
    # Bit patterns are exact, and the only way to write infinities and NaN.
    reals = parts(scalar) if scalar.dtype.kind == "c" else [scalar]
    words = [f"0x{int(x.view(f'u{x.itemsize}')):0{2 * x.itemsize}X}" for x in reals]
    return words[0] if len(words) == 1 else f"({', '.join(words)})"


class _Block:
    def __init__(self, dialect: str, prefix: str) -> None:
        self.dialect, self.prefix = dialect, prefix
        self.lines: list[str] = []

    def emit(self, text: str, result: ValueType) -> Value:
        name = f"%{self.prefix}{len(self.lines)}"
        self.lines.append(f"{name} = {text}")
        return name, result

    def call(self, op: str, *operands: Value, result: ValueType | None = None) -> Value:
        result = result or operands[-1][1]
        signature = f"({_types(operands)}) -> {_type(result)}"
        return self.emit(f'"{self.dialect}.{op}"({_names(operands)}) : {signature}', result)

    def compare(self, direction: str, *pair: Value) -> Value:
        result = ValueType(DTYPES["bool"], pair[0][1].shape)
        signature = f"({_types(pair)}) -> {_type(result)}"
        return self.emit(
            f"{self.dialect}.compare {direction}, {_names(pair)} : {signature}", result
        )

    def constant(self, scalar: Array, result: ValueType) -> Value:
        return self.emit(
            f"{self.dialect}.constant dense<{_literal(scalar)}> : {_type(result)}", result
        )

    def broadcast(self, value: Value, result: ValueType) -> Value:
        axes = _vector(tuple(range(len(value[1].shape or ()))), self.dialect)
        call = f'"{self.dialect}.broadcast_in_dim"({value[0]}) {{broadcast_dimensions = {axes}}}'
        return self.emit(f"{call} : ({_types([value])}) -> {_type(result)}", result)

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


def _body(op: Op, dialect: str) -> list[str]:
    block, layer = _Block(dialect, "v"), valid_layer(op)
    reducers = [operand.reducer for operand in layer.operands]
    arguments = _named("a", op.signature.body_arguments)
    left, right = arguments[: len(reducers)], arguments[len(reducers) :]
    if isinstance(op, WrittenOp) and op.has_written_body:
        results = [block.anything(wanted, arguments) for wanted in op.signature.body_results]
    elif layer.joint:
        results = block.pick(reducers[0], left, right)
    else:
        results = list(map(block.reduce, reducers, left, right))
    closing = f'"{dialect}.return"({_names(results)}) : ({_types(results)}) -> ()'
    return [f"^bb0({_declared(arguments)}):", *(f"  {line}" for line in (*block.lines, closing))]


def _dense(values: Array) -> str:
    sizes = "x".join(map(str, values.shape))
    return f"dense<{values.tolist() if values.size else ''}> : tensor<{sizes}xi64>"


def _vector(values: Shape, dialect: str) -> str:
    if dialect == "mhlo":
        return _dense(np.array(values))
    return f"array<i64: {', '.join(map(str, values))}>" if values else "array<i64>"


def _attributes(op: Op, dialect: str) -> str:
    padding = op.attributes.padding
    written = {key: _vector(getattr(op.attributes, key), dialect) for key in VECTORS}
    written["padding"] = _dense(np.array(padding) if padding else np.empty((0, 2)))
    return ", ".join(f"{key} = {written[key]}" for key in written if key not in op.form.omitted)


def _entry_types(op: Op) -> tuple[Sequence[ValueType], Sequence[ValueType]]:
    """The types of the function's arguments, and of its results."""
    if isinstance(op, WrittenOp):
        types = op.signature
        return (types.inputs + types.inits if op.takes_inits else types.inputs), types.results
    arguments = [ValueType(dtype, shape) for dtype, shape in op.argument_types]
    return arguments, [ValueType(dtype, shape) for dtype, shape in op.result_types]


def _window_lines(op: Op, dialect: str, operands: list[Value], results: list[Value]) -> list[str]:
    assigned = f"{_names(results)} = " if results else ""
    return [
        f'{assigned}"{dialect}.reduce_window"({_names(operands)}) ({{',
        *_body(op, dialect),
        f"}}) {{{_attributes(op, dialect)}}} : ({_types(operands)}) -> ({_types(results)})",
    ]


class _Steps(_Block):
    """The ops of a layer around its window."""

    def filled(self, number: int, dtype: DType, shape: Shape) -> Value:
        with np.errstate(over="ignore"):
            return self.constant(np.array(number).astype(dtype.numpy), ValueType(dtype, shape))

    def convert(self, value: Value, dtype: DType) -> Value:
        return self.call("convert", value, result=ValueType(dtype, value[1].shape))

    def elementwise(self, op: str, left: Value, right: Value) -> Value:
        return self.call(op, left, right if right[1] == left[1] else self.broadcast(right, left[1]))

    def window(self, layer: Layer, data: Value) -> Value:
        (init_type,), (result_type,) = layer.signature.inits, layer.signature.results
        init = self.constant(layer.operands[0].init_array, init_type)
        result = f"%window{len(self.lines)}", result_type
        self.lines += _window_lines(layer, self.dialect, [data, init], [result])
        return result

    def counts(self, layer: Layer) -> Value:
        _, counting = layer.summing_layers
        return self.window(counting, self.filled(1, *counting.input_types[0]))


def _write(op: Op, dialect: str = "stablehlo") -> Program:
    types, block, layer = op.signature, _Steps(dialect, "init"), valid_layer(op)
    argument_types, result_types = _entry_types(op)
    inputs = _named("x", argument_types[: len(types.inputs)])
    inits = _named("init", argument_types[len(inputs) :])
    parameters, route = _declared(inputs + inits), f"{dialect}.reduce_window"
    if layer.mean:
        block.prefix = "step"
        results = [write_mean(block, layer, inputs[0])]
        route += " > divide"
    else:
        if not op.takes_inits:
            values = [operand.init_array for operand in layer.operands]
            inits = list(map(block.constant, values, types.inits))
        results = _named("r", types.results)
        block.lines += _window_lines(op, dialect, inputs + inits, results)
    closing = f"func.return {_names(results)} : {_types(results)}" if results else "func.return"
    body = "".join(f"  {line}\n" for line in (*block.lines, closing))
    returned = ", ".join(map(_type, result_types))
    return Program(f"func.func @main({parameters}) -> ({returned}) {{\n{body}}}\n", ".mlir", route)


# For verifiers, which take any op.
STABLEHLO = Generator(_write)
MHLO = Generator(partial(_write, dialect="mhlo"))
# StableHLO for compilers.
RUNNABLE = Generator(_write, cannot_express=NEEDS_A_VERIFIER)
