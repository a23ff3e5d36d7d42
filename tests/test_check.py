"""`check`, on real models and real routes."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import pytest
from helpers import case, cli, made_up_row, read_json, rows

import conformance
from conformance.generators import onnx_model, tflite_model, tflite_pool
from conformance.triage.cautions import as_caution

FLAX = """
import sys
import flax.linen as nn, jax, jax.numpy as jnp
import conformance

EDGES = ((0, 0), (1, 1), (1, 1), (0, 0))

class Stem(nn.Module):
    mended: bool

    @nn.compact
    def __call__(self, x):
        x = nn.relu(nn.Conv(4, (3, 3))(x))
        if self.mended:
            x = nn.max_pool(jnp.pad(x, EDGES, mode="edge"), (3, 3), (2, 2))
            return nn.avg_pool(jnp.pad(x, EDGES), (3, 3))
        x = nn.max_pool(x, (3, 3), (2, 2), EDGES[1:3])
        return nn.avg_pool(x, (3, 3), padding="SAME")

x = jax.random.normal(jax.random.key(0), (1, 16, 16, 3))
weights = Stem(False).init(jax.random.key(1), x)
assert jnp.allclose(Stem(False).apply(weights, x), Stem(True).apply(weights, x), atol=1e-6)
for mended, backends in ((False, ()), (True, "tflite-int8")):
    table = conformance.check(Stem(mended).apply, weights, x, backends=backends)
    table.assign(exit_status=table.attrs["exit_status"]).to_json(f"{mended}.json", orient="records")
