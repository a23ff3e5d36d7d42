import subprocess
import sys
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import pytest
from helpers import case, cli, write

import conformance
from conformance.backends.choose import resolve
from conformance.generators import mlir_text, tflite_model
from conformance.spec.conditions import Condition
from conformance.spec.form import Form
from conformance.spec.layer import Layer
from conformance.suite.fuzzer import stream
from conformance.suite.loader import load
from conformance.suite.op_fields import full_fields

CHECKED = """\
func.func @first() {
  %x = util.unfoldable_constant dense<[1.0, 5.0, 2.0]> : tensor<3xbf16>
  %r = call @pool(%x) : (tensor<3xbf16>) -> tensor<2xbf16>
  check.expect_eq_const(%r, dense<[5.0, 5.0]> : tensor<2xbf16>) : tensor<2xbf16>
  return
}
func.func private @pool(%x: tensor<3xbf16>) -> tensor<2xbf16> {
  %init = stablehlo.constant dense<3.0> : tensor<bf16>
  %r = "stablehlo.reduce_window"(%x, %init) ({
  ^bb0(%a: tensor<bf16>, %b: tensor<bf16>):
    %v = stablehlo.maximum %b, %a : tensor<bf16>
    stablehlo.return %v : tensor<bf16>
  }) {window_dimensions = array<i64: 2>} : (tensor<3xbf16>, tensor<bf16>) -> tensor<2xbf16>
  return %r : tensor<2xbf16>
}
"""


def ops_of(cases):
    return list(dict.fromkeys(found.op for found in cases))


def drawn_ops(count, supported=lambda _: True):
    layers = (drawn.op for drawn in stream(5, supported) if isinstance(drawn.op, Layer))
    ops = [replace(op, form=Form(op.form.omitted)) for op in islice(layers, count) if op == op.bare]
    return list({str(full_fields(op)): op for op in ops}.values())


@pytest.mark.parametrize("generate", [mlir_text.STABLEHLO.generate, mlir_text.MHLO.generate])
def test_generated_mlir_imports_to_the_same_ops(generate):
    ops = drawn_ops(500)
    file = write(Path("ops.mlir"), "// -----\n".join(generate(op).source for op in ops))
    assert ops_of(conformance.import_cases(file)) == ops


def test_generated_models_import_to_the_same_ops():
    backend, plain = resolve("tflite-stablehlo"), Condition("not accumulator, not several_operands")
    ops = drawn_ops(200, lambda op: not backend.limit_on(op) and plain.holds_for_op(op))
    for n, op in enumerate(ops):
        Path(f"{n}.tflite").write_bytes(backend.program(op).source)
    builtin = case(
        "count",
        [2],
        "min",
        shape=[9],
        window_strides=[3],
        window_dilations=[2],
        init=4,
        init_as="vector",
    ).op
    Path(f"{len(ops)}.tflite").write_bytes(tflite_model.BUILTIN.generate(builtin).source)
    imported = conformance.import_cases(f"{n}.tflite" for n in range(len(ops) + 1))
    assert ops_of(imported) == [*ops, builtin]


def test_values_are_followed_across_calls_and_duplicates_merged():
    files = (
        write(Path("a.mlir"), CHECKED),
        write(Path("b.mlir"), "\ufeff" + CHECKED.replace("\n", "\r\n")),
    )
    assert "1 duplicate merged" in cli("import", *files, "--out", "c.yaml", status=0).stdout
    assert "data: [1.0, 5.0, 2.0]\n  expected: [5.0, 5.0]" in Path("c.yaml").read_text()
    assert load(["c.yaml"])[0].op.operands[0].init == "3.0"
    assert "already exists" in cli("import", *files, "--out", "c.yaml", status=2).stderr


