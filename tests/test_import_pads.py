"""Pads in front of a layer, and select_and_scatter."""

from dataclasses import replace
from itertools import islice, repeat
from random import Random

import numpy as np
import onnx.parser
import pytest
from helpers import case

from conformance.generators import flatbuffer, mlir_text, onnx_model, tflite_model, tflite_pool
from conformance.generators.flatbuffer import Table
from conformance.importers.models import Model, import_models
from conformance.spec.conditions import first_reason
from conformance.spec.steps import Pad
from conformance.suite.draw_layers import draw_layer
from conformance.suite.draw_surroundings import draw_surrounded
from conformance.suite.op_fields import full_fields

EDGES = [[0, 0], [1, 0], [1, 2], [0, 0]]
POOL = {"layout": "NHWC", "window": 3, "stride": 2}
INT8 = {"dtype": "i8", "quantization": {"scale": 0.5, "zero_point": -3}}
GRADIENT = """\
func.func @main() {
  %x = stablehlo.constant dense<[1.0, 3.0, 2.0]> : tensor<3xf32>
  %c = stablehlo.constant dense<[10.0, 100.0]> : tensor<2xf32>
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %r = "stablehlo.select_and_scatter"(%x, %c, %zero) ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %v = stablehlo.compare GE, %a, %b : (tensor<f32>, tensor<f32>) -> tensor<i1>
    stablehlo.return %v : tensor<i1>
  }, {
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %v = stablehlo.add %a, %b : tensor<f32>
    stablehlo.return %v : tensor<f32>
  }) {window_dimensions = array<i64: 2>}
    : (tensor<3xf32>, tensor<2xf32>, tensor<f32>) -> tensor<3xf32>
  check.expect_eq_const(%r, dense<[0.0, 110.0, 0.0]> : tensor<3xf32>) : tensor<3xf32>
  return
}
"""


def imported_from(contents, **dims):
    as_bytes = [x.encode() if isinstance(x, str) else x for x in contents]
    return import_models([Model(f"m{n}", f"m{n}", x) for n, x in enumerate(as_bytes)], dims)


def fields_of(imported):
    return [full_fields(layer.case.op) for layer in imported.layers]


def round_trip(generator, ops, **dims):
    return imported_from((generator.generate(op).source for op in ops), **dims)


def padded(reducer="max", value=7, shape=(1, 5, 6, 2), edges=EDGES, pool=POOL, **keys):
    before = [{"pad": {"padding": edges, "value": value}}]
    return case(reducer=reducer, shape=list(shape), before=before, pool=pool, **keys).op


def drawn(draw, generator, count, wanted):
    layers = (op for op in map(draw, repeat(Random(3))) if op.input_size < 10_000)
    static = (op for op in layers if not op.dynamic and 0 not in op.window.output_shape)
    possible = (op for op in static if not first_reason(generator.cannot_express, op))
    return list(islice(filter(wanted, possible), count))


def has_only_pads(op):
    return all(isinstance(step, Pad) for step in op.before.steps)


def assert_same_results(ops, imported):
    for op, layer in zip(ops, imported.layers, strict=True):
        sample = replace(layer.case, data=("scattered",) * len(op.operands))
        assert sample.op.argument_types == op.argument_types
        assert replace(sample, op=op).oracle().judge(sample.oracle().reference).status == "pass"


@pytest.mark.parametrize("generator", [mlir_text.STABLEHLO, mlir_text.MHLO])
def test_generated_mlir_keeps_its_pads(generator):
    def is_wanted(op):
        return op.steps and has_only_pads(op) and not op.derivative and not op.takes_inits

    ops = [*drawn(draw_surrounded, generator, 60, is_wanted), padded("mean", dtype="i8")]
    assert any(op.joint for op in ops) and any(len(op.steps) > 1 for op in ops)
    imported = round_trip(generator, ops)
    assert [layer.case.op.steps for layer in imported.layers] == [op.steps for op in ops]
    assert_same_results(ops, imported)


@pytest.mark.parametrize("generator", [mlir_text.STABLEHLO, mlir_text.MHLO])
def test_generated_gradients_import_to_the_same_gradients(generator):
    def is_wanted(op):
        return op.derivative == "vjp" and op.reducer_names[0] in ("max", "min") and not op.steps

    ops = drawn(draw_surrounded, generator, 40, is_wanted)
    assert any(op.window.has_holes and op.window.pads_or_crops for op in ops)
    ops.append(padded(derivative="vjp"))
    assert fields_of(round_trip(generator, ops)) == list(map(full_fields, ops))


def test_a_gradient_with_its_values_and_bodies_that_are_no_gradient():
    changes = [("GE", "GE"), ("GE", "GT"), (".add", ".maximum"), ("dense<0.0>", "dense<1.0>")]
    imported = imported_from(GRADIENT.replace(*change) for change in changes)
    first, *others = imported.layers
    assert first.name == "max_pool_gradient" and first.case.directions()[0].tolist() == [10, 100]
    assert imported.expected[first.case.id][0].tolist() == [0, 110, 0]
    assert [layer.obstacle for layer in others] == [
        "its select (GT) is neither GE nor LE of its arguments",
        "its scatter (maximum) is not the sum of its arguments",
        "it does not add from a constant zero",
    ]


