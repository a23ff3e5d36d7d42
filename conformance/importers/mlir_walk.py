"""Follows the values of an MLIR module across its calls, and so finds its layers."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from jaxlib.mlir import ir

from conformance.backends.stablehlo.values import evaluate
from conformance.importers.dataflow import Value
from conformance.importers.found import WINDOW_LIKE, Found
from conformance.importers.means import layers_with_means
from conformance.importers.mlir_ops import (
    describe,
    describe_gradient,
    has_body,
    operations_in,
    read_pad,
    shape_of,
)
from conformance.importers.pads import keep_pads
from conformance.importers.sizes import Sizes
from conformance.spec.dtypes import SPELLINGS, Array

# In a location, a quoted text is a name unless it is a file's, which a line number follows.
_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*)"(:\d)?')
_LITERAL = re.compile(
    r"dense<(?P<values>[^>]*)> : tensor<(?P<sizes>(\d+x)*)(?P<element>\w+(<\w+>)?)>"
)
_ESCAPED_BYTE = re.compile(rb"\\([0-9A-F]{2})")
_DESCRIBERS = {"reduce_window": describe, "select_and_scatter": describe_gradient}


def _symbols(holder: Any) -> Iterator[Any]:
    for op in operations_in(holder):
        yield from _symbols(op) if op.name == "builtin.module" else [op]


def symbol_name(op: Any) -> str:
    return str(op.attributes["sym_name"].value) if "sym_name" in op.attributes else ""


def _callee(op: Any) -> str:
    is_call = op.name.endswith(".call") and "callee" in op.attributes
    return str(op.attributes["callee"].value) if is_call else ""


def _callees(holder: Any) -> Iterator[str]:
    for op in operations_in(holder):
        yield from [name] if (name := _callee(op)) else _callees(op)


def entry_points(module: Any) -> list[Any]:
    """The functions that nothing calls, and any ops outside a function."""
    called = set(_callees(module.operation))
    return [op for op in _symbols(module.operation) if symbol_name(op) not in called]


def _located_name(op: Any) -> str:
    """The op's name stack. Once calls are inlined, a location holds one for each of them."""
    quoted = _QUOTED.findall(str(op.location))
    names = [name for name, line in quoted if not line and not name.endswith(":")]
    # The other names are those of Python's frames.
    stacks = names[:1] + [name for name in names[1:] if "/" in name or "jit(" in name]
    escaped = "/".join(reversed(stacks)).encode()
    return _ESCAPED_BYTE.sub(lambda x: bytes([int(x[1], 16)]), escaped).decode(errors="replace")


def _elements(constant: Any) -> Array | None:
    """From the op's text, since the bindings cannot hand over every type."""
    found = _LITERAL.search(constant.get_asm(use_local_scope=True))
    if not found or found["element"] not in SPELLINGS:
        return None
    is_splat = found["values"][:1] not in ("", "[", '"')
    tensor_type = f"tensor<{'' if is_splat else found['sizes']}{found['element']}>"
    statement = f"%r0 = stablehlo.constant dense<{found['values']}> : {tensor_type}"
    return np.asarray(evaluate(constant.context, statement, [tensor_type])[0])


def _value(result: Any, kind: str, **parts: Any) -> Value:
    if not isinstance(result.type, ir.RankedTensorType):
        return Value(kind, **parts)
    dtype = SPELLINGS.get(str(result.type.element_type))
    return Value(kind, dtype, shape_of(result.type), **parts)


class _Frame(NamedTuple):
    """One call of a function."""

    values: dict[Any, Value]
    functions: tuple[str, ...] = ()  # the call stack
    calls: tuple[Any, ...] = ()

    def value(self, operand: Any) -> Value:
        if operand not in self.values:
            self.values[operand] = _value(operand, "argument")
        return self.values[operand]

    def name_of(self, op: Any) -> str:
        """By locations; without any, by the function that the op is in."""
        if name := _located_name(op):
            return "/".join([*map(_located_name, self.calls), name])
        return next((name for name in self.functions[-1:] if name != "main"), "")


