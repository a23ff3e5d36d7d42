"""`before`: the steps between a layer's input and its window."""

import math
from collections.abc import Callable

from conformance.spec import dtypes
from conformance.spec.before import Before
from conformance.spec.dtypes import DType, format_value
from conformance.spec.steps import (
    STEP_KEYS,
    Broadcast,
    Convert,
    Pad,
    Reshape,
    Reverse,
    Slice,
    Step,
    Transpose,
)
from conformance.spec.window import MAX_ELEMENTS, Shape
from conformance.suite.document import Node
from conformance.suite.values import read_array, read_axes, read_integers, untupled

MOST_STEPS = 16
# What StableHLO, JAX and NumPy call these.
_STEP_SYNONYMS = {
    "rev": "reverse",
    "flip": "reverse",
    "broadcast_in_dim": "broadcast",
    "broadcast_to": "broadcast",
    "astype": "convert",
}
_PAD_SYNONYMS = {"padding_value": "value", "interior_padding": "interior"}
_SLICE_SYNONYMS = {
    "start_indices": "start",
    "limit_indices": "limit",
    "stop": "limit",
    "stride": "strides",
    "step": "strides",
}


def _rows(node: Node, what: str, meaning: str) -> list[Shape]:
    """For each axis two numbers, or three."""
    items = [untupled(row) for row in untupled(node).items(what)]
    if any(not row.is_list or len(row.value) not in (2, 3) for row in items):
        raise node.error(f"{what} needs {meaning} for each axis, such as [[1, 2]] for one")
    return [read_integers(row, what) for row in items]


def _pad(node: Node, shape: Shape, dtype: DType) -> Step:
    nodes = {"padding": node}
    if node.is_mapping:
        nodes = node.fields("pad", ("padding", "interior", "value"), _PAD_SYNONYMS)
    if "padding" not in nodes and "interior" not in nodes:
        raise node.error(f"the pad has no `padding`; add `padding: {[[1, 1]] * len(shape)}`")
    padding = nodes.get("padding", node.holding([[0, 0]] * len(shape)))
    rows = _rows(padding, "padding", "[low, high] or [low, high, interior]")
    interior = tuple(row[2] if len(row) == 3 else 0 for row in rows)
    if "interior" in nodes:
        if any(interior):
            raise nodes["interior"].error("`padding` already gives the interior")
        interior = read_integers(nodes["interior"], "interior")
    value = read_array(nodes.get("value", node.holding("0")), "value", (), dtype)
    return Pad(tuple((row[0], row[1]) for row in rows), interior, format_value(value))


def _slice(node: Node, shape: Shape, _: DType) -> Step:
    if node.is_list:
        rows = _rows(node, "slice", "[start, limit] or [start, limit, stride]")
        start, limit, strides = (tuple((*row, 1)[n] for row in rows) for n in range(3))
        return Slice(start, limit, strides)
    vectors = {"start": (0,) * len(shape), "limit": shape, "strides": (1,) * len(shape)}
    for key, given in node.fields("slice", vectors, _SLICE_SYNONYMS).items():
        vectors[key] = read_integers(given, key)
    return Slice(**vectors)


def _reshape(node: Node, shape: Shape, _: DType) -> Step:
    sizes = read_integers(node, "reshape")
    if sizes.count(-1) == 1 and (others := -math.prod(sizes)) > 0:
        sizes = tuple(math.prod(shape) // others if size == -1 else size for size in sizes)
    return Reshape(sizes)


def _broadcast(node: Node, shape: Shape, _: DType) -> Step:
    nodes = {"shape": node}
    if node.is_mapping:
        keys, synonyms = ("shape", "dimensions"), {"broadcast_dimensions": "dimensions"}
        nodes = node.fields("broadcast", keys, synonyms)
    if "shape" not in nodes:
        raise node.error("the broadcast has no `shape`")
    sizes = read_integers(nodes["shape"], "broadcast")
    if "dimensions" in nodes:
        return Broadcast(sizes, read_integers(nodes["dimensions"], "dimensions"))
    return Broadcast(sizes, tuple(range(len(sizes) - len(shape), len(sizes))))  # as in NumPy


def _convert(node: Node, _: Shape, dtype: DType) -> Step:
    step = Convert(dtype, dtypes.SPELLINGS[node.word("dtype", dtypes.SPELLINGS)])
    if not step.is_exact:
        raise node.error(
            f"convert must be exact, and {step.target.name} cannot hold every {dtype.name}"
        )
    return step


_PARSERS: dict[str, Callable[[Node, Shape, DType], Step]] = {
    "pad": _pad,
    "slice": _slice,
    "transpose": lambda node, shape, _: Transpose(read_axes(node, "transpose", len(shape))),
    "reverse": lambda node, shape, _: Reverse(read_axes(node, "reverse", len(shape))),
    "reshape": _reshape,
    "broadcast": _broadcast,
    "convert": _convert,
}


def parse_before(node: Node, shape: Shape, dtype: DType) -> Before:
    """`shape` and `dtype` are those of the layer's first input."""
    items = node.items("before") if node.is_list else [node]
    if len(items) > MOST_STEPS:
        raise node.error(f"before is past the limit of {MOST_STEPS} steps")
    steps, current = [], shape
    for item in items:
        keys = item.fields("a step", STEP_KEYS, _STEP_SYNONYMS)
        if len(keys) != 1:
            raise item.error("give each step an item of its own, such as `- transpose: [1, 0]`")
        ((key, value),) = keys.items()
        steps.append(step := _PARSERS[key](value, current, dtype))
        with value.blamed():
            current = step.result_shape(current)
        if math.prod(size or 1 for size in current) > MAX_ELEMENTS:
            raise value.error(f"the {key} is past the limit of {MAX_ELEMENTS:,} elements")
        if isinstance(step, Convert):
            dtype = step.target
    return Before(shape, tuple(steps))
