"""Recognising the reducer in a body, given as expression trees."""

from collections.abc import Callable, Container, Iterator, Sequence
from itertools import product
from typing import Any

import numpy as np

from conformance.generators.mlir_block import BODY_OPS
from conformance.spec.dtypes import Array, DType

# ("argument", n) or (op, *operands); a comparison's op is its direction.
Tree = tuple[Any, ...]

_SINGLE = {op: reducer for reducer, op in BODY_OPS.items()}
_SELECTING: dict[str, Callable[..., Any]] = {
    "GT": np.greater,
    "GE": np.greater_equal,
    "LT": np.less,
    "LE": np.less_equal,
    "EQ": np.equal,
    "NE": np.not_equal,
    "and": np.logical_and,
    "or": np.logical_or,
    "not": np.logical_not,
    "select": np.where,
    "maximum": np.maximum,
    "minimum": np.minimum,
    "real": np.real,
    "imag": np.imag,
}
_OPS: dict[str, Callable[..., Any]] = _SELECTING | {
    "add": np.add,
    "subtract": np.subtract,
    "abs": np.abs,
    "negate": np.negative,
    "exponential": np.exp,
    "log_plus_one": np.log1p,
    "convert": np.asarray,
}
_FIRST, _SECOND = ("argument", 0), ("argument", 1)
_KEEPING_THE_FIRST: dict[Tree, str] = {
    ("GE", _FIRST, _SECOND): "max",
    ("LE", _SECOND, _FIRST): "max",
    ("LE", _FIRST, _SECOND): "min",
    ("GE", _SECOND, _FIRST): "min",
}


def _nodes(tree: Tree) -> Iterator[Tree]:
    yield tree
    if tree[0] != "argument":
        for operand in tree[1:]:
            yield from _nodes(operand)


def _only(trees: Sequence[Tree], ops: Container[str], arguments: set[int]) -> bool:
    nodes = (node for tree in trees for node in _nodes(tree))
    return all(node[1] in arguments if node[0] == "argument" else node[0] in ops for node in nodes)


def _evaluate(tree: Tree, arguments: dict[int, Array]) -> Any:
    if tree[0] == "argument":
        return arguments[tree[1]]
    return _OPS[tree[0]](*(_evaluate(operand, arguments) for operand in tree[1:]))


def _separate(tree: Tree, left: int, right: int, dtype: DType) -> str | None:
    if tree[0] in _SINGLE and set(tree[1:]) == {("argument", left), ("argument", right)}:
        return _SINGLE[tree[0]]
    if dtype.family == "complex" and _only([tree], _SELECTING, {left, right}):
        a, b = np.array(list(product([0, 1, 1j, 1 + 1j, -1j], repeat=2))).T
        result = _evaluate(tree, {left: a, right: b})
        extremes = {"max": np.maximum(a, b), "min": np.minimum(a, b)}
        return next((name for name in extremes if np.array_equal(result, extremes[name])), None)
    if dtype.family == "float" and _only([tree], _OPS, {left, right}):
        a, b = np.array(list(product([-np.inf, -30, -1, 0, 0.5, 2, 900, np.inf], repeat=2))).T
        if np.allclose(_evaluate(tree, {left: a, right: b}), np.logaddexp(a, b), rtol=1e-12):
            return "logaddexp"
    return None


def _joint(trees: Sequence[Tree], dtypes: Sequence[DType]) -> str | None:
    """A body of comparisons depends only on the order of its arguments, so try every order."""
    if len(trees) != 2 or not _only(trees, _SELECTING, {0, 1, 2, 3}):
        return None
    columns = np.array(list(product(range(4), repeat=4))).T
    a, i, b, j = columns
    result = [_evaluate(tree, dict(enumerate(columns))) for tree in trees]
    choices = [
        ("select_ge", a >= b),
        ("select_ge", a > b),
        ("select_le", a <= b),
        ("select_le", a < b),
    ]
    if dtypes[1].family == "integer":
        tie = (a == b) & (i < j)
        choices += [("argmax", (a > b) | tie), ("argmin", (a < b) | tie)]
    picks = ((name, np.where(first, [a, i], [b, j])) for name, first in choices)
    return next((name for name, pick in picks if np.array_equal(result, pick)), None)


def reducer_of(trees: Sequence[Tree], dtypes: Sequence[DType]) -> str | list[str]:
    """The value for a case's `reducer`; ValueError if the body is none that a case can name."""
    with np.errstate(all="ignore"):
        names = [_separate(tree, n, len(trees) + n, dtypes[n]) for n, tree in enumerate(trees)]
        if all(names):
            return [name for name in names if name]
        if joint := _joint(trees, dtypes):
            return joint
    raise ValueError(f"its body ({_ops_in(trees)}) is not one of the reducers")


def reducer_of_gradient(select: Tree, scatter: Tree) -> str:
    """The reducer whose vjp a select_and_scatter is; ValueError if there is none."""
    if select not in _KEEPING_THE_FIRST:
        raise ValueError(f"its select ({_ops_in([select])}) is neither GE nor LE of its arguments")
    if scatter not in (("add", _FIRST, _SECOND), ("add", _SECOND, _FIRST)):
        raise ValueError(f"its scatter ({_ops_in([scatter])}) is not the sum of its arguments")
    return _KEEPING_THE_FIRST[select]


def _ops_in(trees: Sequence[Tree]) -> str:
    ops = dict.fromkeys(node[0] for tree in trees for node in _nodes(tree) if node[0] != "argument")
    return ", ".join(ops) or "no op"
