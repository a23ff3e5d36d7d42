"""An MLIR context from jaxlib, and the values that StableHLO's interpreter computes."""

from __future__ import annotations

from typing import Any

import ml_dtypes
import numpy as np
from jax._src.interpreters.mlir import make_ir_context
from jaxlib.mlir import ir
from jaxlib.mlir.dialects import mhlo, stablehlo

from conformance.backends.stablehlo.closing import is_bool, returning


def new_context() -> Any:
    context = make_ir_context()
    mhlo.register_mhlo_dialect(context)
    return context


def interpret(context: Any, module: str, types: list[str]) -> list[Any]:
    """Run a module that `closing` has written, whose results have the given types."""
    with context, ir.Location.unknown():
        return _restored(stablehlo.eval_module(ir.Module.parse(module), []), types)


def evaluate(context: Any, statements: str, types: list[str]) -> list[Any]:
    """Interpret the statements, and return %r0, %r1 and so on, which have the given types."""
    return interpret(context, returning([statements], types), types)


def _restored(tensors: list[Any], types: list[str]) -> list[Any]:
    """Arrays of these types, from what `main` gave."""
    raw, results = map(np.array, tensors), []
    for full in types:
        array = next(raw)
        if "complex" in full:
            array = np.stack([array, next(raw)], -1).view(f"c{2 * array.itemsize}")[..., 0]
        elif is_bool(full):
            array = array.astype(bool)
        elif "bf16" in full:
            array = array.view(ml_dtypes.bfloat16)
        results.append(array)
    return results
