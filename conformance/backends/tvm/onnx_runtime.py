"""TVM's own ONNX importer."""

from __future__ import annotations

import onnx
from tvm.relax.frontend.onnx import from_onnx

from conformance.backends.tvm.relax_vm import compile_module, runner
from conformance.backends.tvm.relax_vm import start as start
from conformance.backends.worker_side import Arrays, Run, with_route


def load(program: bytes, arguments: Arrays) -> Run:
    module = from_onnx(onnx.load_from_string(program))
    return with_route(runner(compile_module(module)), "TVM's importer")
