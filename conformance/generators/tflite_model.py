"""TFLite models around the builtin REDUCE_WINDOW and around STABLEHLO_REDUCE_WINDOW."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from conformance.generators.composing import CANNOT_COMPOSE, write_composed
from conformance.generators.flatbuffer import Graph, Model, Table, camel_case, schema
from conformance.generators.program import NEEDS_A_VERIFIER, Generator, Program
from conformance.generators.tflite_steps import apply_step, inputs_after_steps, int64, with_edges
from conformance.spec.before import Stage
from conformance.spec.dtypes import DType
from conformance.spec.form import InitAs
from conformance.spec.layer import Layer
from conformance.spec.op import Op, valid_layer


class Function(NamedTuple):
    builtin: str  # a ReduceWindowFunction
    body: str  # the op in the body of STABLEHLO_REDUCE_WINDOW


FUNCTIONS = {
    "add": Function("ADD", "STABLEHLO_ADD"),
    "mul": Function("MUL", "STABLEHLO_MULTIPLY"),
    "min": Function("MINIMUM", "STABLEHLO_MINIMUM"),
    "max": Function("MAXIMUM", "STABLEHLO_MAXIMUM"),
    "and": Function("ALL", "LOGICAL_AND"),
    "or": Function("ANY", "LOGICAL_OR"),
}
_BITWISE = {"and": "STABLEHLO_AND", "or": "STABLEHLO_OR"}  # the LOGICAL ops are for bool alone
_NO_PICKS = "TFLite has no select_and_scatter, and no window on several operands"
_ELEMENTWISE = {
    "add": ("ADD", "AddOptions"),
    "subtract": ("SUB", "SubOptions"),
    "multiply": ("MUL", "MulOptions"),
    "divide": ("DIV", "DivOptions"),
    "maximum": ("MAXIMUM", "MaximumMinimumOptions"),
}


def _builtin(graph: Graph, op: Op, n: int, data: int, init: int) -> int:
    layer, attributes = valid_layer(op), op.attributes
    operand, fill = layer.operands[n], init
    if op.form.init_as == InitAs.VECTOR and (layer.window.has_holes or layer.window.pads_or_crops):
        # REDUCE_WINDOW takes an init of shape [1], but DILATE and STABLEHLO_PAD need rank 0.
        fill = graph.constant(operand.init_array.astype(operand.accumulator.numpy))
    data = with_edges(graph, layer.window, data, fill)
    vectors = attributes.window_dimensions, attributes.window_strides, attributes.window_dilations
    function = getattr(schema().ReduceWindowFunction, FUNCTIONS[operand.reducer.name].builtin)
    return graph.apply(
        "REDUCE_WINDOW",
        [data, init, *(graph.constant(int64(vector)) for vector in vectors)],
        layer.window.output_shape,
        op.signature.results[n].dtype.name,
        Table("ReduceWindowOptions", {"ReduceFunction": function}),
    )


def _stablehlo(graph: Graph, op: Op, n: int, data: int, init: int) -> int:
    layer, body = valid_layer(op), graph.model.graph()
    reducer, dtype = layer.operands[n].reducer.name, layer.operands[n].accumulator.name
    pair = [body.input((), dtype), body.input((), dtype)]
    bitwise = reducer in _BITWISE and dtype != "bool"
    opcode = _BITWISE[reducer] if bitwise else FUNCTIONS[reducer].body
    body.outputs.append(body.apply(opcode, pair, (), dtype))
    fields: dict[str, object] = {
        camel_case(key): int64(values)
        for key, values in op.attributes._asdict().items()
        if key not in op.form.omitted
    }
    fields["BodySubgraphIndex"] = len(graph.model.graphs) - 1
    return graph.apply(
        "STABLEHLO_REDUCE_WINDOW",
        [data, init],
        layer.window.output_shape,
        op.signature.results[n].dtype.name,
        Table("StablehloReduceWindowOptions", fields),
    )


Reduce = Callable[[Graph, Op, int, int, int], int]


@dataclass
class _Ops:
    """The ops of a layer around its window."""

    graph: Graph
    reduce: Reduce

    def scalar(self, number: int, dtype: DType) -> int:
        with np.errstate(over="ignore"):
            return self.graph.constant(np.array(number).astype(dtype.numpy))

    def step(self, stage: Stage, value: int) -> int:
        return apply_step(self.graph, stage, value)

    def convert(self, value: int, dtype: DType) -> int:
        shape, current = self.graph.types[value]
        if current == dtype.name:
            return value
        return self.graph.apply("CAST", [value], shape, dtype.name)

    def elementwise(self, op: str, left: int, right: int) -> int:
        opcode, options = _ELEMENTWISE[op]
        return self.graph.apply(opcode, [left, right], *self.graph.types[left], Table(options, {}))

    def window(self, layer: Layer, data: int) -> int:
        return self.operand(layer, 0, data, self.graph.constant(layer.operands[0].init_array))

    def counts(self, layer: Layer, data: int) -> int:
        """A constant, as converters fold the window over ones."""
        assert layer.mean
        _, counting = layer.summing_layers
        divisors = layer.mean.counts(layer.window)
        return self.graph.constant(divisors.astype(counting.operands[0].dtype.numpy))

    def follow(self, layer: Layer, inputs: Sequence[int], tangents: Sequence[int]) -> list[int]:
        raise NotImplementedError(_NO_PICKS)

    def select_and_scatter(self, layer: Layer, data: int, cotangent: int) -> int:
        raise NotImplementedError(_NO_PICKS)

    def operand(self, op: Op, n: int, data: int, init: int) -> int:
        operand = valid_layer(op).operands[n]
        if operand.accumulator != operand.dtype:
            data, init = (self.convert(value, operand.accumulator) for value in (data, init))
        return self.reduce(self.graph, op, n, data, init)


def _write(op: Op, reduce: Reduce) -> Program:
    """Both kernels take one operand, so each operand gets an op of its own."""
    layer, model = valid_layer(op), Model()
    graph = model.graph()
    ops = _Ops(graph, reduce)
    if layer.mean or layer.derivative:
        pairs = zip(layer.argument_types, layer.dynamic_in_arguments, strict=True)
        arguments = [graph.input(shape, dtype.name, dynamic) for (dtype, shape), dynamic in pairs]
        graph.outputs += write_composed(ops, layer, arguments)
    else:
        inputs = inputs_after_steps(graph, layer)
        for n, (data, init) in enumerate(zip(inputs, _inits(graph, op), strict=True)):
            graph.outputs.append(ops.operand(op, n, data, init))
    return Program(model.to_bytes(), ".tflite", " > ".join(dict.fromkeys(graph.route)))


def _inits(graph: Graph, op: Op) -> list[int]:
    if op.takes_inits:
        return [graph.input((), init.dtype.name) for init in op.signature.inits]
    shape = (1,) if op.form.init_as == InitAs.VECTOR else ()
    return [graph.constant(x.init_array.reshape(shape)) for x in valid_layer(op).operands]


_NEITHER_CAN_EXPRESS = {
    **NEEDS_A_VERIFIER,
    **CANNOT_COMPOSE,
    "derivative, not add, not mean": _NO_PICKS,
    "dynamic_divisor": "our models hold a mean's divisors as a constant",
    "logaddexp or argmax or argmin or select_ge or select_le": "our models have a body of one op",
    "C3, accumulator": "the CAST to the accumulator's type would mend the init",
    "written_body or dynamic_shape": "our models do not state this signature",
    "C1 or C2 or C13 or C14 or C15": "our models derive each op's types from its one operand",
}
BUILTIN = Generator(
    partial(_write, reduce=_builtin),
    cannot_express={
        **_NEITHER_CAN_EXPRESS,
        "bitwise_and or bitwise_or": "the builtin has only the logical ALL and ANY",
        "base_dilation > 2147483647": "DILATE takes 32-bit numbers",
        "C8 or C9 or C12 or no_window": "the builtin has no such attribute to get wrong",
    },
)
STABLEHLO = Generator(
    partial(_write, reduce=_stablehlo),
    cannot_express={
        **_NEITHER_CAN_EXPRESS,
        "misshapen_padding": "a model's padding is a flat list",
        "empty_attribute": "in a model, an empty attribute means an omitted one",
    },
)
