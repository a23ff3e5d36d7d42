"""Finds the pools, scans and windows in a .tflite model."""

import struct
from functools import partial
from typing import Any

import tflite

from conformance.importers import isolated
from conformance.importers.found import WINDOW_LIKE, Finds, Found, Unreadable
from conformance.importers.means import layers_with_means
from conformance.importers.pads import keep_pads
from conformance.importers.sizes import Reading, Sizes
from conformance.importers.tflite_graph import (
    Graph,
    dynamic_axes,
    opcode_of,
    operators_of,
    stored_shape,
    text_of,
)
from conformance.importers.tflite_ops import describe
from conformance.importers.tflite_pads import PAD_OPCODES, read_pad

_DAMAGE = (struct.error, TypeError, ValueError, AttributeError, OverflowError, IndexError)


def read(content: bytes, sizes: Sizes) -> Reading:
    try:
        return Reading(_find(content, sizes), sizes)
    except _DAMAGE as error:
        return Reading([Unreadable(f"it is cut short or damaged ({error})")], sizes)


def _find(content: bytes, sizes: Sizes) -> Finds:
    model = tflite.Model.GetRootAs(content)
    if not model.SubgraphsLength():
        raise ValueError("it has no subgraph")
    windows = []
    for number in range(model.SubgraphsLength()):
        shapes = {} if number else _bound_shapes(content, model, sizes)
        for op in Graph(content, number, shapes).operators:
            if op.opcode in PAD_OPCODES:
                op.result.read_pad = partial(read_pad, op)
            elif WINDOW_LIKE.search(op.opcode):
                op.result.layer = found = Found(
                    text_of(op.output.Name()) or op.opcode, op=op.opcode
                )
                op.result.layer_inputs = op.result.operands[:1]
                windows.append(op.result)
                try:
                    describe(op, model, sizes, found)
                except ValueError as error:
                    found.obstacle = str(error)
    layers = layers_with_means(windows)
    keep_pads(windows)
    return list(layers)


def _bound_shapes(content: bytes, model: Any, sizes: Sizes) -> dict[int, list[int]]:
    """By tensor of the first subgraph, the shapes that follow from binding its inputs."""
    graph = model.Subgraphs(0)
    inputs: dict[int, list[int]] = {}
    for n in map(graph.Inputs, range(graph.InputsLength())):
        tensor = graph.Tensors(n)
        for axis in dynamic_axes(tensor):
            shape = inputs.setdefault(n, stored_shape(tensor))
            shape[axis] = sizes.unnamed(text_of(tensor.Name()), axis)
    if not inputs:
        return {}
    if all(shape == stored_shape(graph.Tensors(n)) for n, shape in inputs.items()):
        # The converter has stored 1 for each dynamic size.
        return {n: stored_shape(graph.Tensors(n)) for n in range(graph.TensorsLength())}
    # Shapes that a model computes for itself are known only once it has run.
    must_run = any(opcode_of(model, op) == "SHAPE" for op in operators_of(graph))
    call = content, inputs, must_run
    (shapes,) = isolated.call_each("conformance.importers.tflite_shapes:resized", [call])
    if isinstance(shapes, ChildProcessError):
        sizes.failure = str(shapes)
        return inputs
    return dict(shapes)
