"""The keys of one case, and what each may hold."""

import math
import re
from contextlib import suppress
from dataclasses import fields as dataclass_fields
from typing import Any

import numpy as np

from conformance.errors import unknown
from conformance.spec import dtypes, reducers
from conformance.spec.constraints import CONSTRAINTS, violations
from conformance.spec.dtypes import DTYPES, Array, DType, format_value, parse_value
from conformance.spec.features import same_padding
from conformance.spec.judge import Oracle
from conformance.spec.op import (
    ATTRIBUTES,
    INIT_FORMS,
    MAX_RANK,
    VECTORS,
    Op,
    Shape,
    Signature,
    ValueType,
)
from conformance.spec.reducers import Reducer
from conformance.suite.case import Case
from conformance.suite.document import Node
from conformance.suite.patterns import PATTERNS
from conformance.suite.values import read_array, shape_of

_OPERAND_KEYS = ("dtype", "accumulator", "shape", "data", "seed", "reducer", "init", "init_as")
KEYS = ("name", "tags", *_OPERAND_KEYS, *ATTRIBUTES, "signature", "expected", "invalid")
MAX_ELEMENTS = 2**27
Nodes = dict[str, Node]

_VALUE_TYPE = re.compile(r"(?:(scalar|tuple) )?((?:\*x)|(?:(?:\d{1,9}|\?)x)*)(.+)")
# The key at which a broken constraint is reported.
_BLAME = {f"C{n}": ATTRIBUTES[(n - 4) // 2] for n in range(4, 13)} | {"C13": "accumulator"}


def parse_case(entry: Node, nodes: Nodes, name: str) -> Case:
    for key in ("reducer", "window_dimensions"):
        if key not in nodes:
            raise entry.error(f"case {name!r} has no `{key}`")
    reducer_list, dtype_list = _operands(nodes)
    data = _data_nodes(entry, nodes, reducer_list)
    shape = _shape(entry, nodes, data)
    op = _op(nodes, shape, reducer_list, dtype_list)
    _check_size(nodes.get("shape", entry), op)
    tags = nodes["tags"].one_or_more("tags") if "tags" in nodes and nodes["tags"].value else []
    case = Case(
        name,
        op,
        tuple(_source(node, shape, dtype) for node, dtype in zip(data, dtype_list, strict=True)),
        seed=_integer(nodes["seed"], "seed") if "seed" in nodes else 0,
        invalid=_invalid(entry, nodes, op, name),
        tags=tuple(word.strip() for tag in tags for word in tag.text("a tag").split(",")),
        place=entry.place,
    )
    if "expected" in nodes:
        _check_expected(nodes["expected"], case)
    return case


def _integer(node: Node, what: str) -> int:
    text = node.text(what)
    if not text.isalpha():  # true and false are values, but no sizes
        with suppress(ValueError):
            return int(parse_value(text, DTYPES["int64"]).real)
    raise node.error(f"{what} takes whole numbers of 64 bits, not {text!r}")


def _integers(node: Node, what: str) -> Shape:
    return tuple(_integer(item, what) for item in node.items(what))


def _dtype(node: Node) -> DType:
    return dtypes.SPELLINGS[node.word("dtype", dtypes.SPELLINGS)]


def _for_each(node: Node, what: str, count: int) -> list[Node]:
    """One value for each operand; a single value stands for all."""
    items = node.items(what) if node.is_list else [node] * count
    if len(items) != count:
        raise node.error(f"{what} needs one entry for each of the {count} operands")
    return items


def _operands(nodes: Nodes) -> tuple[tuple[Reducer, ...], tuple[DType, ...]]:
    reducer_node = nodes["reducer"]
    dtype_node = nodes.get("dtype", Node("f32", reducer_node.file, reducer_node.line))
    named = [
        reducers.SPELLINGS[node.word("reducer", reducers.SPELLINGS)]
        for node in reducer_node.one_or_more("reducer")
    ]
    types = [_dtype(node) for node in dtype_node.one_or_more("dtype")]
    if any(reducer.compare for reducer in named):
        if len(types) == 1:
            types.append(DTYPES["int32"] if named[0].indexed else types[0])
        if len(named) > 1 or len(types) != 2:
            raise reducer_node.error("a joint reducer stands alone and takes two operands")
        if named[0].indexed and types[1].family != "integer":
            raise dtype_node.error(f"the indices of {named[0].name} must be integers")
    count = max(len(named), len(types))
    if {len(named), len(types)} - {1, count}:
        raise dtype_node.error(f"{len(types)} dtypes do not match {len(named)} reducers")
    named, types = named * (count // len(named)), types * (count // len(types))
    for reducer, dtype in zip(named, types, strict=True):
        if dtype.family not in reducer.families:
            raise reducer_node.error(f"{reducer.name} is not defined on {dtype.name}")
    return tuple(named), tuple(types)


def _is_pattern(node: Node) -> bool:
    return isinstance(node.value, str) and node.value.strip().lower() in PATTERNS


def _data_nodes(entry: Node, nodes: Nodes, reducer_list: tuple[Reducer, ...]) -> list[Node]:
    node = nodes.get("data", Node("count", entry.file, entry.line))
    if len(reducer_list) == 1:
        return [node]
    if reducer_list[0].compare and not node.is_list:
        return [node, Node("index", node.file, node.line)]
    return _for_each(node, "data", len(reducer_list))


def _shape(entry: Node, nodes: Nodes, data: list[Node]) -> Shape:
    if "shape" not in nodes:
        written = [node for node in data if not _is_pattern(node)]
        if not written:
            raise entry.error("the case needs a `shape`, or `data` with its values")
        return shape_of(written[0])
    shape = _integers(nodes["shape"], "shape")
    if min(shape, default=0) < 0:
        raise nodes["shape"].error(f"shape cannot have a negative size: {list(shape)}")
    return shape


def _source(node: Node, shape: Shape, dtype: DType) -> str | Array:
    if _is_pattern(node):
        return node.word("data pattern", PATTERNS)
    word = node.value.strip().lower() if isinstance(node.value, str) else ""
    if word.isidentifier() and word not in ("true", "false", "nan", "inf", "infinity"):
        raise node.error(unknown("data pattern", node.value, PATTERNS))
    return read_array(node, "data", shape, dtype)


def _op(nodes: Nodes, shape: Shape, named: tuple[Reducer, ...], types: tuple[DType, ...]) -> Op:
    omitted = {key for key in ATTRIBUTES if key not in nodes}
    if nodes["window_dimensions"].value == "absent":
        omitted.add("window_dimensions")
    ones = (1,) * len(shape)
    vectors = {key: ones if key in omitted else _integers(nodes[key], key) for key in VECTORS}
    inits = reducers.identities(named, types)
    if "init" in nodes:
        pairs = zip(_for_each(nodes["init"], "init", len(types)), types, strict=True)
        inits = tuple(format_value(read_array(node, "init", (), dtype)) for node, dtype in pairs)
    return Op(
        shape,
        types,
        _accumulators(nodes["accumulator"], types) if "accumulator" in nodes else types,
        named,
        inits,
        padding=_padding(nodes.get("padding"), shape, vectors),
        omitted=frozenset(omitted),
        init_as=nodes["init_as"].word("init_as", INIT_FORMS) if "init_as" in nodes else "constant",
        signature=_signature(nodes["signature"]) if "signature" in nodes else Signature(),
        **vectors,
    )


def _accumulators(node: Node, types: tuple[DType, ...]) -> tuple[DType, ...]:
    return tuple(map(_dtype, _for_each(node, "accumulator", len(types))))


def _padding(node: Node | None, shape: Shape, vectors: dict[str, Shape]) -> tuple[Any, ...]:
    if node is not None and node.is_list:
        rows = node.items("padding")
        read = _integers if rows and rows[0].is_list else _integer
        padding = tuple(read(row, "padding") for row in rows)
        if len({np.size(row) for row in padding}) > 1:
            raise node.error("breaks C12: each entry of padding must be a [low, high] pair")
        return padding
    pairs = [(0, 0)] * len(shape)
    if node is not None and node.word("padding", ("same", "valid")) == "same":
        keys = ("window_dimensions", "window_dilations", "window_strides")
        columns = zip(shape, *(vectors[key] for key in keys), strict=False)
        for axis, (size, window, dilation, stride) in enumerate(columns):
            pairs[axis] = same_padding(size, (window - 1) * dilation + 1, max(1, stride))
    return tuple(pairs)


def _signature(node: Node) -> Signature:
    written = node.fields("signature", [field.name for field in dataclass_fields(Signature)])
    return Signature(**{k: tuple(map(_value_type, v.items(k))) for k, v in written.items()})


def _value_type(node: Node) -> ValueType:
    match = _VALUE_TYPE.fullmatch(" ".join(node.text("a type").lower().split()))
    assert match  # the last group takes any text
    sizes = match[2].split("x")[:-1]
    shape = None if sizes == ["*"] else tuple(None if n == "?" else int(n) for n in sizes)
    if len(sizes) > MAX_RANK or math.prod(n or 1 for n in shape or ()) > MAX_ELEMENTS:
        raise node.error(f"the type is past the limit of {MAX_ELEMENTS:,} elements")
    return ValueType(_dtype(Node(match[3], node.file, node.line)), shape, match[1] or "tensor")


def _check_size(node: Node, op: Op) -> None:
    if op.rank > MAX_RANK:
        raise node.error(f"rank {op.rank} is past the limit of {MAX_RANK}")
    extents = {
        "input": op.shape,
        "dilated and padded input": [a.dilated + max(0, a.low) + max(0, a.high) for a in op.axes],
        "window": [axis.span for axis in op.axes],
    }
    for what, sizes in extents.items():
        if math.prod(max(1, size) for size in sizes) * len(op.dtypes) > MAX_ELEMENTS:
            raise node.error(f"the {what} is past the limit of {MAX_ELEMENTS:,} elements")


def _invalid(entry: Node, nodes: Nodes, op: Op, name: str) -> str | None:
    broken = violations(op)
    if "invalid" in nodes:
        claimed = nodes["invalid"].word("constraint", CONSTRAINTS)
        if claimed not in broken:
            truth = f"it breaks {', '.join(broken)}" if broken else "it is valid"
            raise nodes["invalid"].error(f"case {name!r} does not break {claimed}: {truth}")
        return claimed
    for constraint, cause in broken.items():
        node = nodes.get(_BLAME.get(constraint, "signature"), entry)
        hint = f"if that is meant, add `invalid: {constraint}`"
        raise node.error(f"case {name!r} breaks {constraint}: {cause}; {hint}")
    return None


def _check_expected(node: Node, case: Case) -> None:
    op = case.op
    if case.invalid or op.signature.written():
        raise node.error("a case that is invalid or only verified has no `expected`")
    count = len(op.dtypes)
    each = [node] if count == 1 else _for_each(node, "expected", count)
    oracle = Oracle(op, case.inputs())
    expected = [
        right if own.value == "any" else read_array(own, "expected", op.output_shape, dtype)
        for own, dtype, right in zip(each, op.accumulators, oracle.reference, strict=True)
    ]
    verdict = oracle.judge(expected)
    if verdict.status == "mismatch":
        raise each[verdict.operand].error(
            f"the spec rules out `expected` of case {case.name!r}: at {list(verdict.index or ())} "
            f"it has {verdict.actual}, where the result is {verdict.allowed}"
        )
