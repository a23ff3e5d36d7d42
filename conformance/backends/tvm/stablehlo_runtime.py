"""TVM's own StableHLO importer."""

from __future__ import annotations

import jax  # noqa: F401  (the importer needs it; imported here, that happens once)
from tvm.relax.frontend.stablehlo import from_stablehlo

from conformance.backends.tvm.relax_vm import compile_module, runner
from conformance.backends.tvm.relax_vm import start as start
from conformance.backends.worker_side import Arrays, Run, with_route


def load(program: str, arguments: Arrays) -> Run:
    return with_route(runner(compile_module(from_stablehlo(program))), "TVM's importer")
