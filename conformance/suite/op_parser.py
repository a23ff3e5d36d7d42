"""The keys of a case that describe its op."""

import math
import re
from dataclasses import replace

import numpy as np

from conformance.spec import dtypes, reducers
from conformance.spec.constraints import violations
from conformance.spec.dtypes import DTYPES, DType, format_value
from conformance.spec.form import Form, InitAs
from conformance.spec.layer import Layer
from conformance.spec.op import Op
from conformance.spec.operand import Operand, plain_operands
from conformance.spec.reducers import Reducer
from conformance.spec.signature import Signature, Types, ValueType
from conformance.spec.window import (
    ATTRIBUTES,
    MAX_ELEMENTS,
    MAX_RANK,
    VECTORS,
    Attributes,
    Shape,
    same_padding,
)
from conformance.spec.written_op import WrittenOp
from conformance.suite.document import Node, Nodes
from conformance.suite.short_forms import parse_pool, parse_scan
from conformance.suite.values import (
    for_each_operand,
    read_array,
    read_integer,
    read_integers,
    untupled,
)

_REDUCERS = reducers.SPELLINGS | dict.fromkeys(reducers.MEAN_SPELLINGS, reducers.REDUCERS["add"])
SHORT_FORMS = {"pool": parse_pool, "scan": parse_scan}
_VALUE_TYPE = re.compile(r"(?:(scalar|tuple) )?((?:\*x)|(?:(?:\d{1,9}|\?)x)*)(.+)")


def types_and_reducers(nodes: Nodes) -> tuple[list[DType], list[Reducer]]:
    """One of each for each input, from `dtype` and `reducer`."""
    reducer_node = nodes["reducer"]
    dtype_node = nodes.get("dtype", reducer_node.holding("f32"))
    named = [
        _REDUCERS[node.word("reducer", _REDUCERS)] for node in reducer_node.one_or_more("reducer")
    ]
    types = [_dtype(node) for node in dtype_node.one_or_more("dtype")]
    if any(reducer.is_joint for reducer in named):
        if len(types) == 1:
            types.append(DTYPES["int32"] if named[0].indexed else types[0])
        if len(named) > 1 or len(types) != 2:
            raise reducer_node.error("a joint reducer stands alone and takes two operands")
        if named[0].indexed and types[1].family != "integer":
            raise dtype_node.error(f"the indices of {named[0].name} must be integers")
    if len(named) == 1:
        named *= len(types)
    if len(types) == 1:
        types *= len(named)
    if len(named) != len(types):
        raise dtype_node.error(f"{len(types)} dtypes do not match {len(named)} reducers")
    return types, named


def parse_operands(nodes: Nodes, converted_to: DType | None = None) -> tuple[Operand, ...]:
    types, named = types_and_reducers(nodes)
    if converted_to:
        types[0] = converted_to
    with nodes["reducer"].blamed():
        operands = plain_operands(types, named)
    if "init" not in nodes:
        return operands
    inits = for_each_operand(nodes["init"], "init", len(operands))
    return tuple(
        replace(operand, init=format_value(read_array(node, "init", (), operand.dtype)))
        for operand, node in zip(operands, inits, strict=True)
    )


def parse_op(nodes: Nodes, shape: Shape, operands: tuple[Operand, ...]) -> Op:
    """A layer, unless the op breaks a constraint or has its types written out."""
    attributes, omitted = _geometry(nodes, shape)
    init_as = InitAs.CONSTANT
    if "init_as" in nodes:
        init_as = InitAs(nodes["init_as"].word("init_as", list(map(str, InitAs))))
    accumulators = [operand.dtype for operand in operands]
    if "accumulator" in nodes:
        written = for_each_operand(nodes["accumulator"], "accumulator", len(operands))
        accumulators = [_dtype(node) for node in written]
    op = WrittenOp.of(
        shape,
        operands,
        attributes,
        accumulators,
        Form(frozenset(omitted), init_as),
        _written_types(nodes["signature"]) if "signature" in nodes else {},
    )
    return op if op.written or violations(op) else op.twin


