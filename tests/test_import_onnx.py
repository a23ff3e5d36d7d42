import importlib
import sys
from pathlib import Path

import numpy as np
import onnx
import onnx.parser
import onnxruntime
import pytest
from helpers import case, cli
from onnx.backend.test.case import node as node_tests

from conformance import InputError
from conformance.api.importing import read_models
from conformance.importers.models import Model, import_models
from conformance.spec.judge import Oracle
from conformance.spec.verdict import Status
from conformance.suite.loader import load
from conformance.suite.op_fields import full_fields

POOLS = ("MaxPool", "AveragePool", "GlobalMaxPool", "GlobalAveragePool")
WRITTEN_TO_FOUR_DIGITS = "test_averagepool_2d_ceil_last_window_starts_on_pad"
COUNTS_THE_OVERHANG = "test_averagepool_3d_dilations_large_count_include_pad_is_1_ceil_mode_is_True"
HEADER = '<ir_version: 10, opset_import: ["": 22, "local": 1, "com.microsoft": 1]>\n'


def model_of(proto, name="m"):
    return Model(name, name, proto.SerializeToString())


def parsed(text):
    return onnx.parser.parse_model(HEADER + text)


def pool(reducer, shape, window, stride=1, **keys):
    form = {"layout": "NCHW", "window": window, "stride": stride}
    return case(reducer=reducer, shape=shape, pool=form, **keys).op


def ops_by_name(imported):
    return {
        layer.name: layer.case.op if layer.case else layer.obstacle for layer in imported.layers
    }


def onnx_tests(*op_types):
    """ONNX's `collect_testcases` would generate the tests of every op."""
    for op_type in op_types:
        importlib.import_module(f"{node_tests.__name__}.{op_type.lower()}")
    tests = [x for x in node_tests._NodeTestCases if "_expanded" not in x.name]
    return [test for test in tests if test.model.graph.node[0].op_type in op_types]


@pytest.fixture(scope="module")
def oracles():
    """By name: each of ONNX's pool and scan tests, and the oracle for its model and its input."""
    tests, models = onnx_tests(*POOLS, "CumSum", "CumProd"), []
    assert len(tests) == 66
    tests += onnx_tests("LogCumSumExp")
    assert len(tests) == 77
    for test in tests:
        graph, ((inputs, _),) = test.model.graph, test.data_sets
        for entry, axis in zip(graph.input[1:], inputs[1:], strict=True):
            graph.initializer.append(onnx.numpy_helper.from_array(np.asarray(axis), entry.name))
        models.append(model_of(test.model, test.name))
    imported = import_models(models)
    assert imported.left_out == []
    return {
        test.name: (test, Oracle(layer.case.layer, test.data_sets[0][0][:1]))
        for test, layer in zip(tests, imported.layers, strict=True)
    }


def test_the_reference_agrees_with_onnxs_own_tests(oracles):
    disagreeing = set()
    for name, (test, oracle) in oracles.items():
        ((_, (expected, *_)),) = test.data_sets
        if name == WRITTEN_TO_FOUR_DIGITS:
            assert np.allclose(oracle.reference[0], expected, rtol=0, atol=1e-4)
        elif oracle.judge([expected]).status != Status.PASS:
            disagreeing.add(name)
    assert disagreeing == {COUNTS_THE_OVERHANG}


def test_onnx_runtime_agrees_with_the_reference_where_onnxs_test_does_not(oracles):
    test, oracle = oracles[COUNTS_THE_OVERHANG]
    ((inputs, outputs),) = test.data_sets
    session = onnxruntime.InferenceSession(test.model.SerializeToString())
    assert oracle.judge(session.run(None, {"x": inputs[0]})).status == Status.PASS
    counted = case(**full_fields(oracle.layer) | {"count_include_pad": True})
    assert Oracle(counted.op, inputs).judge(outputs).status == Status.PASS


def test_every_pool_of_the_classic_networks():
    files = sorted(Path(onnx.__file__).parent.glob("backend/test/data/light/*.onnx"))
    nodes = [node for file in files for node in onnx.load(file).graph.node]
    imported = import_models(read_models(files))
    assert len(files) == 9 and imported.left_out == []
    assert len(imported.layers) == sum("Pool" in node.op_type for node in nodes) == 54


