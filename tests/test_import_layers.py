"""Layers in TFLite models and in MLIR text, their names, and mistakes in asking for them."""

import os
import struct
from itertools import islice, repeat
from pathlib import Path
from random import Random

import numpy as np
import pytest
from helpers import case, cli

from conformance import InputError
from conformance.generators import flatbuffer, mlir_text, tflite_model, tflite_pool
from conformance.generators.flatbuffer import Table
from conformance.importers.models import Model, import_models
from conformance.spec.conditions import first_reason
from conformance.spec.quantization import Quantization
from conformance.spec.window import Axis
from conformance.suite.draw_layers import draw_layer
from conformance.suite.loader import load
from conformance.suite.op_fields import full_fields

HALVING = {"layout": "NHWC", "window": 2, "stride": 2}
QUANTIZED = """\
!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @main(%x: tensor<4x!q>) -> tensor<3x!q> {
  INIT
  %r = "stablehlo.reduce_window"(%x, %init) ({
  ^bb0(%a: tensor<!q>, %b: tensor<!q>):
    %v = stablehlo.maximum %a, %b : tensor<!q>
    stablehlo.return %v : tensor<!q>
  }) {window_dimensions = array<i64: 2>} : (tensor<4x!q>, tensor<!q>) -> tensor<3x!q>
  return %r : tensor<3x!q>
}
"""
STORED_INIT = '%init = "stablehlo.constant"() {{value = dense<{}> : tensor<i8>}} : () -> tensor<!q>'
REAL_INIT = """%real = stablehlo.constant dense<{}> : tensor<f32>
  %init = stablehlo.uniform_quantize %real : (tensor<f32>) -> tensor<!q>"""
DYNAMIC = """\
func.func @net(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %twice = stablehlo.concatenate %x, %x, dim = 1
    : (tensor<?x?xf32>, tensor<?x?xf32>) -> tensor<?x?xf32>
  %init = stablehlo.constant dense<0.0> : tensor<f32>
  %r = "stablehlo.reduce_window"(%twice, %init) ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %v = stablehlo.add %a, %b : tensor<f32>
    stablehlo.return %v : tensor<f32>
  }) {window_dimensions = array<i64: 1, 3>} : (tensor<?x?xf32>, tensor<f32>) -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}
"""


def imported_from(*contents, dims=()):
    as_bytes = [x.encode() if isinstance(x, str) else x for x in contents]
    return import_models([Model(f"m{n}", f"m{n}", x) for n, x in enumerate(as_bytes)], dict(dims))


def drawn_layers(count, wanted):
    layers = map(draw_layer, repeat(Random(11)))
    small = (op for op in layers if op.input_size < 10_000 and 0 not in op.result_shape)
    return list(islice(filter(wanted, small), count))


def halving_model(reducer="max"):
    op = case(reducer=reducer, shape=[1, 4, 4, 1], pool=HALVING).op
    return tflite_pool.POOL.generate(op).source


def test_tflites_pools_and_scans_import_to_the_same_layers():
    def is_one_op(op):
        is_possible = not first_reason(tflite_pool.POOL.cannot_express, op)
        return is_possible and ">" not in tflite_pool.POOL.generate(op).route

    ops = drawn_layers(80, is_one_op)
    ops += [
        case(shape=[3, 4], scan={"axis": 1, "exclusive": exclusive, "reverse": reverse}).op
        for exclusive in (False, True)
        for reverse in (False, True)
    ]
    assert {op.reducer_names for op in ops} == {("max",), ("mean",), ("add",)}
    assert any(op.zero_point for op in ops)
    imported = imported_from(*(tflite_pool.POOL.generate(op).source for op in ops))
    assert [full_fields(layer.case.op) for layer in imported.layers] == list(map(full_fields, ops))


def test_generated_means_import_to_the_same_means():
    ops = drawn_layers(80, lambda op: op.mean)
    ragged = {"layout": "NCHW", "window": 3, "stride": 2, "padding": 1, "ceil_mode": True}
    ops += [case(reducer="mean", shape=[1, 2, 8], pool=ragged, count_include_pad=True).op]
    assert {op.operands[0].dtype.family for op in ops} == {"float", "integer"}
    imported = imported_from(*(mlir_text.STABLEHLO.generate(op).source for op in ops))
    for op, layer in zip(ops, imported.layers, strict=True):
        found = layer.case.op
        assert (found.operands, found.attributes) == (op.operands, op.attributes)
        assert found.mean and found.zero_point == op.zero_point
        assert np.array_equal(found.mean.divisors(found.window), op.mean.divisors(op.window))


