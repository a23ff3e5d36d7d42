"""IREE: StableHLO compiled for this CPU and run."""

from __future__ import annotations

import re
from importlib.metadata import version
from typing import Any

import iree.compiler
import iree.runtime
import numpy as np

from conformance.backends.iree.flags import with_defaults
from conformance.backends.worker_side import Arrays, Run, die_like_child


def start(flags: str = "") -> str:
    return version("iree-base-compiler")


def _compile(text: str, flags: list[str]) -> Any:
    try:
        binary = iree.compiler.compile_str(text, input_type="stablehlo", extra_args=flags)
    except iree.compiler.CompilerToolError as error:
        diagnostics = str(error).partition("Diagnostics:")[2].partition("Invoked with:")[0].strip()
        if killed := re.search(r"Error code: -(\d+)", str(error)):
            die_like_child(int(killed[1]), diagnostics[:1500])
        raise RuntimeError(diagnostics) from None
    context = iree.runtime.SystemContext(config=iree.runtime.Config("local-sync"))
    context.add_vm_module(iree.runtime.VmModule.copy_buffer(context.instance, binary))
    return context.modules.module


def _runner(module: Any, name: str) -> Run:
    def run(arguments: Arrays) -> Arrays:
        results = module[name](*arguments)
        return [
            np.array(r.to_host()) for r in (results if isinstance(results, tuple) else [results])
        ]

    return run


def load(program: str, arguments: Arrays, flags: str = "") -> Run:
    return _runner(_compile(program, with_defaults(flags)), "main")


def run_many(
    programs: list[str], calls: list[list[Arrays]], flags: str = ""
) -> tuple[str, list[list[Arrays]]]:
    text = "".join(program.replace("@main", f"@f{n}") for n, program in enumerate(programs))
    one_thread = "--mlir-disable-threading"  # the other cores are busy too
    module = _compile(text, [*with_defaults(flags), one_thread])
    return "", [list(map(_runner(module, f"f{n}"), inputs)) for n, inputs in enumerate(calls)]