"""
POOL = {"layout": "NHWC", "window": 2, "stride": 2}


def saved(name, generator, sample):
    Path(name).write_bytes(generator.generate(sample.op).source)
    return name


def max_pool(name="max.tflite", generator=tflite_pool.POOL, **fields):
    return saved(name, generator, case(None, None, "max", shape=[1, 6, 6, 8], pool=POOL, **fields))


def test_a_flax_stem_is_wrong_in_int8_until_the_workaround_is_applied():
    done = subprocess.run([sys.executable, "-c", FLAX], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    before, after = (json.loads(Path(f"{name}.json").read_text()) for name in (False, True))
    stem, average = (row for row in before if row["backend"] == "tflite-int8")
    assert (stem["verdict"], stem["exit_status"]) == ("wrong", 1)
    assert stem["layer"].startswith("Stem/") and 'mode="edge"' in stem["workaround"]
    assert average["verdict"] == "does not convert" and "jnp.pad" in average["workaround"]
    assert {row["verdict"] for row in before if row["backend"] in ("jax", "iree")} == {"safe"}
    assert f"Wrong on tflite-int8: {stem['layer']}" in done.stdout
    assert [(row["verdict"], row["exit_status"]) for row in after] == [("safe", 0)] * 2


def test_special_values_are_cautions_unless_strict():
    done = cli("check", max_pool(), "-b", "litert-pool", "--out", "out", status=0)
    assert "safe, with a caution" in done.stdout and "tflite-max-pool-nan-dropped" in done.stdout
    assert "safe, with a caution" in cli("report", "out", status=0).stdout
    assert "safe, with a caution" in Path("out/report.html").read_text()
    strict = cli("check", max_pool(), "-b", "litert-pool", "--strict", status=1)
    assert "safe, with a caution" in strict.stdout


@pytest.mark.parametrize(
    ("difference", "value", "status"),
    [
        (["nan", "nan", "finite"], "nan", "divergent"),
        (["infinity", "inf", "limit"], "inf", "divergent"),
        (["infinity", "inf", "limit"], "1", "divergent"),
        (["zero_sign", "zero", "zero"], "-0.0", "divergent"),
        (["nan", "finite", "nan"], "nan", "divergent"),
        (["nan", "finite", "nan"], "1", "mismatch"),
        (["value", "finite", "inf"], "1", "mismatch"),
        (["value", "inf", "zero"], "1", "mismatch"),
        (["value", "finite", "finite"], "nan", "mismatch"),
        (["shape", "", ""], "nan", "mismatch"),
    ],
)
def test_only_a_difference_that_needs_a_special_value_is_a_caution(difference, value, status):
    padded = case([value], [1], "max", before=[{"pad": {"padding": [[1, 0]], "value": "-inf"}}])
    row = made_up_row("mismatch", differences=[[*difference, 0]])
    assert as_caution(padded, row).status == status


def test_int8_is_judged_on_the_scale_of_the_data_whatever_a_pad_holds():
    for value in ("-inf", "-3.4e38"):
        before = [{"pad": {"padding": [[1, 0]], "value": value}}]
        oracle = case([1, 2], [2], "max", before=before).oracle(as_int8=True)
        assert oracle.judge([np.float32([1.004, 2])]).status == "pass"
        assert oracle.judge([np.float32([0, 0])]).status == "mismatch"


def test_layers_that_state_their_padding_in_other_ways_are_both_checked():
    pool = {"layout": "NCHW", "window": 3, "stride": 1}
    models = [
        saved(f"{n}.onnx", onnx_model.MODEL, case(None, None, "max", shape=[1, 2, 6, 6], **keys))
        for n, keys in enumerate({"pool": pool | {"padding": way}} for way in (1, "SAME", "SAME"))
    ]
    assert len(conformance.import_cases(models)) == 2


def test_each_model_goes_to_its_own_routes_also_on_resume():
    average = case(None, None, "mean", dtype="i8", shape=[1, 6, 6, 8], pool=POOL)
    models = [
        saved("average.tflite", tflite_pool.POOL, average),
        max_pool("window.tflite", tflite_model.STABLEHLO, dtype="i32"),
        max_pool("max.onnx", onnx_model.MODEL),
    ]
    table = conformance.check(models, out="out", quiet=True)
    verdicts = {
        (row.layer.partition(":")[0], row.backend): row.verdict for row in table.itertuples()
    }
    assert verdicts == {
        ("average.tflite", "tflite-pool"): "safe",
        ("average.tflite", "litert-pool"): "safe",
        ("average.tflite", "tvm-tflite-pool"): "wrong",
        ("window.tflite", "tflite-stablehlo"): "safe",
        ("window.tflite", "litert-stablehlo"): "safe",
        ("window.tflite", "tvm-tflite-stablehlo"): "safe",
        ("max.onnx", "onnxruntime"): "safe",
        ("max.onnx", "tvm-onnx"): "safe",
    }
    assert table.attrs["exit_status"] == 1
    count = len(rows("out"))
    assert len(conformance.resume("out")) == count


def test_a_layer_that_was_not_checked_is_never_exit_0():
    model = onnx.load(max_pool("m.onnx", onnx_model.MODEL))
    model.graph.node.append(
        onnx.helper.make_node("LpPool", ["v1"], ["norm"], name="norm", kernel_shape=[2, 2])
    )
    onnx.save(model, "m.onnx")
    done = cli("check", "m.onnx", "-b", "onnxruntime", status=3)
    assert "not checked" in done.stdout and "norm was not checked" in done.stderr


def test_a_named_route_that_cannot_run_a_layer_is_never_exit_0():
    model = max_pool(dtype="i8")
    done = cli("check", model, "-b", "litert-pool", "-b", "tflite-int8", status=3)
    assert "did not run on tflite-int8: it quantizes a layer on one f32 input" in done.stderr


def test_a_known_fault_names_the_first_release_without_it():
    crop = case(None, [1], "add", shape=[3], padding=[[-1, 0]])
    model = saved("crop.tflite", tflite_model.STABLEHLO, crop)
    done = cli("check", model, "-b", "jax==0.10.2", "--out", "out", status=1)
    assert "xla-crop-aborts" in done.stdout and "Fixed in 0.12.1." in done.stdout
    assert read_json("out", "run.json")["check"]["known_faults"][0]["fixed_in"] == "0.12.1"
