"""TFLite models around the builtin REDUCE_WINDOW and around STABLEHLO_REDUCE_WINDOW."""

from collections.abc import Callable, Sequence

import numpy as np
import tflite

from conformance.generators.flatbuffer import Graph, Model, Table
from conformance.generators.program import Program
from conformance.spec.dtypes import Array
from conformance.spec.op import ATTRIBUTES, Op

# For each reducer: the builtin's ReduceWindowFunction, and the op in the other kernel's body.
FUNCTIONS = {
    "add": ("ADD", "STABLEHLO_ADD"),
    "mul": ("MUL", "STABLEHLO_MULTIPLY"),
    "min": ("MINIMUM", "STABLEHLO_MINIMUM"),
    "max": ("MAXIMUM", "STABLEHLO_MAXIMUM"),
    "and": ("ALL", "LOGICAL_AND"),
    "or": ("ANY", "LOGICAL_OR"),
}
_BITWISE = {"and": "STABLEHLO_AND", "or": "STABLEHLO_OR"}  # the LOGICAL ops are for bool alone


def _int64(values: Sequence[object]) -> Array:
    return np.array(values, np.int64).reshape(-1)


def _edges(graph: Graph, op: Op, data: int, init: int, dtype: str) -> int:
    """Base dilation, padding and cropping, which the builtin lacks, as TFLite's own ops."""

    def int32(values: Sequence[object]) -> int:
        return graph.constant(np.array(values, np.int32))

    axes = op.axes
    if any(axis.base_dilation > 1 for axis in axes):
        inputs = [data, int32(op.base_dilations), init]
        data = graph.apply(
            "DILATE", inputs, [a.dilated for a in axes], dtype, Table("DilateOptions", {})
        )
    grown = [a.dilated + max(0, a.low) + max(0, a.high) for a in axes]
    starts = [min(size, max(0, -axis.low)) for axis, size in zip(axes, grown, strict=True)]
    final = [max(0, axis.padded) for axis in axes]
    pads = [(max(0, axis.low), max(0, axis.high)) for axis in axes]
    if np.any(op.padding) and (dtype == "float64" or op.rank > 5):  # past PADV2 and SLICE
        lows = [low - start for (low, _), start in zip(pads, starts, strict=True)]
        highs = [size - a.dilated - low for a, size, low in zip(axes, final, lows, strict=True)]
        edges = {"EdgePaddingLow": lows, "EdgePaddingHigh": highs, "InteriorPadding": [0] * op.rank}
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
    dtype, fill = op.accumulators[n], init
    if op.init_as == "vector" and not (
        op.at_default("base_dilations") and op.at_default("padding")
    ):
        # REDUCE_WINDOW takes an init of shape [1], but DILATE and STABLEHLO_PAD need rank 0.
        fill = graph.constant(op.init_arrays[n].astype(dtype.numpy))
    data = _edges(graph, op, data, fill, dtype.name)
    vectors = (op.window_dimensions, op.window_strides, op.window_dilations)
    function = getattr(tflite.ReduceWindowFunction, FUNCTIONS[op.reducers[n].name][0])
    return graph.apply(
        "REDUCE_WINDOW",
        [data, init, *(graph.constant(_int64(vector)) for vector in vectors)],
        op.output_shape,
        op.types["results"][n].dtype.name,
        Table("ReduceWindowOptions", {"ReduceFunction": function}),
    )


def _stablehlo(graph: Graph, op: Op, n: int, data: int, init: int) -> int:
    body, dtype = graph.model.graph(), op.accumulators[n].name
    pair = [body.input((), dtype), body.input((), dtype)]
    reducer = op.reducers[n].name
    bitwise = reducer in _BITWISE and dtype != "bool"
    opcode = _BITWISE[reducer] if bitwise else FUNCTIONS[reducer][1]
    body.outputs.append(body.apply(opcode, pair, (), dtype))
    fields: dict[str, object] = {
        key.title().replace("_", ""): _int64(getattr(op, key))
        for key in ATTRIBUTES
        if key not in op.omitted
    }
    fields["BodySubgraphIndex"] = len(graph.model.graphs) - 1
    options = Table("StablehloReduceWindowOptions", fields)
    result = op.types["results"][n].dtype.name
    return graph.apply("STABLEHLO_REDUCE_WINDOW", [data, init], op.output_shape, result, options)


def _generate(op: Op, reduce: Callable[[Graph, Op, int, int, int], int]) -> Program:
    """Both kernels take one operand, so each operand gets an op of its own."""
    model = Model()
    graph = model.graph()
    inputs = [graph.input(op.shape, dtype.name) for dtype in op.dtypes]
    init_shape = (1,) if op.init_as == "vector" else ()
    if op.takes_inits:
        inits = [graph.input((), init.dtype.name) for init in op.types["inits"]]
    else:
        inits = [graph.constant(init.reshape(init_shape)) for init in op.init_arrays]
    for n, (data, init) in enumerate(zip(inputs, inits, strict=True)):
        if op.accumulators[n] != op.dtypes[n]:
            data = graph.apply("CAST", [data], op.shape, op.accumulators[n].name)
            init = graph.apply("CAST", [init], init_shape, op.accumulators[n].name)
        graph.outputs.append(reduce(graph, op, n, data, init))
    return Program(model.to_bytes(), ".tflite", " > ".join(dict.fromkeys(graph.route)))


def builtin(op: Op) -> Program:
    return _generate(op, _builtin)


def stablehlo(op: Op) -> Program:
    return _generate(op, _stablehlo)
