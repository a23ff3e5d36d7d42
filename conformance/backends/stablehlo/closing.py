"""Modules for StableHLO's interpreter, whose inputs are constants.

The bindings hand over no complex or bf16 tensors, nor bool ones in old releases. So a complex
result leaves as its two parts, a bf16 one as its bits, and a bool one as bytes.
"""

from __future__ import annotations

import re
from typing import Any


def _literal(array: Any) -> str:
    text = str(array.tolist()).lower() if array.dtype == bool else f'"0x{array.tobytes().hex()}"'
    return f"dense<{text if array.size else ''}>"


def is_bool(tensor_type: str) -> bool:
    return tensor_type.endswith(("<i1>", "xi1>"))


def signature(program: str) -> tuple[list[str], list[str]]:
    """The types of the arguments and of the results."""
    parameters, _, results = program.partition("\n")[0].partition(" -> ")
    tensor = r"tensor<[^<>]*(?:<\w+>)?>"
    return re.findall(tensor, parameters), re.findall(tensor, results)


def _exits(types: list[str]) -> list[tuple[str, str]]:
    """For each tensor that leaves, its op and its type."""
    exits = []
    for n, full in enumerate(types):
        if "complex" in full:
            part = re.sub(r"complex<(\w+)>", r"\1", full)
            exits += [
                (f"stablehlo.{op} %r{n} : ({full}) -> {part}", part) for op in ("real", "imag")
            ]
        elif is_bool(full):
            wide = full.replace("i1>", "ui8>")
            exits.append((f"stablehlo.convert %r{n} : ({full}) -> {wide}", wide))
        else:
            bits = full.replace("bf16", "ui16")
            op = "reshape" if bits == full else "bitcast_convert"
            exits.append((f"stablehlo.{op} %r{n} : ({full}) -> {bits}", bits))
    return exits


def returning(statements: list[str], types: list[str]) -> str:
    """A function `main` that gives %r0, %r1 and so on, which have these types."""
    exits = _exits(types)
    names = ", ".join(f"%out{n}" for n in range(len(exits)))
    exit_types = ", ".join(exit_type for _, exit_type in exits)
    lines = [*statements, *(f"%out{n} = {text}" for n, (text, _) in enumerate(exits))]
    body = "".join(f"  {line}\n" for line in (*lines, f"return {names} : {exit_types}"))
    return f"func.func @main() -> ({exit_types}) {{\n{body}}}\n"


def closed(program: str, arguments: Any) -> str:
    """A module that calls the program on these arguments."""
    inputs, results = signature(program)
    lines = [
        f"%x{n} = stablehlo.constant {_literal(array)} : {inputs[n]}"
        for n, array in enumerate(arguments)
    ]
    outputs = ", ".join(f"%r{n}" for n in range(len(results)))
    operands = ", ".join(f"%x{n}" for n in range(len(inputs)))
    types = f"({', '.join(inputs)}) -> ({', '.join(results)})"
    lines.append(f"{outputs} = func.call @op({operands}) : {types}")
    return returning(lines, results) + program.replace("@main", "@op")