class Walk:
    def __init__(self, module: Any, sizes: Sizes) -> None:
        self._module = module  # constants are read later, and their ops live only as long as it
        self._sizes = sizes
        self._windows: list[Value] = []
        self._functions = {
            name: op for op in _symbols(module.operation) if (name := symbol_name(op))
        }
        self._entered: set[str] = set()
        outside = _Frame({})
        for op in (*entry_points(module), *self._functions.values()):
            if not (name := symbol_name(op)):
                self._step(op, outside)
            elif name not in self._entered and has_body(op):
                self._call(op, [], _Frame({}, (name,)))

    def layers(self) -> list[Found]:
        layers = layers_with_means(self._windows)
        keep_pads(self._windows)
        return layers

    def _call(self, function: Any, arguments: list[Value], frame: _Frame) -> list[Value]:
        self._entered.add(frame.functions[-1])
        frame.values.update(zip(function.regions[0].blocks[0].arguments, arguments, strict=False))
        returned: list[Value] = []
        for op in operations_in(function):
            returned = self._step(op, frame)
        return returned

    def _step(self, op: Any, frame: _Frame) -> list[Value]:
        """Make the values of the op's results, and return those of its operands."""
        operands = [frame.value(operand) for operand in op.operands]
        is_custom = op.name.endswith(".custom_call")
        name = str(op.attributes["call_target_name"].value) if is_custom else op.name
        kind = name if is_custom else name.partition(".")[2]
        if kind == "call":
            results = self._results_of_call(op, operands, frame)
        elif name.startswith("check.") and len(operands) == 2:
            results = []
            _expect(*operands)
            _expect(*reversed(operands))
        else:
            results = _results(op, kind, operands)
        if WINDOW_LIKE.search(name):
            self._add_layer(op, name, results or [Value(kind)], Found(frame.name_of(op)))
        for inner in operations_in(op):
            self._step(inner, frame)
        frame.values.update(zip(op.results, results, strict=False))
        return operands

    def _results_of_call(self, op: Any, arguments: list[Value], frame: _Frame) -> list[Value]:
        name = _callee(op)
        function = self._functions.get(name)
        if function is None or name in frame.functions or not has_body(function):
            return []
        inner = _Frame({}, (*frame.functions, name), (*frame.calls, op))
        return self._call(function, arguments, inner)

    def _add_layer(self, op: Any, name: str, results: list[Value], found: Found) -> None:
        for n, result in enumerate(results):
            result.layer, result.position = found, n
        self._windows.append(results[0])
        try:
            if name.endswith("dynamic_reduce_window"):
                advice = f"; give {self._sizes.advice}" if self._sizes.failure else ""
                raise ValueError(f"its window is computed at run time{advice}")
            dialect, _, kind = op.name.partition(".")
            if dialect not in ("stablehlo", "mhlo") or kind not in _DESCRIBERS:
                raise ValueError(f"{name} is none of the layers that a case can state")
            _DESCRIBERS[kind](op, results[0].operands, self._functions, self._sizes, found)
            results[0].layer_inputs = results[0].operands[: len(results)]
        except ValueError as error:
            found.obstacle = str(error)


def _results(op: Any, kind: str, operands: list[Value]) -> list[Value]:
    parts: dict[str, Any] = {"operands": operands}
    if kind == "constant":
        parts["load"] = partial(_elements, op)
    elif kind.endswith("broadcast_in_dim") and "broadcast_dimensions" in op.attributes:
        kind = "broadcast_in_dim"
        parts = {"operands": operands[:1], "axes": list(op.attributes["broadcast_dimensions"])}
    elif not op.name.startswith(("stablehlo.", "mhlo.")):
        kind = op.name  # another dialect's `add` may mean anything
    elif kind in ("pad", "dynamic_pad") and len(operands) > 1:
        parts["read_pad"] = partial(read_pad, op, operands)
    return [_value(result, kind, **parts) for result in op.results]


def _expect(actual: Value, expected: Value) -> None:
    if actual.layer and (elements := expected.in_full(expected.constant)) is not None:
        actual.layer.expected[actual.position] = np.array(elements)
