"""One case from its keys."""

from collections.abc import Collection

from conformance.errors import unknown
from conformance.spec.before import Before
from conformance.spec.constraints import ATTRIBUTE_AT_FAULT, CONSTRAINTS, violations
from conformance.spec.derivative import Derivative
from conformance.spec.dtypes import Array
from conformance.spec.layer import Layer, TensorType
from conformance.spec.op import Op, valid_layer
from conformance.spec.other_sizes import other_shapes
from conformance.spec.reducers import Reducer
from conformance.spec.verdict import Status
from conformance.spec.window import ATTRIBUTES, Shape
from conformance.suite.case import Case
from conformance.suite.document import Node, Nodes
from conformance.suite.layer_parser import LAYER_KEYS, parse_layer
from conformance.suite.op_parser import (
    SHORT_FORMS,
    check_size,
    parse_op,
    parse_operands,
    types_and_reducers,
)
from conformance.suite.patterns import PATTERNS
from conformance.suite.short_forms import WINDOW_WORDS
from conformance.suite.step_parser import parse_before
from conformance.suite.values import (
    for_each_operand,
    read_array,
    read_integer,
    read_integers,
    shape_of,
    untupled,
)

_OPERAND_KEYS = ("dtype", "accumulator", "shape", "data", "seed", "reducer", "init", "init_as")
KEYS = (
    "name",
    "tags",
    *_OPERAND_KEYS,
    *ATTRIBUTES,
    *SHORT_FORMS,
    *LAYER_KEYS,
    "tangent",
    "cotangent",
    "signature",
    "expected",
    "invalid",
)
SYNONYMS = {"strides": "window_strides", "dilations": "window_dilations"}
_KEY_AT_FAULT = ATTRIBUTE_AT_FAULT | {"C13": "accumulator"}  # for the others, `signature`


def parse_case(entry: Node, nodes: Nodes, name: str) -> Case:
    if "reducer" not in nodes:
        raise entry.error(f"case {name!r} has no `reducer`")
    if nodes.keys().isdisjoint({"window_dimensions", *SHORT_FORMS}):
        raise entry.error(f"case {name!r} has no `window_dimensions`, `pool` or `scan`")
    dtypes, reducers = types_and_reducers(nodes)
    data = _data_nodes(nodes.get("data", entry.holding("count")), reducers)
    before = Before(_shape(entry, nodes, data))
    if "before" in nodes:
        before = parse_before(nodes["before"], before.shape, dtypes[0])
    operands = parse_operands(nodes, before.converts[-1].target if before.converts else None)
    op = parse_layer(nodes, parse_op(nodes, before.shapes[-1], operands), before)
    layer = valid_layer(op)
    for sized in (layer, *map(layer.resized, other_shapes(layer))):
        check_size(nodes.get("shape", entry), sized)
    case = Case(
        name,
        op,
        tuple(map(_source, data, layer.input_types)),
        seed=read_integer(nodes["seed"], "seed") if "seed" in nodes else 0,
        invalid=_invalid(entry, nodes, op, name),
        tags=_tags(nodes["tags"]) if "tags" in nodes else (),
        place=entry.place,
        direction=_direction(nodes, layer),
    )
    if "expected" in nodes:
        _check_expected(nodes["expected"], case)
    return case


def case_nodes(entry: Node, what: str, keys: Collection[str]) -> Nodes:
    """The keys of a case, of `defaults` or of a variant."""
    for word, node in entry.fields(what).items():
        # Such a word says neither which axes it is for, nor what the default stride is.
        if word in (*WINDOW_WORDS, "window"):
            as_list = str(untupled(node).value).replace("'", "")
            line = _pool_line(as_list[:40])
            raise node.error(f"in place of `{word}`, write {line}; or `window_dimensions`")
    return entry.fields(what, keys, SYNONYMS)


def _pool_line(window: object) -> str:
    return f"`pool: {{layout: NHWC, window: {window}, stride: 1}}` with your layout and stride"


