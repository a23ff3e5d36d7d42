"""JAX through the TFLite converter, and then TVM's own TFLite importer."""

from __future__ import annotations

import tflite
from tvm.relax.frontend.tflite import from_tflite

from conformance.backends.tflite.converter import convert, route_of
from conformance.backends.tvm.relax_vm import compile_module, runner
from conformance.backends.tvm.relax_vm import start as start
from conformance.backends.worker_side import Arrays, Run, with_route


def load(program: str, arguments: Arrays) -> Run:
    model = convert(program, arguments)
    machine = compile_module(from_tflite(tflite.Model.GetRootAs(model)))
    return with_route(runner(machine), f"{route_of(model)} > TVM's importer")
