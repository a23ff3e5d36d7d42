"""An MLIR context from jaxlib, and the values that StableHLO's interpreter computes."""

from __future__ import annotations

import re
from typing import Any

import ml_dtypes
import numpy as np
from jax._src.interpreters.mlir import make_ir_context
from jaxlib.mlir import ir
from jaxlib.mlir.dialects import mhlo, stablehlo


def new_context() -> Any:
    context = make_ir_context()
    mhlo.register_mhlo_dialect(context)
    return context


def literal(array: Any) -> str:
    text = str(array.tolist()).lower() if array.dtype == bool else f'"0x{array.tobytes().hex()}"'
    return f"dense<{text if array.size else ''}>"


def evaluate(context: Any, statements: str, types: list[str], functions: str = "") -> list[Any]:
    """Interpret the statements, and return %r0, %r1 and so on, which have the given types."""
    # The bindings cannot hand over complex or bf16 tensors, so those leave in other types.
    exits = []
    for n, full in enumerate(types):
        if "complex" in full:
            part = re.sub(r"complex<(\w+)>", r"\1", full)
            exits += [
                (f"stablehlo.{op} %r{n} : ({full}) -> {part}", part) for op in ("real", "imag")
            ]
        else:
            bits = full.replace("bf16", "ui16")
            op = "reshape" if bits == full else "bitcast_convert"
            exits.append((f"stablehlo.{op} %r{n} : ({full}) -> {bits}", bits))
    names = ", ".join(f"%out{n}" for n in range(len(exits)))
    signature = ", ".join(own for _, own in exits)
    body = "".join(f"%out{n} = {text}\n" for n, (text, _) in enumerate(exits))
    main = (
        f"func.func @main() -> ({signature}) {{ {statements}\n{body}return {names} : {signature} }}"
    )
    with context, ir.Location.unknown():
        raw = iter(
            [np.array(a) for a in stablehlo.eval_module(ir.Module.parse(main + functions), [])]
        )
    results = []
    for full in types:
        array = next(raw)
        if "complex" in full:
            array = np.stack([array, next(raw)], -1).view(f"c{2 * array.itemsize}")[..., 0]
        results.append(array.view(ml_dtypes.bfloat16) if "bf16" in full else array)
    return results