def _tags(node: Node) -> tuple[str, ...]:
    tags = node.one_or_more("tags") if node.value else []
    return tuple(word.strip() for tag in tags for word in tag.text("a tag").split(","))


def _is_pattern(node: Node) -> bool:
    return isinstance(node.value, str) and node.value.strip().lower() in PATTERNS


def _data_nodes(node: Node, reducers: list[Reducer]) -> list[Node]:
    if len(reducers) == 1:
        return [node]
    if reducers[0].is_joint and not node.is_list:
        return [node, node.holding("index")]
    return for_each_operand(node, "data", len(reducers))


def _direction(nodes: Nodes, layer: Layer) -> tuple[str | Array, ...]:
    for derivative in Derivative:
        if derivative.direction in nodes and derivative != layer.derivative:
            cause = f"a `{derivative.direction}` goes with `derivative: {derivative}`"
            raise nodes[derivative.direction].error(cause)
    if not layer.derivative or layer.derivative.direction not in nodes:
        return ()
    key, types = layer.derivative.direction, layer.direction_types
    written = [nodes[key]] if len(types) == 1 else for_each_operand(nodes[key], key, len(types))
    return tuple(_source(node, wanted, key) for node, wanted in zip(written, types, strict=True))


def _shape(entry: Node, nodes: Nodes, data: list[Node]) -> Shape:
    if "shape" not in nodes:
        written = [node for node in data if not _is_pattern(node)]
        if not written:
            raise entry.error("the case needs a `shape`, or `data` with its values")
        return shape_of(written[0])
    shape = read_integers(nodes["shape"], "shape")
    if min(shape, default=0) < 0:
        raise nodes["shape"].error(f"shape cannot have a negative size: {list(shape)}")
    return shape


def _source(node: Node, wanted: TensorType, key: str = "data") -> str | Array:
    if _is_pattern(node):
        return node.word("data pattern", PATTERNS)
    word = node.value.strip().lower() if isinstance(node.value, str) else ""
    if word.isidentifier() and word not in ("true", "false", "nan", "inf", "infinity"):
        raise node.error(unknown("data pattern", node.value, PATTERNS))
    return read_array(node, key, wanted.shape, wanted.dtype)


def _invalid(entry: Node, nodes: Nodes, op: Op, name: str) -> str | None:
    """The constraint that the case says it breaks. It must, and otherwise it may break none."""
    broken = {} if isinstance(op, Layer) else violations(op)
    if "invalid" in nodes:
        claimed = nodes["invalid"].word("constraint", CONSTRAINTS)
        if claimed not in broken:
            truth = f"it breaks {', '.join(broken)}" if broken else "it is valid"
            raise nodes["invalid"].error(f"case {name!r} does not break {claimed}: {truth}")
        return claimed
    for constraint, cause in broken.items():
        node = nodes.get(_KEY_AT_FAULT.get(constraint, "signature"), entry)
        hint = f"if that is meant, add `invalid: {constraint}`"
        window, rank = op.attributes.window_dimensions, valid_layer(op).window.rank
        if constraint == "C4" and 0 < len(window) == rank - 2:
            hint = f"for a pool, write {_pool_line(list(window))}; {hint}"
        raise node.error(f"case {name!r} breaks {constraint}: {cause}; {hint}")
    return None


def _check_expected(node: Node, case: Case) -> None:
    if not isinstance(case.op, Layer):
        raise node.error("a case that is invalid or only verified has no `expected`")
    types = case.op.result_types
    written = [node] if len(types) == 1 else for_each_operand(node, "expected", len(types))
    oracle = case.oracle()
    expected = [
        right if given.value == "any" else read_array(given, "expected", shape, dtype)
        for given, (dtype, shape), right in zip(written, types, oracle.reference, strict=True)
    ]
    verdict = oracle.judge(expected)
    if verdict.status == Status.MISMATCH:
        raise written[verdict.operand].error(
            f"the spec rules out `expected` of case {case.name!r}: at {list(verdict.index or ())} "
            f"it has {verdict.actual}, where the result is {verdict.allowed}"
        )
