"""TVM in a reproducer.

Where code of ours builds the module, the script holds the result as TVMScript. It is not printed
if a fault in building it could be baked in, since the script would then outlive a fix. In that
case, and if it cannot be printed, our code lies beside the script.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from conformance.backends.scripting import Call, Code, Lines, Scripting
from conformance.backends.standalone import module_source, standalone_program
from conformance.backends.tflite.scripts import converting
from conformance.spec.features import op_features

_TFLITE_IMPORTS = ["import tflite", "from tvm.relax.frontend.tflite import from_tflite"]


def _on_the_vm(call: Call, code: Code, module: str = "module", gives_tuple: bool = False) -> Code:
    """An importer's function returns a lone result as it is."""
    tensors = ", ".join(f"tvm.runtime.tensor({name})" for name in call.arguments)
    results = f'machine["main"]({tensors})'
    run = call.unpack_unless_lone(results, "{}.numpy()")
    compiling = f'machine = relax.VirtualMachine(tvm.compile({module}, "llvm"), tvm.cpu())'
    return replace(
        code,
        imports=[*code.imports, "import tvm", "from tvm import relax"],
        load=[*code.load, compiling],
        run=[call.unpack(f"[y.numpy() for y in {results}]") if gives_tuple else run],
    )


def _as_tvmscript(call: Call, gives_tuple: bool) -> Iterator[Code]:
    if not (text := call.printed()):
        return
    header, _, body = text.partition("\n\n")
    # Its imports are printed as comments, and not all of them are used.
    imports = [line.removeprefix("# ") for line in header.splitlines()]
    imports = [line for line in imports if re.search(rf"\b{line.split()[-1]}\b", body)]
    lines = [line for line in body.splitlines() if not line.lstrip().startswith("#")]
    yield _on_the_vm(call, Code(imports=imports, definitions=[lines]), "Module", gives_tuple)


def _relax_ways(call: Call) -> Iterator[Code]:
    # Relax's pad rounds its value as it is built. Printed symbols do not load from a file.
    if op_features(call.op).isdisjoint({"pad_beyond_double", "dynamic"}):
        yield from _as_tvmscript(call, gives_tuple=True)
    building = Code(
        imports=[f"import {call.stem}"],
        load=["builder = relax.BlockBuilder()", f'{call.stem}.main(builder, "main")'],
        files={call.file: standalone_program(call.program.source)},
    )
    yield _on_the_vm(call, building, "builder.get()", gives_tuple=True)


def _imported(call: Call, imports: Lines, *load: str) -> Code:
    return _on_the_vm(call, Code(imports=imports, load=load, files=call.files))


def _tflite_ways(call: Call) -> Iterator[Code]:
    model = f"model = tflite.Model.GetRootAs(({call.path}).read_bytes())"
    if call.options["stock"]:
        yield _imported(call, _TFLITE_IMPORTS, model, "module = from_tflite(model)")
        return
    if call.program.route == "REDUCE_WINDOW":  # TVM's own converters have had no part in it
        yield from _as_tvmscript(call, gives_tuple=False)
    code = _imported(
        call,
        [*_TFLITE_IMPORTS, "from reduce_window_converter import ReduceWindowConverter"],
        model,
        "# TVM has no converter for REDUCE_WINDOW. Every other op goes through its own.",
        "module = from_tflite(model, op_converter=ReduceWindowConverter)",
    )
    converter = {"reduce_window_converter.py": module_source("tvm.tflite_importer")}
    yield replace(code, files={**code.files, **converter})


def _converter_ways(call: Call) -> Iterator[Code]:
    for code in converting(call):
        load = [*code.load, "", "module = from_tflite(tflite.Model.GetRootAs(model))"]
        yield _on_the_vm(call, replace(code, imports=[*code.imports, *_TFLITE_IMPORTS], load=load))


def _stablehlo_ways(call: Call) -> Iterator[Code]:
    imports = ["from tvm.relax.frontend.stablehlo import from_stablehlo"]
    yield _imported(call, imports, f"module = from_stablehlo(({call.path}).read_text())")


def _onnx_ways(call: Call) -> Iterator[Code]:
    imports = ["import onnx", "from tvm.relax.frontend.onnx import from_onnx"]
    yield _imported(call, imports, f"module = from_onnx(onnx.load(str({call.path})))")


RELAX = Scripting(_relax_ways)
FROM_TFLITE = Scripting(_tflite_ways)
FROM_CONVERTER = Scripting(_converter_ways)
FROM_STABLEHLO = Scripting(_stablehlo_ways)
FROM_ONNX = Scripting(_onnx_ways)
