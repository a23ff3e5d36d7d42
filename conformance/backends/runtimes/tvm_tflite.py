"""TVM, on a .tflite model."""

from __future__ import annotations

from typing import Any

import tflite
import tvm
from tvm.relax.frontend.tflite import tflite_frontend

from conformance.backends.runtimes.common import Arrays, Run, with_route
from conformance.backends.runtimes.relax_vm import compile_module, run_functions, runner
from conformance.backends.runtimes.tflite_importer import from_tflite, tvm_has_converter


def start(stock: bool) -> str:
    return str(tvm.__version__)


def _route(stock: bool) -> str:
    return "TVM's importer" if stock or tvm_has_converter() else "conformance's importer"


def _import(program: bytes, stock: bool) -> Any:
    return (tflite_frontend.from_tflite if stock else from_tflite)(tflite.Model.GetRootAs(program))


def load(program: bytes, arguments: Arrays, stock: bool) -> Run:
    return with_route(runner(compile_module(_import(program, stock))), _route(stock))


def run_many(
    programs: list[bytes], calls: list[list[Arrays]], stock: bool
) -> tuple[str, list[list[Arrays]]]:
    merged = tvm.IRModule()
    for n, program in enumerate(programs):
        module = _import(program, stock)
        # Kernels of different models have the same names.
        names = {v.name_hint: f"f{n}_{v.name_hint}" for v in module.get_global_vars()}
        for variable, function in module.replace_global_vars(
            {**names, "main": f"f{n}"}
        ).functions_items():
            merged[variable] = function
    return _route(stock), run_functions(merged, calls)