def test_what_tflites_other_pools_leave_unchecked_is_said(monkeypatch):
    model = flatbuffer.Model()
    graph = model.graph()
    graph.quantized["int8"] = Quantization(0.5, -3)
    stored, real = graph.input([1, 4, 6, 1], "int8"), graph.input([1, 4, 6, 1], "float32")
    sizes = dict.fromkeys(("FilterHeight", "FilterWidth", "StrideH", "StrideW"), 2)
    options = Table("Pool2DOptions", {**sizes, "FusedActivationFunction": 3})
    graph.quantized["int8"] = Quantization(0.25, 0)
    graph.apply("AVERAGE_POOL_2D", [stored], [1, 2, 3, 1], "int8", options)
    graph.apply("L2_POOL_2D", [real], [1, 2, 3, 1], "float32", options)
    custom = {2: "MaxPoolingWithArgmax2D", 3: "MaxUnpooling2D"}
    for version in custom:
        monkeypatch.setattr(flatbuffer, "version_of", lambda *_, version=version: version)
        graph.apply("CUSTOM", [real], [1, 2, 2, 1], "float32")
        graph.operators[-1].fields["CustomOptions"] = struct.pack("<10i", 2, 3, 2, 3, 2, *[0] * 5)
    plain_code = flatbuffer._operator_code

    def operator_code(name, version):  # our generator writes no custom ops
        named = {"CustomCode": custom[version]} if name == "CUSTOM" else {}
        return Table("OperatorCode", plain_code(name, version).fields | named)

    monkeypatch.setattr(flatbuffer, "_operator_code", operator_code)
    imported = imported_from(model.to_bytes())
    average, norm, with_argmax, unpooling = imported.layers
    assert average.case.op.quantization == Quantization(0.5, -3)
    wide = HALVING | {"window": [2, 3], "stride": [2, 3]}
    assert with_argmax.case.op == case(reducer="max", shape=[1, 4, 6, 1], pool=wide).op
    assert "L2_POOL_2D" in norm.obstacle and "MaxUnpooling2D" in unpooling.obstacle
    rescaled, activation, indices = imported.notes
    assert "scale 0.25" in rescaled and "RELU6" in activation and "indices" in indices


def test_quantized_mlir():
    inits = [STORED_INIT.format(-128), REAL_INIT.format("0xFF800000"), REAL_INIT.format("2.0")]
    imported = imported_from(*(QUANTIZED.replace("INIT", init) for init in inits))
    int8 = {"dtype": "i8", "shape": [4], "quantization": {"scale": 0.5, "zero_point": -3}}
    plain, with_init = case(None, [2], "max", **int8), case(None, [2], "max", init=1, **int8)
    assert [layer.case.op for layer in imported.layers] == [plain.op, plain.op, with_init.op]


def test_unnamed_sizes_in_mlir():
    (layer,) = imported_from(DYNAMIC).layers
    assert layer.obstacle == "it has no window with arg0:0=1, arg0:1=1; give --dim arg0:1=SIZE"
    (layer,) = imported_from(DYNAMIC, dims={"arg0:1": 5, "0": 2}).layers
    assert layer.case.layer.input_shape == (2, 10)


def test_an_unreadable_part_is_a_layer_without_a_case():
    readable = mlir_text.STABLEHLO.generate(case([1, 2], [2]).op).source
    first, broken = imported_from(f"{readable}// -----\nfunc.func @f( {{").layers
    assert first.case and not broken.case and "MLIR cannot read it" in broken.obstacle


def test_models_of_one_name_run_together():
    for folder in ("old", "new"):
        Path(folder).mkdir()
        Path(folder, "net.tflite").write_bytes(halving_model())
        cli("import", f"{folder}/net.tflite", "--out", f"{folder}.yaml", status=0)
    assert [x.name.partition("@")[0] for x in load(["old.yaml", "new.yaml"])] == ["net/t1"] * 2


def test_equal_layers_share_a_case_and_a_model_without_any_is_noted():
    imported = imported_from(halving_model(), halving_model(), "module {}")
    first, second = imported.layers
    assert first.case is second.case and second.model.source == "m1"
    assert imported.notes == ["m2: it holds no pooling layer"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["net.h5"], "net.h5: unknown format; the known formats are TFLite models, ONNX"),
        (["."], "it is a folder; the known formats are"),
        (["net.tflite", "--dim", "b=4"], "no model has a dynamic size 'b'"),
        (["net.tflite", "--dim", "b"], "such as b=4"),
        (["net.tflite", "--dim", "b=0"], "a whole number from 1"),
        (["net.tflite", "--dim", "b=1", "--dim", "b=2"], "two sizes"),
    ],
)
def test_mistakes(arguments, message):
    Path("net.h5").write_bytes(b"\x89HDF\r\n\x1a\n\0\0")
    Path("net.tflite").write_bytes(halving_model())
    assert message in cli("import", *arguments, "--out", "c.yaml", status=2).stderr


def test_no_damaged_byte_gives_another_error():
    whole, outcomes = halving_model("mean"), set()
    for at in range(8, len(whole)):
        try:
            outcomes.add(bool(imported_from(whole[:at] + b"\xf1" + whole[at + 1 :]).cases))
        except InputError:
            outcomes.add("refused")
    assert outcomes == {True, False, "refused"}


def test_a_mean_too_large_for_a_case_is_left_out():
    small = case([[1.0]], [1, 1], "mean").layer
    huge = small.with_axes([Axis(2**20, window=2**20)] * 2)
    model = Model("huge.tflite", "huge", tflite_model.BUILTIN.write(huge).source)
    (reason,) = import_models([model]).left_out
    assert "past the limit" in reason


def test_a_file_name_that_is_no_utf_8_is_spelled_out():
    file = Path(os.fsdecode(b"caf\xe9.tflite"))
    file.write_bytes(tflite_model.BUILTIN.write(case([1, 2], [2], "max").op).source)
    cli("import", file, "--out", "cases.yaml", status=0)
    (imported,) = load(["cases.yaml"])
    assert imported.name.startswith("caf\\udce9/")
