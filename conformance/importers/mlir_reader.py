"""Finds the reduce_window ops in MLIR with MLIR's parser. It runs in a process of its own.

Reads a pickled list of files' contents, and writes a pickled list of `Found` for each.
"""

import pickle
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import Any

import numpy as np
from jaxlib.mlir import ir
from jaxlib.mlir.dialects import stablehlo

from conformance.backends.stablehlo.values import evaluate, new_context
from conformance.importers.bodies import Tree, reducer_of
from conformance.importers.found import Finds, Found, Unreadable
from conformance.spec.dtypes import SPELLINGS, Array, DType, format_value
from conformance.spec.window import ATTRIBUTES

# A value is a constant (a function that computes it), a result of a found op, or unknown.
Value = Callable[[], Array] | tuple[Found, int] | None
_TENSOR = r"tensor<[^<>]*(?:<\w+>)?>"
_LITERAL = re.compile(rf"dense<[^>]*> : {_TENSOR}")
# Test files use ops of dialects that jaxlib lacks, in a syntax that only those can parse.
_CHECK = re.compile(
    rf"check\.expect_\w+_const[ (]\s*(%[\w#]+),\s*(dense<[^>]*>)\s*:\s*({_TENSOR}).*"
)
_PASS_THROUGH = ("reshape", "broadcast_in_dim", "convert")


def _plain_syntax(text: str) -> str:
    def check(match: re.Match[str]) -> str:
        name = f"%expected{match.start()}"
        constant = f"{name} = stablehlo.constant {match[2]} : {match[3]}"
        return f'{constant} "check.expect"({match[1]}, {name}) : ({match[3]}, {match[3]}) -> ()'

    return _CHECK.sub(check, re.sub(r"util\.unfoldable_constant", "stablehlo.constant", text))


def _dtype(value: Any) -> DType:
    element = str(value.type.element_type)
    if element not in SPELLINGS:
        raise ValueError(f"its element type {element} is not one that a case can have")
    return SPELLINGS[element]


def _operations(holder: Any) -> Iterator[Any]:
    for region in holder.regions:
        for block in region.blocks:
            yield from (view.operation for view in block.operations)


def _symbols(holder: Any) -> Iterator[Any]:
    for op in _operations(holder):
        yield from _symbols(op) if op.name == "builtin.module" else [op]


def _name(op: Any) -> str:
    return str(op.attributes["sym_name"].value) if "sym_name" in op.attributes else ""


