"""TVM, on a Relax module built by a generated program."""

from __future__ import annotations

from typing import Any

from tvm import relax

from conformance.backends.tvm.relax_vm import as_tvmscript, compile_module, run_functions, runner
from conformance.backends.tvm.relax_vm import start as start
from conformance.backends.worker_side import Arrays, Run, main_of


def _module(program: str) -> Any:
    builder = relax.BlockBuilder()
    main_of(program)(builder, "main")
    return builder.get()


def load(program: str, arguments: Arrays) -> Run:
    return runner(compile_module(_module(program)))


def printed(program: str) -> str:
    return as_tvmscript(_module(program))


def run_many(programs: list[str], calls: list[list[Arrays]]) -> tuple[str, list[list[Arrays]]]:
    builder = relax.BlockBuilder()
    for n, program in enumerate(programs):
        main_of(program)(builder, f"f{n}")
    return "", run_functions(builder.get(), calls)
