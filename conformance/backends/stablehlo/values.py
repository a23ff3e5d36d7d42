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


def _is_bool(tensor_type: str) -> bool:
    return tensor_type.endswith(("<i1>", "xi1>"))


def evaluate(context: Any, statements: str, types: list[str], functions: str = "") -> list[Any]:
    """Interpret the statements, and return %r0, %r1 and so on, which have the given types."""
    # The bindings cannot hand over complex or bf16 tensors, nor bool ones in old releases, so
    # those leave in other types.
    exits = []
    for n, full in enumerate(types):
        if "complex" in full:
            part = re.sub(r"complex<(\w+)>", r"\1", full)
            exits += [
                (f"stablehlo.{op} %r{n} : ({full}) -> {part}", part) for op in ("real", "imag")
            ]
        elif _is_bool(full):
            wide = full.replace("i1>", "ui8>")
            exits.append((f"stablehlo.convert %r{n} : ({full}) -> {wide}", wide))
        else:
            bits = full.replace("bf16", "ui16")
            op = "reshape" if bits == full else "bitcast_convert"
            exits.append((f"stablehlo.{op} %r{n} : ({full}) -> {bits}", bits))
    names = ", ".join(f"%out{n}" for n in range(len(exits)))
    signature = ", ".join(exit_type for _, exit_type in exits)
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
        elif _is_bool(full):
            array = array.astype(bool)
        elif "bf16" in full:
            array = array.view(ml_dtypes.bfloat16)
        results.append(array)
    return results
