"""TVM, on a .tflite model."""

from __future__ import annotations

import tflite
import tvm
from tvm.relax.frontend.tflite import tflite_frontend

from conformance.backends.tvm.relax_vm import as_tvmscript, compile_module, runner
from conformance.backends.tvm.tflite_importer import from_tflite, tvm_has_converter
from conformance.backends.worker_side import Arrays, Run, with_route


def start(stock: bool) -> str:
    return str(tvm.__version__)


def load(program: bytes, arguments: Arrays, stock: bool) -> Run:
    importer = tflite_frontend.from_tflite if stock else from_tflite
    machine = compile_module(importer(tflite.Model.GetRootAs(program)))
    route = "TVM's importer" if stock or tvm_has_converter() else "conformance's importer"
    return with_route(runner(machine), route)


def printed(program: bytes) -> str:
    return as_tvmscript(from_tflite(program))