def test_the_pad_that_our_tflite_pools_need_becomes_a_step():
    def has_a_pad(op):
        return tflite_pool.POOL.generate(op).route.startswith("PAD")

    ops = drawn(draw_layer, tflite_pool.POOL, 40, has_a_pad)
    assert any(op.mean and op.zero_point for op in ops) and any(not op.mean for op in ops)
    imported = round_trip(tflite_pool.POOL, ops)
    edges = [layer.case.op.steps[0].edges for layer in imported.layers]
    assert edges == [op.attributes.padding for op in ops]
    assert_same_results(ops, imported)


def test_tflites_pads():
    ops = [padded(), padded("mean", **INT8)]
    assert fields_of(round_trip(tflite_pool.POOL, ops)) == list(map(full_fields, ops))
    cropped = padded(dtype="f64", edges=[[0, 0], [-1, 2], [0, 0], [0, 0]])
    assert "STABLEHLO_PAD" in tflite_model.STABLEHLO.generate(cropped).route
    assert fields_of(round_trip(tflite_model.STABLEHLO, [cropped])) == [full_fields(cropped)]


@pytest.mark.parametrize("generator", [mlir_text.STABLEHLO, tflite_pool.POOL])
def test_a_dynamic_batch_is_bound_and_cut_down_before_the_pad(generator):
    op = padded(shape=[2, 16, 16, 8], dynamic=[0])
    imported = round_trip(generator, [op], **{"0": 2048})
    assert fields_of(imported) == [full_fields(padded(shape=[1024, 16, 16, 8]))]


def test_a_crop_of_a_dynamic_size_says_which_size_to_give():
    op = padded(edges=[[0, 0], [-2, 0], [0, 0], [0, 0]], dynamic=[1])
    assert round_trip(mlir_text.STABLEHLO, [op]).layers[0].obstacle.endswith("--dim arg0:1=SIZE")


def test_pads_that_no_case_can_state_are_noted():
    model = flatbuffer.Model()
    graph = model.graph()
    data, amounts = graph.input([1, 2, 2, 1], "float32"), graph.constant(np.array(EDGES, "i4"))
    sizes = dict.fromkeys(("FilterHeight", "FilterWidth", "StrideH", "StrideW"), 1)
    for opcode, *operands in (
        ("MIRROR_PAD", amounts),
        ("PAD", graph.input([4, 2], "int32")),
        ("PADV2", amounts, graph.input([], "float32")),
    ):
        result = graph.apply(opcode, [data, *operands], [1, 3, 5, 1], "float32")
        graph.apply("MAX_POOL_2D", [result], [1, 3, 5, 1], "float32", Table("Pool2DOptions", sizes))
    both = case("count", [2], "argmax", shape=[3], before=[{"pad": {"padding": [[1, 0]]}}]).op
    unlike = mlir_text.STABLEHLO.generate(both).source.replace("dense<0>", "dense<1>")
    imported = imported_from([model.to_bytes(), unlike])
    assert [note.partition("since ")[2] for note in imported.notes] == [
        "it mirrors its input",
        "its amounts are not constants",
        "its value is not a constant",
        "the operands are not padded alike",
    ]
    assert [layer.case.op.input_shape for layer in imported.layers] == [*3 * [(1, 3, 5, 1)], (4,)]


def test_onnx_pads_in_either_layout():
    first = {"shape": [1, 2, 5, 6], "edges": [[0, 0], [0, 0], [1, 0], [1, 2]]}
    first["pool"] = POOL | {"layout": "NCHW"}
    ops = [padded(**first), padded(), padded("mean", **first, **INT8)]
    right = [padded(**first), padded(**first), padded("mean", **first, **INT8)]
    assert fields_of(round_trip(onnx_model.MODEL, ops)) == list(map(full_fields, right))


def test_the_forms_of_onnxs_pad():
    newer = """<ir_version: 10, opset_import: ["": 22]>
        g (float[n, 2, 8] x, int64[6] unknown) => (float[n, 2, ?] a)
        <int64[2] two = {1, 2}, int64[1] last = {-1}, float s = {0.5}, int8 z = {-3}> {
            by_axis = Pad(x, two, , last)
            a = MaxPool<kernel_shape=[2]>(by_axis)
            stored = QuantizeLinear(by_axis, s, z)
            real = DequantizeLinear(stored, s, z)
            b = MaxPool<kernel_shape=[2]>(real)
            y = QuantizeLinear(b, s, z)
            reflected = Pad<mode="reflect">(x, two, , last)
            c = MaxPool<kernel_shape=[2]>(reflected)
            computed = Pad(x, unknown)
            d = MaxPool<kernel_shape=[1]>(computed)
        }"""
    older = """<ir_version: 5, opset_import: ["": 10]>
        g (float[n, 2, 8] x) => (float[n, 2, ?] y) {
            wider = Pad<pads=[0, 0, 1, 0, 0, 2], value=7.0>(x)
            y = MaxPool<kernel_shape=[2]>(wider)
        }"""
    models = (onnx.parser.parse_model(text).SerializeToString() for text in (newer, older))
    imported = imported_from(models, n=3)
    by_axis, quantized, reflected, _, old = imported.layers
    keys = {"shape": [3, 2, 8], "edges": [[0, 0], [0, 0], [1, 2]]}
    keys["pool"] = {"layout": "NCHW", "window": 2, "stride": 1}
    assert by_axis.case.op == padded(value=0, **keys) and old.case.op == padded(**keys)
    assert quantized.case.op == padded(value=-3, **keys, **INT8)
    assert reflected.case.op.input_shape == (3, 2, 11)
    assert any(note.endswith("since its mode is reflect") for note in imported.notes)
