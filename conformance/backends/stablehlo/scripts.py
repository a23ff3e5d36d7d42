"""StableHLO's verifier and interpreter, and MHLO's verifier, in a reproducer."""

from collections.abc import Iterator
from dataclasses import replace

from conformance.backends.scripting import Call, Code, Scripting
from conformance.backends.stablehlo.closing import closed
from conformance.spec.dtypes import DType


def _is_handed_over(dtype: DType) -> bool:
    return dtype.family in ("integer", "float") and dtype.name != "bfloat16"


def _as_attribute(name: str, dtype: DType) -> str:
    sign = ", signless=False" if dtype.numpy.kind == "u" else ""
    return f"ir.DenseElementsAttr.get({name}{sign})"


def _restoring(name: str, dtype: DType) -> str:
    """As `values._restored` does it."""
    value = "next(tensors)"
    if dtype.family == "complex":
        value = f'np.stack([{value}, {value}], -1).view("{dtype.name}")[..., 0]'
    elif dtype.family == "bool":
        value += ".astype(bool)"
    elif dtype.name == "bfloat16":
        value += ".view(ml_dtypes.bfloat16)"
    return f"{name} = {value}"


def _ways(call: Call) -> Iterator[Code]:
    dialect = "stablehlo" if call.options["interprets"] else "mhlo"
    setup = ["context = make_ir_context()"]
    verifying = Code(
        imports=[
            "from jax._src.interpreters.mlir import make_ir_context",
            "from jaxlib.mlir import ir",
            f"from jaxlib.mlir.dialects import {dialect}",
        ],
        setup=[*setup, "mhlo.register_mhlo_dialect(context)"] if dialect == "mhlo" else setup,
        load=[f"module = ir.Module.parse(({call.path}).read_text(), context)  # which verifies it"],
        files=call.files,
    )
    if not call.is_run:
        yield verifying
        return

    layer, block = call.layer, "with context, ir.Location.unknown():"
    if all(_is_handed_over(dtype) for dtype, _ in (*layer.argument_types, *layer.result_types)):
        pairs = zip(call.arguments, layer.argument_types)
        inputs = [_as_attribute(name, dtype) for name, (dtype, _) in pairs]
        run = [
            block,
            f"    inputs = [{', '.join(inputs)}]",
            f"    {call.unpack('map(np.array, stablehlo.eval_module(module, inputs))')}",
        ]
        yield replace(verifying, run=run)

    file = f"{call.stem}_with_inputs.mlir"
    run = [
        "# The bindings cannot pass every type, so this module has the inputs as constants.",
        block,
        f'    module = ir.Module.parse((HERE / "{file}").read_text())',
        "    tensors = map(np.array, stablehlo.eval_module(module, []))",
        *(_restoring(name, dtype) for name, (dtype, _) in zip(call.results, layer.result_types)),
    ]
    files = {file: closed(str(call.program.source), call.arrays)}
    yield replace(verifying, load=[], run=run, files=files)


PARSED = Scripting(_ways)
