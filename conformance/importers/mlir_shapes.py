"""Binding the dynamic sizes of an MLIR module's inputs, and carrying them through it."""

import io
import re
from collections.abc import Sequence
from typing import Any

from jax._src.lib import _jax
from jaxlib.mlir import ir

from conformance.importers.mlir_ops import has_body, shape_of
from conformance.importers.mlir_walk import entry_points, symbol_name
from conformance.importers.sizes import Sizes


def with_bound_sizes(module: Any, sizes: Sizes, shapes: Sequence[list[int]] = ()) -> Any:
    """`shapes` are those of main's last arguments, where the file has named their sizes."""
    entries = [op for op in entry_points(module) if op.name == "func.func" and has_body(op)]
    for entry in sorted(entries, key=_is_helper):
        is_main = symbol_name(entry) == "main"
        arguments = list(entry.regions[0].blocks[0].arguments)
        types = _bound_types(arguments, sizes, shapes if is_main else ())
        if types == [argument.type for argument in arguments]:
            continue
        # Refinement works on one function, and may drop the others.
        is_whole = all(op is entry or _is_helper(op) for op in entries)
        if is_whole and (refined := _refined(module, symbol_name(entry), types, sizes)):
            return refined
        for argument, bound in zip(arguments, types, strict=True):
            argument.set_type(bound)
    return module


def _is_helper(function: Any) -> bool:
    """It is private, or takes only scalars, as the reducer of a dynamic window does."""
    attributes = function.attributes
    if "sym_visibility" in attributes and attributes["sym_visibility"].value == "private":
        return True
    types = [argument.type for argument in function.regions[0].blocks[0].arguments]
    return bool(types) and all(isinstance(x, ir.RankedTensorType) and not x.rank for x in types)


def _bound_types(arguments: list[Any], sizes: Sizes, shapes: Sequence[list[int]]) -> list[Any]:
    known = dict(enumerate(shapes, start=len(arguments) - len(shapes)))
    types = [argument.type for argument in arguments]
    for n, declared in enumerate(types):
        if isinstance(declared, ir.RankedTensorType) and not declared.has_static_shape:
            shape = known.get(n) or [
                sizes.unnamed(f"arg{n}", axis) if size is None else size
                for axis, size in enumerate(shape_of(declared))
            ]
            types[n] = ir.RankedTensorType.get(shape, declared.element_type)
    return types


def _refined(module: Any, entry: str, types: list[Any], sizes: Sizes) -> Any:
    """A copy of the module in which the entry's types have reached every op, or None."""
    try:
        copy = ir.Module.parse(_bytecode(module))
        for function in entry_points(copy):
            if symbol_name(function) == entry:
                function.attributes["sym_name"] = ir.StringAttr.get("main")
                _convert_arguments(function, types)
        refined = _jax.mlir.refine_polymorphic_shapes(
            _bytecode(copy), validate_static_shapes=False, enable_shardy=True
        )
        return ir.Module.parse(refined)
    except (RuntimeError, ValueError, ir.MLIRError) as error:
        cause = re.sub(r"(?s).*?error: ", "", str(error), count=1)
        sizes.failure = cause.partition("\n")[0][:200]
        return None


def _convert_arguments(function: Any, types: list[Any]) -> None:
    """Give the arguments these types, and convert each back so that its uses stay valid."""
    block = function.regions[0].blocks[0]
    for argument, bound in zip(block.arguments, types, strict=True):
        if (declared := argument.type) != bound:
            argument.set_type(bound)
            with ir.InsertionPoint.at_block_begin(block):
                convert = ir.Operation.create("stablehlo.convert", [declared], [argument])
            argument.replace_all_uses_except(convert.result, convert)
    results = function.attributes["function_type"].value.results
    function.attributes["function_type"] = ir.TypeAttr.get(ir.FunctionType.get(types, results))


def _bytecode(module: Any) -> bytes:
    written = io.BytesIO()
    module.operation.write_bytecode(written)
    return written.getvalue()
