"""TVM, on a Relax module built by a generated program."""

from __future__ import annotations

from tvm import relax

from conformance.backends.tvm.relax_vm import compile_module, run_functions, runner
from conformance.backends.tvm.relax_vm import start as start
from conformance.backends.worker_side import Arrays, Run, main_of


def load(program: str, arguments: Arrays) -> Run:
    builder = relax.BlockBuilder()
    main_of(program)(builder, "main")
    return runner(compile_module(builder.get()))


def run_many(programs: list[str], calls: list[list[Arrays]]) -> tuple[str, list[list[Arrays]]]:
    builder = relax.BlockBuilder()
    for n, program in enumerate(programs):
        main_of(program)(builder, f"f{n}")
    return "", run_functions(builder.get(), calls)