def test_bytecode():
    program = (
        "import sys; from conformance.backends.stablehlo.values import *\n"
        "text = sys.stdin.read()\n"
        "open('a.bc', 'wb').write(stablehlo.serialize_portable_artifact_str(text, '1.0.0'))\n"
        "ir.Module.parse(text, new_context()).operation.write_bytecode(open('b.bc', 'wb', 0))"
    )
    op = case("count", [2], shape=[5]).op
    subprocess.run(
        [sys.executable, "-c", program],
        input=mlir_text.STABLEHLO.generate(op).source,
        text=True,
        check=True,
    )
    assert {
        str(full_fields(sample.op)) for sample in conformance.import_cases(["a.bc", "b.bc"])
    } == {str(full_fields(op))}


def test_what_cannot_be_represented_is_named():
    odd = write(Path("odd.mlir"), CHECKED.replace("maximum", "subtract"))
    wrong = write(Path("wrong.mlir"), CHECKED.replace("[5.0, 5.0]", "[5.0, 6.0]"))
    done = cli("import", odd, wrong, "--out", "c.yaml", status=0)
    assert "odd.mlir, pool: its body (subtract) is not one of the reducers" in done.stderr
    assert "wrong.mlir, pool: its expected values, since the spec rules out 6.0" in done.stderr


def test_damaged_and_foreign_files():
    model = tflite_model.STABLEHLO.generate(case("count", [2], shape=[5]).op).source
    contents = [CHECKED[:300].encode(), b"ML\xefR\x01vhlo", b"\x89PNG\r\n\x1a\n\0\xff", b""]
    for content in contents + [model[:size] for size in range(8, len(model) - 16, 20)]:
        Path("file").write_bytes(content)
        with pytest.raises(conformance.InputError, match="file"):
            conformance.import_cases("file")


def test_a_jax_function():
    program = (
        "import conformance, jax, numpy as np\n"
        "def model(x): return jax.lax.cumlogsumexp(x, 0), jax.numpy.cumsum(x, 1)\n"
        "conformance.import_jax(model, np.ones((3, 4), 'f4'), out='c.yaml')"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
    found = {
        (sample.op.operands[0].reducer.name, sample.op.attributes.padding)
        for sample in load(["c.yaml"])
    }
    assert found == {("logaddexp", ((2, 0), (0, 0))), ("add", ((0, 0), (3, 0)))}


def test_emitted_programs_run_without_the_harness():
    sample = case([1, 5, 2], [2], "max", padding=[[1, 0]])
    (folder,) = conformance.emit([sample], "out")
    assert (folder / "tflite.tflite").read_bytes() == tflite_model.BUILTIN.generate(
        sample.op
    ).source
    assert np.load(folder / "expected0.npy").tolist() == [1, 5, 5]
    program = (
        "import sys, numpy as np, tvm; sys.modules['conformance'] = None\n"
        "import jax_program, tvm_program\n"
        "x = np.load('input0.npy'); builder = tvm.relax.BlockBuilder()\n"
        "tvm_program.main(builder, 'f')\n"
        "vm = tvm.relax.VirtualMachine(tvm.compile(builder.get(), 'llvm'), tvm.cpu())\n"
        "print(jax_program.main(x)[0], vm['f'](tvm.runtime.tensor(x))[0].numpy())"
    )
    printed = subprocess.check_output([sys.executable, "-c", program], cwd=folder, text=True)
    assert printed == "[1. 5. 5.] [1. 5. 5.]\n"


def test_emit_removes_only_what_it_wrote():
    (folder,) = conformance.emit([case([1, 2], [2])], "out", ["stablehlo", "mhlo", "tflite"])
    write(folder / "notes.mlir", "mine")
    write(folder / "mhlo.mlir", "edited")
    conformance.emit([case([1, 2, 3], [2])], "out", "jax")
    programs = {file.name for file in folder.iterdir() if file.suffix in (".mlir", ".tflite")}
    assert programs == {"notes.mlir", "mhlo.mlir"}


def test_a_long_window_is_also_imported_with_exact_data():
    op = case("count", [1, 512, 512, 1], shape=[1, 512, 512, 3]).op
    file = write(Path("pool.mlir"), mlir_text.STABLEHLO.generate(op).source)
    assert [found.data for found in conformance.import_cases(file)] == [("random",), ("exact",)]
