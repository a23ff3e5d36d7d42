"""Compiling Relax functions with LLVM and calling them on TVM's virtual machine."""

from __future__ import annotations

import re
from typing import Any

import tvm
import tvm.script
from tvm import relax

from conformance.backends.worker_side import Arrays, Run


def start() -> str:
    return str(tvm.__version__)


def as_tvmscript(module: Any) -> str:
    """It raises unless the text reads back as this very module."""
    text = str(module.script(show_all_ty=False))
    # The printer writes these constants as text, which the parser does not take.
    text = re.sub(r'R\.const\(("-?(inf|nan)")', r"R.const(float(\1)", text)
    tvm.ir.assert_structural_equal(tvm.script.from_source(text), module)
    return text


def compile_module(module: Any) -> Any:
    return relax.VirtualMachine(tvm.compile(module, "llvm"), tvm.cpu())


def runner(machine: Any, name: str = "main") -> Run:
    def run(arguments: Arrays) -> Arrays:
        results = machine[name](*map(tvm.runtime.tensor, arguments))
        return [t.numpy() for t in ([results] if hasattr(results, "numpy") else results)]

    return run


def run_functions(module: Any, calls: list[list[Arrays]]) -> list[list[Arrays]]:
    """Call f0, f1 and so on. Argument checks are much of the code that LLVM would compile."""
    with tvm.transform.PassContext(config={"tirx.disable_assert": True}):
        machine = compile_module(module)
    return [list(map(runner(machine, f"f{n}"), inputs)) for n, inputs in enumerate(calls)]