def check_size(node: Node, layer: Layer) -> None:
    axes = layer.window.axes
    if (rank := max(map(len, layer.before.shapes))) > MAX_RANK:
        raise node.error(f"rank {rank} is past the limit of {MAX_RANK}")
    extents = {
        "input": max(layer.before.shapes, key=lambda shape: math.prod(n or 1 for n in shape)),
        "dilated and padded input": [a.dilated + max(0, a.low) + max(0, a.high) for a in axes],
        "window": [axis.span for axis in axes],
    }
    for what, sizes in extents.items():
        if math.prod(max(1, size) for size in sizes) * len(layer.operands) > MAX_ELEMENTS:
            raise node.error(f"the {what} is past the limit of {MAX_ELEMENTS:,} elements")


def _dtype(node: Node) -> DType:
    return dtypes.SPELLINGS[node.word("dtype", dtypes.SPELLINGS)]


def _geometry(nodes: Nodes, shape: Shape) -> tuple[Attributes, set[str]]:
    """The attributes, and the names of those that the program leaves out."""
    for key, parse in SHORT_FORMS.items():
        if key in nodes:
            for other in (*ATTRIBUTES, *SHORT_FORMS):
                if other in nodes and other != key:
                    cause = f"`{key}` stands in place of the five attributes"
                    raise nodes[other].error(f"{cause}, so `{other}` cannot go beside it")
            attributes = parse(nodes[key], shape).attributes
            return attributes, attributes.at_default(len(shape)) - {"window_dimensions"}
    given = {key: nodes[key] for key in ATTRIBUTES if key in nodes}
    if given["window_dimensions"].value == "absent":
        del given["window_dimensions"]
    return _attributes(given, shape), set(ATTRIBUTES) - given.keys()


def _attributes(given: Nodes, shape: Shape) -> Attributes:
    vectors = {key: read_integers(given[key], key) for key in VECTORS if key in given}
    attributes = Attributes.defaults(len(shape))._replace(**vectors)
    if "padding" not in given:
        return attributes
    node = untupled(given["padding"])
    if node.is_list:
        return attributes._replace(padding=_written_padding(node))
    pairs = list(attributes.padding)
    if node.word("padding", ("same", "valid")) == "same":
        windows, strides, _, dilations, _ = attributes
        columns = zip(shape, windows, dilations, strides, strict=False)
        for at, (size, window, dilation, stride) in enumerate(columns):
            pairs[at] = same_padding(size, (window - 1) * dilation + 1, max(1, stride))
    return attributes._replace(padding=tuple(pairs))


def _written_padding(node: Node) -> tuple[Shape | int, ...]:
    """A malformed op may have a flat list, or rows that are no pairs, but no ragged ones."""
    rows = node.items("padding")
    read = read_integers if rows and rows[0].is_list else read_integer
    padding = tuple(read(row, "padding") for row in rows)
    if len({np.size(row) for row in padding}) > 1:
        raise node.error("breaks C12: each entry of padding must be a [low, high] pair")
    return padding


def _written_types(node: Node) -> dict[str, Types]:
    parts = node.fields("signature", Signature._fields)
    return {name: tuple(map(_value_type, part.items(name))) for name, part in parts.items()}


def _value_type(node: Node) -> ValueType:
    match = _VALUE_TYPE.fullmatch(" ".join(node.text("a type").lower().split()))
    assert match  # the last group takes any text
    form, dimensions, element = match.groups()
    sizes = dimensions.split("x")[:-1]
    shape = None if sizes == ["*"] else tuple(None if n == "?" else int(n) for n in sizes)
    if len(sizes) > MAX_RANK or math.prod(n or 1 for n in shape or ()) > MAX_ELEMENTS:
        raise node.error(f"the type is past the limit of {MAX_ELEMENTS:,} elements")
    return ValueType(_dtype(node.holding(element)), shape, form or "tensor")
