"""Keeping the Pad nodes that feed an ONNX layer, as the steps of its case."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from conformance.importers.found import Found
from conformance.importers.onnx_graph import Graph, attributes_of
from conformance.importers.pads import NOT_CONSTANT_AMOUNTS, pad_of
from conformance.spec.dtypes import DTYPES, Array
from conformance.spec.steps import Pad
from conformance.suite.step_parser import MOST_STEPS


def keep_pads(name: str, graph: Graph, found: Found) -> None:
    """`name` is the layer's input. A pad before a Transpose is restated in the layer's layout."""
    axes = list(range(len(found.fields["shape"])))  # for each of the layer's, that of `name`
    for _ in range(MOST_STEPS):
        node = graph.producers.get(name)
        if not node or not node.input or node.domain not in ("", "ai.onnx"):
            return
        name = node.input[0]
        if node.op_type == "Transpose":
            permutation = attributes_of(node).get("perm", range(len(axes))[::-1])
            if sorted(permutation) != sorted(axes):
                return
            axes = [permutation[at] for at in axes]
        elif node.op_type == "Pad":
            try:
                pad, shape = _pad(node, axes, graph, found), graph.shape(name)
                found.put_in_front(pad, [shape[at] for at in axes])
            except ValueError as error:
                found.note_lost_pad(error)
                return
        elif not _keeps_stored_values(node, graph, found):
            return


def _keeps_stored_values(node: Any, graph: Graph, found: Found) -> bool:
    """Whether it only goes between reals and the integers of the layer's own quantization."""
    if node.op_type not in ("QuantizeLinear", "DequantizeLinear"):
        return False
    try:
        return graph.scaling(node.input[1:])._asdict() == found.fields.get("quantization")
    except ValueError:
        return False


def _pad(node: Any, axes: Sequence[int], graph: Graph, found: Found) -> Pad:
    attributes, rank = attributes_of(node), len(axes)
    if (mode := attributes.get("mode", "constant")) != "constant":
        raise ValueError(f"its mode is {mode}")
    if len(graph.shape(node.input[0])) != rank:
        raise ValueError("its input has another rank")

    def given(position: int, default: object) -> Array | None:
        name = node.input[position] if position < len(node.input) else ""
        return graph.constant(name) if name else np.array(default)

    # Up to opset 10 the amounts and the value are attributes.
    amounts, padded_axes = given(1, attributes.get("pads", ())), given(3, range(rank))
    if amounts is None or padded_axes is None:
        raise ValueError(NOT_CONSTANT_AMOUNTS)
    if amounts.size != 2 * padded_axes.size or not np.isin(padded_axes, range(-rank, rank)).all():
        raise ValueError("it does not have two amounts for each axis")
    edges = np.zeros((2, rank), np.int64)
    edges[:, padded_axes.astype(np.int64).ravel()] = amounts.reshape(2, -1)
    lows, highs = edges[:, axes].tolist()

    value, dtype = given(2, attributes.get("value", 0)), DTYPES[found.fields["dtype"]]
    quantization = found.fields.get("quantization")
    if value is not None and quantization and graph.dtype(node.input[0]).inexact:
        steps = np.rint(value.astype(np.float32) / np.float32(quantization["scale"]))
        value = np.clip(steps + quantization["zero_point"], *dtype.range)
    return pad_of(lows, highs, [0] * rank, None if value is None else value.astype(dtype.numpy))
