"""Numbers and arrays in case files: nested lists, a constant with exceptions, and .npy files."""

import json
import math
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from conformance.spec.dtypes import DTYPES, Array, DType, format_value, identical, parse_value
from conformance.spec.window import Shape
from conformance.suite.document import Node

MOST_EXCEPTIONS = 8


def read_integer(node: Node, what: str) -> int:
    text = node.text(what)
    if not text.isalpha():  # true and false are values, but no sizes
        with suppress(ValueError):
            return int(parse_value(text, DTYPES["int64"]).real)
    raise node.error(f"{what} takes whole numbers of 64 bits, not {text!r}")


def read_integers(node: Node, what: str) -> Shape:
    return tuple(read_integer(item, what) for item in untupled(node).items(what))


def read_axes(node: Node, what: str, rank: int) -> Shape:
    """One axis or a list of them. A negative number counts from the end."""
    node = untupled(node)
    axes = read_integers(node, what) if node.is_list else (read_integer(node, what),)
    for at in axes:
        if not -rank <= at < rank:
            raise node.error(f"{what}: an input of rank {rank} has no axis {at}")
    return tuple(at % rank for at in axes)


def read_boolean(node: Node, what: str) -> bool:
    return node.word(what, ("true", "false", "yes", "no", "1", "0")) in ("true", "yes", "1")


def untupled(node: Node) -> Node:
    """Python's tuples of numbers as lists. YAML reads `(1, 2)` as text, and cuts up `[(1, 2)]`."""
    pieces = node.value if node.is_list else [node.value]
    if not all(isinstance(piece, str) for piece in pieces) or "(" not in "".join(pieces):
        return node
    text = f"[{', '.join(pieces)}]" if node.is_list else node.value
    without_last_commas = re.sub(r",\s*\)", ")", text)
    try:
        return node.holding(json.loads(without_last_commas.replace("(", "[").replace(")", "]")))
    except (ValueError, RecursionError):
        return node  # whoever reads it says what is wrong with it


def for_each_operand(node: Node, what: str, count: int) -> list[Node]:
    """One value for each operand; a single value stands for all."""
    items = node.items(what) if node.is_list else [node] * count
    if len(items) != count:
        raise node.error(f"{what} needs one entry for each of the {count} operands")
    return items


def is_npy(node: Node) -> bool:
    return isinstance(node.value, str) and node.value.lower().endswith(".npy")


def shape_of(node: Node) -> Shape:
    if is_npy(node):
        return tuple(_open_npy(node).shape)
    if node.is_mapping:
        raise node.error("data that is given by `fill` needs a `shape`")
    sizes, value = [], node.value
    while isinstance(value, list | tuple):
        sizes.append(len(value))
        value = value[0] if value else None
    return tuple(sizes)


def read_array(node: Node, what: str, shape: Shape, dtype: DType) -> Array:
    if is_npy(node):
        return _read_npy(node, what, shape, dtype)
    if node.is_mapping:
        return _read_filled(node, what, shape, dtype)
    if 0 in shape and node.value == []:
        return np.empty(shape, dtype.numpy)
    level = [node]
    for size in shape:
        for row in level:
            if not row.is_list or len(row.value) != size:
                found = f"a list of {len(row.value)}" if row.is_list else "a single value"
                cause = f"found {found} where a list of {size} belongs"
                raise row.error(f"{what} does not fit the shape {list(shape)}: {cause}")
        level = [item for row in level for item in row.items(what)]
    numbers = []
    for item in level:
        if item.is_list:
            raise item.error(f"{what} does not fit the shape {list(shape)}: nested too deeply")
        numbers.append(_read_number(item, what, dtype))
    return np.array(numbers, dtype.numpy).reshape(shape)


def _read_number(node: Node, what: str, dtype: DType) -> Any:
    try:
        return parse_value(node.text(what), dtype)
    except ValueError as error:
        raise node.error(f"{what}: {error}") from None


def _read_filled(node: Node, what: str, shape: Shape, dtype: DType) -> Array:
    nodes, size = node.fields(what, ("fill", "except")), math.prod(shape)
    if "fill" not in nodes:
        raise node.error(f"{what} has no `fill`")
    array = np.full(size, np.array(_read_number(nodes["fill"], what, dtype), dtype.numpy))
    exceptions = nodes["except"].fields("except") if "except" in nodes else {}
    for key, value in exceptions.items():
        position = read_integer(value.holding(key), "a position in `except`")
        if not 0 <= position < size:
            raise value.error(f"{what} has {size} elements, and so no position {position}")
        array[position] = np.array(_read_number(value, what, dtype), dtype.numpy)
    return array.reshape(shape)


def _open_npy(node: Node) -> Array:
    try:
        return np.lib.format.open_memmap(Path(node.file).parent / node.value, mode="r")
    except (OSError, ValueError) as error:
        raise node.error(f"cannot read {node.value}: {error}") from None


def _read_npy(node: Node, what: str, shape: Shape, dtype: DType) -> Array:
    stored = _open_npy(node)
    if stored.shape != shape:
        raise node.error(f"{what} has shape {list(stored.shape)}, not {list(shape)}")
    if stored.dtype == np.dtype("V2") and dtype.name == "bfloat16":  # how NumPy saves bfloat16
        stored = stored.view(dtype.numpy)
    if stored.dtype != dtype.numpy and not np.can_cast(stored.dtype, dtype.numpy, "same_kind"):
        raise node.error(f"{node.value} holds {stored.dtype}, not {dtype.name}")
    with np.errstate(all="ignore"):
        array = np.array(stored, dtype.numpy, order="C")
        comes_back = identical(array.astype(stored.dtype), np.asarray(stored)).all()
        wrapped = dtype.family == "integer" and ((array < 0) != (stored < 0)).any()
        if wrapped or not comes_back:
            raise node.error(f"{dtype.name} cannot hold the {stored.dtype} values of {node.value}")
    return array


def exceptions_to(fill: Array, array: Array) -> Array:
    """The flat positions of the elements that are not that value."""
    return np.flatnonzero(~identical(array.reshape(-1), fill))


def as_filled(array: Array) -> tuple[Array, Array] | None:
    """A value that nearly all elements have, and the flat positions of the few others."""
    flat = array.reshape(-1)
    for at in range(min(MOST_EXCEPTIONS + 1, flat.size)):
        fill = flat[at : at + 1].reshape(())
        others = exceptions_to(fill, flat)
        if others.size <= min(MOST_EXCEPTIONS, flat.size // 8):
            return fill, others
    return None


def nested_text(array: Array) -> Any:
    """The array as nested lists of text, which `read_array` reads back exactly."""
    if array.size == 0:
        return []
    if array.dtype.kind in "iu":
        return array.astype(str).tolist()
    return np.array([format_value(value) for value in array.flat]).reshape(array.shape).tolist()
