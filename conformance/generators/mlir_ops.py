"""The ops around a window, as MLIR text."""

from collections.abc import Collection, Sequence

import numpy as np

from conformance.generators.mlir_block import Block, Value, named, names, type_text, types_text
from conformance.generators.mlir_window import add_window, attribute_text
from conformance.spec.before import Stage
from conformance.spec.dtypes import DTYPES, DType
from conformance.spec.layer import Layer
from conformance.spec.signature import ValueType
from conformance.spec.steps import Broadcast, Convert, Pad, Reshape, Reverse, Slice, Transpose
from conformance.spec.window import Shape

_SIZE = DTYPES["int32"]


def tensor(dtype: DType, shape: Shape, dynamic: Collection[int] = ()) -> ValueType:
    return ValueType(dtype, tuple(None if at in dynamic else n for at, n in enumerate(shape)))


def _dynamic_axes(value: Value) -> list[int]:
    return [at for at, size in enumerate(value[1].shape or ()) if size is None]


class MlirOps(Block):
    def __init__(self, dialect: str, prefix: str) -> None:
        super().__init__(dialect, prefix)
        self.route: list[str] = []

    def scalar(self, number: int, dtype: DType) -> Value:
        with np.errstate(over="ignore"):
            return self.constant(np.array(number).astype(dtype.numpy), ValueType(dtype))

    def convert(self, value: Value, dtype: DType) -> Value:
        return self.call("convert", value, result=ValueType(dtype, value[1].shape))

    def elementwise(self, op: str, left: Value, right: Value) -> Value:
        if op == "divide":
            self.route.append(op)
        if right[1] != left[1]:
            right = self._broadcast(right, left[1], sized_like=left)
        return self.call(op, left, right)

    def _broadcast(self, value: Value, result: ValueType, sized_like: Value) -> Value:
        axes, shape = tuple(range(len(value[1].shape or ()))), result.shape or ()
        if None not in shape:
            return self.call("broadcast_in_dim", value, result=result, broadcast_dimensions=axes)
        sizes = [self._size(sized_like, at, size) for at, size in enumerate(shape)]
        all_sizes = ValueType(_SIZE, (len(shape),))
        joined = self._with_dimension("concatenate", sizes, 0, all_sizes)
        return self.call(
            "dynamic_broadcast_in_dim", value, joined, result=result, broadcast_dimensions=axes
        )

    def _size(self, value: Value, at: int, known: int | None) -> Value:
        one_size = ValueType(_SIZE, (1,))
        if known is not None:
            return self.constant(np.array(known), one_size)
        size = self._with_dimension("get_dimension_size", [value], at, ValueType(_SIZE))
        return self.call("reshape", size, result=one_size)

    def _with_dimension(self, op: str, values: list[Value], at: int, result: ValueType) -> Value:
        call = f'"{self.dialect}.{op}"({names(values)}) {{dimension = {at} : i64}}'
        return self.emit(f"{call} : ({types_text(values)}) -> {type_text(result)}", result)

    def step(self, stage: Stage, value: Value) -> Value:
        step, dtype = stage.step, value[1].dtype
        self.route.append(step.key)
        result = tensor(dtype, stage.result_shape, stage.dynamic_after)
        match step:
            case Pad(edges, interior):
                return self.call(
                    "pad",
                    value,
                    self.constant(step.fill(dtype), ValueType(dtype)),
                    result=result,
                    edge_padding_low=tuple(low for low, _ in edges),
                    edge_padding_high=tuple(high for _, high in edges),
                    interior_padding=interior,
                )
            case Slice(start, limit, strides):
                vectors = {"start_indices": start, "limit_indices": limit, "strides": strides}
                return self.call("slice", value, result=result, **vectors)
            case Transpose(permutation):
                return self.call("transpose", value, result=result, permutation=permutation)
            case Reverse(axes):
                return self.call("reverse", value, dimensions=axes)
            case Reshape():
                return self.call("reshape", value, result=result)
            case Broadcast(_, axes):
                return self.call(
                    "broadcast_in_dim", value, result=result, broadcast_dimensions=axes
                )
        assert isinstance(step, Convert)
        return self.convert(value, step.target)

    def _results(self, layer: Layer, dtypes: Sequence[DType], like: Value) -> list[Value]:
        self.route.append(f"{self.dialect}.reduce_window")
        shape, dynamic = layer.window.output_shape, _dynamic_axes(like)
        return named(f"window{len(self.lines)}_", [tensor(d, shape, dynamic) for d in dtypes])

    def window(self, layer: Layer, data: Value) -> Value:
        init = self.constant(layer.operands[0].init_array, layer.signature.inits[0])
        results = self._results(layer, layer.accumulators, data)
        add_window(self, layer, [data, init], results)
        return results[0]

    def counts(self, layer: Layer, data: Value) -> Value:
        assert layer.mean
        _, counting = layer.summing_layers
        dtype, shape = counting.input_types[0]
        dynamic = [at for at in layer.dynamic if layer.mean.depends_on_size(layer.window.axes[at])]
        ones = self._broadcast(self.scalar(1, dtype), tensor(dtype, shape, dynamic), data)
        return self.window(counting, ones)

    def follow(
        self, layer: Layer, inputs: Sequence[Value], tangents: Sequence[Value]
    ) -> list[Value]:
        inits = [self.constant(x.init_array, ValueType(x.dtype)) for x in layer.operands]
        inits += [self.scalar(0, tangent[1].dtype) for tangent in tangents]
        body, count = Block(self.dialect, "v"), len(inits)
        arguments = named("a", [value_type for _, value_type in inits] * 2)
        picked = body.pick(layer.operands[0].reducer.as_joint, arguments[:count], arguments[count:])
        results = self._results(layer, [init[1].dtype for init in inits], inputs[0])
        operands = [*inputs, *tangents, *inits]
        add_window(self, layer, operands, results, body.region(arguments, picked))
        return results[len(inputs) :]

    def select_and_scatter(self, layer: Layer, data: Value, cotangent: Value) -> Value:
        (operand,) = layer.operands
        self.route.append(f"{self.dialect}.select_and_scatter")
        operands = [data, cotangent, self.scalar(0, operand.dtype)]
        pair = named("a", [ValueType(operand.dtype)] * 2)
        select, scatter = Block(self.dialect, "v"), Block(self.dialect, "v")
        keeps_first = select.compare(operand.reducer.as_joint.compare, *pair)
        total = scatter.call("add", *pair)
        attributes = attribute_text(self, layer, ("window_dimensions", "window_strides", "padding"))
        name = f"%gradient{len(self.lines)}"
        self.lines += [
            f'{name} = "{self.dialect}.select_and_scatter"({names(operands)}) ({{',
            *select.region(pair, [keeps_first]),
            "}, {",
            *scatter.region(pair, [total]),
            f"}}) {{{attributes}}} : ({types_text(operands)}) -> {type_text(data[1])}",
        ]
        return name, data[1]
