"""TFLite models around the builtin REDUCE_WINDOW and around STABLEHLO_REDUCE_WINDOW."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from conformance.generators.flatbuffer import Graph, Model, Table, schema
from conformance.generators.mean_ops import write_mean
from conformance.generators.program import NEEDS_A_VERIFIER, Generator, Program
from conformance.spec.dtypes import Array, DType
from conformance.spec.layer import InitAs, Layer
from conformance.spec.op import Op, valid_layer
from conformance.spec.window import Shape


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
_ELEMENTWISE = {
    "add": ("ADD", "AddOptions"),
    "subtract": ("SUB", "SubOptions"),
    "multiply": ("MUL", "MulOptions"),
    "divide": ("DIV", "DivOptions"),
    "maximum": ("MAXIMUM", "MaximumMinimumOptions"),
}


def _int64(values: Sequence[object]) -> Array:
    return np.array(values, np.int64).reshape(-1)


def _edges(graph: Graph, op: Op, data: int, init: int, dtype: str) -> int:
    """Base dilation, padding and cropping, which the builtin lacks, as TFLite's own ops."""

    def int32(values: Sequence[object]) -> int:
        return graph.constant(np.array(values, np.int32))

    window = valid_layer(op).window
    axes = window.axes
    if window.has_holes:
        inputs = [data, int32(window.attributes.base_dilations), init]
        data = graph.apply(
            "DILATE", inputs, [a.dilated for a in axes], dtype, Table("DilateOptions", {})
        )
    grown = [a.dilated + max(0, a.low) + max(0, a.high) for a in axes]
    starts = [min(size, max(0, -axis.low)) for axis, size in zip(axes, grown, strict=True)]
    final = [max(0, axis.padded) for axis in axes]
    pads = [(max(0, axis.low), max(0, axis.high)) for axis in axes]
    beyond_padv2_and_slice = dtype == "float64" or window.rank > 5
    if window.pads_or_crops and beyond_padv2_and_slice:
        lows = [low - start for (low, _), start in zip(pads, starts, strict=True)]
        highs = [size - a.dilated - low for a, size, low in zip(axes, final, lows, strict=True)]
        edges = {
            "EdgePaddingLow": lows,
            "EdgePaddingHigh": highs,
            "InteriorPadding": [0] * len(axes),
        }
        options = Table("StablehloPadOptions", {key: _int64(v) for key, v in edges.items()})
        return graph.apply("STABLEHLO_PAD", [data, init], final, dtype, options)
    if np.any(pads):
        data = graph.apply(
            "PADV2", [data, int32(pads), init], grown, dtype, Table("PadV2Options", {})
        )
    if final != grown:
        inputs = [data, int32(starts), int32(final)]
        data = graph.apply("SLICE", inputs, final, dtype, Table("SliceOptions", {}))
    return data


def _builtin(graph: Graph, op: Op, n: int, data: int, init: int) -> int:
    layer, attributes = valid_layer(op), op.attributes
    operand, fill = layer.operands[n], init
    if op.form.init_as == InitAs.VECTOR and (layer.window.has_holes or layer.window.pads_or_crops):
        # REDUCE_WINDOW takes an init of shape [1], but DILATE and STABLEHLO_PAD need rank 0.
        fill = graph.constant(operand.init_array.astype(operand.accumulator.numpy))
    data = _edges(graph, op, data, fill, operand.accumulator.name)
    vectors = attributes.window_dimensions, attributes.window_strides, attributes.window_dilations
    function = getattr(schema().ReduceWindowFunction, FUNCTIONS[operand.reducer.name].builtin)
    return graph.apply(
        "REDUCE_WINDOW",
        [data, init, *(graph.constant(_int64(vector)) for vector in vectors)],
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
        key.title().replace("_", ""): _int64(values)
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

    def filled(self, number: int, dtype: DType, shape: Shape) -> int:
        with np.errstate(over="ignore"):
            return self.graph.constant(np.full(shape, number).astype(dtype.numpy))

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

    def counts(self, layer: Layer) -> int:
        """A constant, as converters fold the window over ones."""
        assert layer.mean
        total, _ = layer.summing_layers
        divisors = layer.mean.divisors(layer.window).reshape(layer.result_shape)
        return self.graph.constant(divisors.astype(total.operands[0].accumulator.numpy))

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
    inputs = [graph.input(shape, dtype.name) for dtype, shape in layer.input_types]
    if layer.mean:
        graph.outputs.append(write_mean(ops, layer, inputs[0]))
    else:
        for n, (data, init) in enumerate(zip(inputs, _inits(graph, op), strict=True)):
            graph.outputs.append(ops.operand(op, n, data, init))
    return Program(model.to_bytes(), ".tflite", " > ".join(dict.fromkeys(graph.route)))


def _inits(graph: Graph, op: Op) -> list[int]:
    if op.takes_inits:
        return [graph.input((), init.dtype.name) for init in op.signature.inits]
    shape = (1,) if op.form.init_as == InitAs.VECTOR else ()
    return [graph.constant(x.init_array.reshape(shape)) for x in valid_layer(op).operands]


_NEITHER_CAN_EXPRESS = NEEDS_A_VERIFIER | {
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
