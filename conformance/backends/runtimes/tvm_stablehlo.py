"""TVM's own StableHLO importer."""

from __future__ import annotations

import jax  # noqa: F401  (the importer needs it; imported here, that happens once)
from tvm.relax.frontend.stablehlo import from_stablehlo

from conformance.backends.runtimes.common import Arrays, Run, with_route
from conformance.backends.runtimes.relax_vm import compile_module, runner
from conformance.backends.runtimes.relax_vm import start as start


def load(program: str, arguments: Arrays) -> Run:
    return with_route(runner(compile_module(from_stablehlo(program))), "TVM's importer")
