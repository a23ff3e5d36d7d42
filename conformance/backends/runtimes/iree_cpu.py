"""IREE: StableHLO compiled for this CPU and run."""

from __future__ import annotations

from importlib.metadata import version
from typing import Any

import iree.compiler
import iree.runtime
import numpy as np

from conformance.backends.runtimes.common import Arrays, Run

FLAGS = [
    "--iree-hal-target-device=local",
    "--iree-hal-local-target-device-backends=llvm-cpu",
    "--iree-llvmcpu-target-cpu=host",
    "--iree-input-demote-f64-to-f32=false",
]


def start() -> str:
    return version("iree-base-compiler")


def _compile(text: str) -> Any:
    try:
        binary = iree.compiler.compile_str(text, input_type="stablehlo", extra_args=FLAGS)
    except iree.compiler.CompilerToolError as error:
        raise RuntimeError(str(error).partition("Invoked with:")[0]) from None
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


def load(program: str, arguments: Arrays) -> Run:
    return _runner(_compile(program), "main")


def run_many(programs: list[str], calls: list[list[Arrays]]) -> tuple[str, list[list[Arrays]]]:
    module = _compile("".join(text.replace("@main", f"@f{n}") for n, text in enumerate(programs)))
    return "", [list(map(_runner(module, f"f{n}"), own)) for n, own in enumerate(calls)]