def test_functions_subgraphs_and_what_is_left_out():
    proto = parsed("""
        g (float[1, 2, 8] x, bool c, int64 at) => (float[1, 2, ?] y) {
            a = local.halve(x)
            y = If(c) <
                then_branch = t () => (float[1, 2, ?] inner) { inner = GlobalMaxPool(a) },
                else_branch = e () => (float[1, 2, ?] norm) { norm = LpPool<kernel_shape=[2]>(a) }
            >
            best, where = MaxPool<kernel_shape=[3]>(x)
            moving = CumSum(x, at)
            opaque = com.microsoft.Gelu(x)
            blind = GlobalMaxPool(opaque)
        }
        <domain: "local", opset_import: ["": 22]>
        halve (p) => (q) { q = AveragePool<kernel_shape=[2], strides=[2]>(p) }
    """)
    imported = import_models([model_of(proto)])
    assert ops_by_name(imported) == {
        "a": pool("mean", [1, 2, 8], 2, 2),
        "inner": pool("max", [1, 2, 4], 4),
        "norm": "LpPool is none of the layers that a case can state",
        "best": pool("max", [1, 2, 8], 3),
        "moving": "its axis is not a constant in the model's file",
        "blind": "ONNX cannot infer the shape of its input",
    }
    assert imported.notes == ["m, best: its Indices output is not checked"]


def test_quantized_pools():
    proto = parsed("""
        g (int8[1, 2, 8] x) => (int8[1, 2, 7] y) <float s = {0.5}, float t = {2}, int8 z = {-3}> {
            real = DequantizeLinear(x, s, z)
            same = MaxPool<kernel_shape=[2]>(real)
            y = QuantizeLinear(same, s, z)
            rescaled = MaxPool<kernel_shape=[3]>(real)
            w = QuantizeLinear(rescaled, t, z)
            fused = com.microsoft.QLinearAveragePool<kernel_shape=[4]>(x, s, z, t, z)
        }
    """)
    imported = import_models([model_of(proto)])
    int8 = {"dtype": "i8", "quantization": {"scale": 0.5, "zero_point": -3}}
    assert ops_by_name(imported) == {
        "same": pool("max", [1, 2, 8], 2, **int8),
        "rescaled": pool("max", [1, 2, 8], 3),
        "fused": pool("mean", [1, 2, 8], 4, **int8),
    }
    assert "checked in floats" in imported.notes[0] and "scale 2 " in imported.notes[1]


def test_dynamic_sizes_and_absent_weights():
    proto = parsed("""
        g (float[batch, 1, height, ?] x) => (float[batch, 4, ?, ?] y) {
            features = Conv(x, w)
            y = MaxPool<kernel_shape=[2, 2], strides=[2, 2]>(features)
        }
    """)
    proto.graph.initializer.append(onnx.numpy_helper.from_array(np.ones((4, 1, 3, 3), "f4"), "w"))
    onnx.save(proto, "net.onnx", save_as_external_data=True, location="weights", size_threshold=0)
    Path("weights").unlink()
    command = "import", "net.onnx", "--out", "c.yaml"
    assert "give --dim height=SIZE --dim x:3=SIZE" in cli(*command, status=2).stderr
    done = cli(*command, "--dim", "height=34", "--dim", "x:3=18", "--dim", "batch=4096", status=0)
    assert "cut down from [4096, 4, 32, 16] to [1024, 4, 32, 16]" in done.stderr
    assert load(["c.yaml"])[0].op == pool("max", [1024, 4, 32, 16], 2, 2)


def test_damaged_models_and_a_missing_package(monkeypatch):
    proto = parsed("g (float[1, 1, 4] x) => (float y) { y = MaxPool<kernel_shape=[0]>(x) }")
    whole = model_of(proto)
    assert "window must be positive" in import_models([whole]).layers[0].obstacle
    for content in (whole.content[:30], b"\x08\x07"):
        with pytest.raises(InputError, match="cut: it is cut short"):
            import_models([Model("cut", "cut", content)])
    monkeypatch.setitem(sys.modules, "onnx", None)
    with pytest.raises(InputError, match=r"pip install 'reduce-window-conformance\[onnx\]'"):
        import_models([whole])