class _Walk:
    """Follows constants into each op, and its results on to the checks, across calls."""

    def __init__(self, module: Any) -> None:
        self.context = module.context
        self.found: list[Found] = []
        self.functions = {_name(op): op for op in _symbols(module.operation) if _name(op)}
        self.entered: set[str] = set()
        self.stack: list[str] = []
        called = set(
            re.findall(r"call @\"?([\w.$-]+)", module.operation.get_asm(large_elements_limit=4))
        )
        for op in sorted(_symbols(module.operation), key=lambda op: _name(op) in called):
            if not _name(op):
                self.step(op, {}, "module")
            elif _name(op) not in self.entered:
                self.call(_name(op), [])

    def call(self, name: str, arguments: list[Value]) -> list[Value]:
        function = self.functions.get(name)
        if (
            function is None
            or name in self.stack
            or not len(function.regions)
            or not len(function.regions[0].blocks)
        ):
            return []
        self.entered.add(name)
        self.stack.append(name)
        values = dict(zip(function.regions[0].blocks[0].arguments, arguments, strict=False))
        returned: list[Value] = []
        for op in _operations(function):
            returned = self.step(op, values, name)
        self.stack.pop()
        return returned

    def step(self, op: Any, values: dict[Any, Value], where: str) -> list[Value]:
        """Note what is known of the op's results, and return what is known of its operands."""
        operands = [values.get(operand) for operand in op.operands]
        kind = op.name.partition(".")[2]
        results: list[Value] = []
        if kind == "constant" and (literal := _LITERAL.search(op.get_asm())):
            results = [cache(partial(self.constant, literal[0], str(op.result.type)))]
        elif kind == "call":
            results = self.call(op.attributes["callee"].value, operands)
        elif kind in _PASS_THROUGH and callable(source := operands[0]):
            if kind != "broadcast_in_dim" or not op.operands[0].type.shape:
                results = [
                    lambda: np.resize(source(), op.result.type.shape).astype(
                        _dtype(op.result).numpy
                    )
                ]
        elif kind.endswith("reduce_window") or "reduce_window" in self.target(op):
            self.found.append(found := Found(where))
            try:
                self.describe(op, operands, found)
            except ValueError as error:
                found.obstacle = str(error)
            results = [(found, n) for n in range(len(op.results))]
        elif (self.target(op) or op.name).startswith("check.") and len(operands) == 2:
            for actual, expected in (operands, operands[::-1]):
                if isinstance(actual, tuple) and callable(expected) and not actual[0].obstacle:
                    actual[0].expected[actual[1]] = expected()
        for inner in _operations(op):
            self.step(inner, values, where)
        values.update(zip(op.results, results, strict=False))
        return operands

    @staticmethod
    def target(op: Any) -> str:
        return (
            str(op.attributes["call_target_name"].value) if op.name.endswith(".custom_call") else ""
        )

    def constant(self, literal: str, tensor_type: str) -> Array:
        (array,) = evaluate(self.context, f"%r0 = stablehlo.constant {literal}", [tensor_type])
        return np.asarray(array)

    def describe(self, op: Any, operands: list[Value], found: Found) -> None:
        count = len(op.results)
        if op.name not in ("stablehlo.reduce_window", "mhlo.reduce_window"):
            raise ValueError(f"{self.target(op) or op.name} is not the static reduce_window")
        if not all(op.operands[n].type.has_static_shape for n in range(count)):
            raise ValueError(f"its input {op.operands[0].type} has a dynamic size")
        body = op.regions[0].blocks[0]
        if any(argument.type.shape for argument in body.arguments):
            raise ValueError("its body does not take scalars")
        dtypes = [_dtype(op.operands[n]) for n in range(count)]
        trees = self.trees(op, [("argument", n) for n in range(2 * count)])
        found.fields = {
            "dtype": [dtype.name for dtype in dtypes],
            "accumulator": [_dtype(result).name for result in op.results],
            "shape": op.operands[0].type.shape,
            "reducer": reducer_of(trees, dtypes),
        }
        for key in (key for key in ATTRIBUTES if key in op.attributes):
            numbers = np.array(list(op.attributes[key]), np.int64)
            found.fields[key] = (numbers.reshape(-1, 2) if key == "padding" else numbers).tolist()
        arrays = [value() if callable(value) else None for value in operands]
        found.inputs = arrays[:count]
        if any(init is None for init in arrays[count:]):
            found.fields["init_as"] = "argument"
        else:
            found.fields["init"] = list(map(format_value, arrays[count:]))

    def trees(self, holder: Any, arguments: list[Tree], depth: int = 0) -> list[Tree]:
        values = dict(zip(holder.regions[0].blocks[0].arguments, arguments, strict=True))
        operands: list[Tree] = []
        for count, op in enumerate(_operations(holder)):
            if count > 40 or depth > 8:
                raise ValueError("its body is too long to be one of the reducers")
            operands = [values.get(operand, ("an outer value",)) for operand in op.operands]
            kind = op.name.partition(".")[2]
            if kind == "compare":
                kind = re.findall(r"[A-Z]{2}", str(op.attributes["comparison_direction"]))[0]
            results = [(kind, *operands)] * len(op.results)
            if kind == "call" and len(
                (callee := self.functions[op.attributes["callee"].value]).regions[0].blocks
            ):
                results = self.trees(callee, operands, depth + 1)
            values.update(zip(op.results, results, strict=True))
        return operands


def _parse(source: str | bytes, context: Any) -> Any:
    if isinstance(source, bytes) and b"vhlo" in source:
        return stablehlo.deserialize_portable_artifact(context, source)
    return ir.Module.parse(source, context)


def _pieces(text: str, separator: str) -> list[str]:
    """The text split up, with blank lines in front so that line numbers stay the file's."""
    pieces, line = [], 0
    for piece in re.split(separator, text, flags=re.MULTILINE):
        pieces.append("\n" * line + piece)
        line += piece.count("\n")
    return [piece for piece in pieces if piece.strip()]


def _find(source: str | bytes, context: Any) -> Finds:
    try:
        module = _parse(source, context)
    except (ir.MLIRError, ValueError) as error:
        # One invalid function should not hide the ops of its neighbours.
        functions = _pieces(source, r"^(?=func\.func)") if isinstance(source, str) else []
        if len(functions) > 1 and "call @" not in str(source):
            return [found for function in functions for found in _find(function, context)]
        diagnostic = re.search(r'error: (?:"-":(\d+):\d+: )?(.*)', str(error))
        line, cause = diagnostic.groups() if diagnostic else (None, str(error))
        return [Unreadable(f"MLIR cannot read it: {cause}"[:200], int(line) if line else None)]
    return list(_Walk(module).found)


def read(content: bytes) -> Finds:
    sources: Sequence[str | bytes] = [content]
    if not content.startswith(b"ML\xefR"):
        sources = _pieces(_plain_syntax(content.decode("utf-8-sig", "replace")), r"^// -{5}\s*?$")
    context = new_context()
    context.allow_unregistered_dialects = True
    with context, ir.Location.unknown():
        return [found for source in sources for found in _find(source, context)]


if __name__ == "__main__":
    pickle.dump(list(map(read, pickle.load(sys.stdin.buffer))), sys.stdout.buffer)
