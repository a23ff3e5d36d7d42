"""Finds the pools and scans in an ONNX model. It runs isolated."""

from collections.abc import Iterator, Sequence
from typing import Any

import onnx
from google.protobuf.message import DecodeError  # type: ignore[import-untyped, unused-ignore]

from conformance.importers.found import WINDOW_LIKE, Found, Unreadable
from conformance.importers.onnx_graph import Graph, attributes_of, prepared, subgraphs_of
from conformance.importers.onnx_pads import keep_pads
from conformance.importers.sizes import Reading, Sizes
from conformance.spec.quantization import QUANTIZED_TYPES

_POOLS = {
    "MaxPool": "max",
    "GlobalMaxPool": "max",
    "AveragePool": "mean",
    "GlobalAveragePool": "mean",
    "com.microsoft.NhwcMaxPool": "max",
    "com.microsoft.QLinearAveragePool": "mean",
    "com.microsoft.QLinearGlobalAveragePool": "mean",
}
_SCANS = {"CumSum": "add", "CumProd": "mul", "LogCumSumExp": "logaddexp"}


def read(content: bytes, sizes: Sizes) -> Reading:
    try:
        model = onnx.load_model_from_string(content)
    except DecodeError:
        model = None
    # Protobuf accepts a file that ends between two fields, and the opsets follow the graph.
    if not (model and model.HasField("graph") and (model.opset_import or model.ir_version < 3)):
        return Reading([Unreadable("it is cut short or damaged, or is no ONNX model")], sizes)
    model = prepared(model, sizes)
    return Reading(list(_find(Graph(model.graph), model.functions, sizes)), sizes)


def _kind(domain: str, op_type: str) -> str:
    return op_type if domain in ("", "ai.onnx") else f"{domain}.{op_type}"


def _find(graph: Graph, functions: Sequence[Any], sizes: Sizes) -> Iterator[Found]:
    not_inlined = {_kind(function.domain, function.name): function for function in functions}
    for node in graph.nodes:
        kind = _kind(node.domain, node.op_type)
        name = str(node.name or next(iter(node.output), kind))
        if kind in not_inlined and _holds_windows(not_inlined[kind], not_inlined):
            yield Found(name, obstacle=f"ONNX cannot inline its function {kind}")
        elif WINDOW_LIKE.search(str(node.op_type)):
            found = Found(name)
            try:
                _describe(node, kind, graph, sizes, found)
                keep_pads(node.input[0], graph, found)
            except ValueError as error:
                found.obstacle = str(error)
            yield found
        for inner in subgraphs_of(node):
            yield from _find(Graph(inner, graph), functions, sizes)


def _holds_windows(holder: Any, functions: dict[str, Any]) -> bool:
    for node in holder.node:
        called = functions.get(_kind(node.domain, node.op_type))
        inner = [*subgraphs_of(node), *([called] if called else [])]
        if WINDOW_LIKE.search(node.op_type) or any(_holds_windows(x, functions) for x in inner):
            return True
    return False


def _describe(node: Any, kind: str, graph: Graph, sizes: Sizes, found: Found) -> None:
    if kind not in _POOLS and kind not in _SCANS:
        raise ValueError(f"{kind} is none of the layers that a case can state")
    if not node.input or not node.output:
        raise ValueError("it lacks its input or its output")
    shape = sizes.at_layer(graph.shape(node.input[0]), found)
    found.fields = {"dtype": graph.dtype(node.input[0]).name, "shape": shape}
    if kind in _SCANS:
        found.fields |= {"reducer": _SCANS[kind], "scan": _scan(node, graph, len(shape))}
        return
    found.fields |= {"reducer": _POOLS[kind], "pool": _pool(node)}
    if _POOLS[kind] == "mean":
        found.fields["count_include_pad"] = bool(attributes_of(node).get("count_include_pad"))
    if any(node.output[1:]):
        found.notes.append("its Indices output is not checked")
    if "QLinear" in kind:
        found.quantize(graph.scaling(node.input[1:3]), graph.scaling(node.input[3:5]))
    else:
        _see_quantization(node, graph, found)


def _scan(node: Any, graph: Graph, rank: int) -> dict[str, object]:
    attributes = attributes_of(node)
    scan: dict[str, object] = {key: bool(attributes.get(key)) for key in ("exclusive", "reverse")}
    if node.op_type == "LogCumSumExp":
        scan["axis"] = attributes.get("axis", 0)
    elif rank != 1:
        axis = graph.constant(node.input[1]) if len(node.input) > 1 else None
        if axis is None:
            raise ValueError("its axis is not a constant in the model's file")
        scan["axis"] = axis.item()
    return scan


def _pool(node: Any) -> dict[str, object]:
    attributes = attributes_of(node)
    is_channels_last = node.op_type.startswith("Nhwc") or attributes.get("channels_last")
    pool: dict[str, object] = {"layout": "NHWC" if is_channels_last else "NCHW"}
    if "Global" in node.op_type:
        return pool | {"window": "global"}
    if not attributes.get("kernel_shape"):
        raise ValueError("it has no kernel_shape")
    padding, pads = attributes.get("auto_pad") or "NOTSET", attributes.get("pads", [])
    if padding == "NOTSET":  # all the low edges come first
        lows, highs = pads[: len(pads) // 2], pads[len(pads) // 2 :]
        if len(lows) != len(highs):
            raise ValueError(f"its pads {pads} are not two for each axis")
        padding = [list(pair) for pair in zip(lows, highs, strict=True)] or "VALID"
    return pool | {
        "window": attributes["kernel_shape"],
        "stride": attributes.get("strides") or 1,
        "dilation": attributes.get("dilations") or 1,
        "padding": padding,
        "ceil_mode": bool(attributes.get("ceil_mode")),
    }


def _see_quantization(node: Any, graph: Graph, found: Found) -> None:
    """Between a DequantizeLinear and its inverse, a pool stands for a quantized one."""
    before, after = graph.producers.get(node.input[0]), graph.consumers[node.output[0]]
    if not before or before.op_type != "DequantizeLinear":
        return
    try:
        if {consumer.op_type for consumer in after} != {"QuantizeLinear"}:
            raise ValueError("its result is not quantized again")
        dtype, scaling = graph.dtype(before.input[0]), graph.scaling(before.input[1:])
        if dtype.name not in QUANTIZED_TYPES:
            raise ValueError(f"no case is quantized to {dtype.name}")
        if any(
            (graph.dtype(x.output[0]), graph.scaling(x.input[1:])) != (dtype, scaling)
            for x in after
        ):
            raise ValueError("its input and its result are quantized differently")
    except ValueError as error:
        found.notes.append(f"it is checked in floats, since {error}")
    else:
        found.fields["dtype"] = dtype.name
        found.quantize(scaling, scaling)
