"""Means and quantization: the reference, the bounds, case files, and what the corpus catches."""

from pathlib import Path

import numpy as np
import pytest
from helpers import ROOT, case, faults, write
from layer_kernels import LEGAL, WRONG, random_layers, verdicts

import conformance
from conformance.errors import InputError
from conformance.spec.judge import Oracle
from conformance.suite.loader import load
from conformance.suite.writer import case_fields, to_yaml

PADDED = {"padding": [[1, 1]]}
INT8 = {"dtype": "i8", "quantization": {"scale": 0.5, "zero_point": -30}}
CEIL = {"layout": "NCHW", "window": 3, "stride": 2, "padding": 1, "ceil_mode": True}
POOLS = [c for c in load([ROOT / "cases/layers.yaml"]) if c.op.reducer_names != ("add",)]
CORPUS = [sample for sample in POOLS if sample.op.input_size < 5000]


def status(sample, result):
    return Oracle(sample.op, sample.inputs()).judge([result]).status


@pytest.mark.parametrize(
    ("sample", "right"),
    [
        (case([2, 4, 9], [2], "avg"), [3, 6.5]),
        (case([2, 4], [2], "mean", **PADDED, count_include_pad=True), [1, 3, 2]),
        (case([2, 4], [2], "mean", **PADDED, count_include_pad=False), [2, 3, 4]),
        (case([2, 4], [2], "mean", **PADDED, **INT8, count_include_pad=True), [-14, 3, -13]),
        (case([2, 4], [3], "mean", base_dilations=[2], count_include_pad=True), [2]),
        (case([[[3, 3, 3, 3]]], None, "mean", pool=CEIL, count_include_pad=True), [[[2, 3, 1.5]]]),
        (case([127, 127, 126], [3], "mean", dtype="i8"), [127]),
    ],
)
def test_reference(sample, right):
    assert Oracle(sample.op, sample.inputs()).reference[0].tolist() == right


@pytest.mark.parametrize(("ones", "allowed"), [(61, {0}), (62, {0, 1}), (66, {0, 1}), (67, {1})])
def test_either_neighbour_passes_only_near_a_tie(ones, allowed):
    sample = case([1] * ones + [0] * (128 - ones), [128], "mean", dtype="u8")
    assert {n for n in range(3) if status(sample, np.array([n], "u1")) == "pass"} == allowed


def test_legal_kernels_raise_no_false_alarm():
    for sample in [*CORPUS, *random_layers(seed=1, number=1000)]:
        for name, verdict in verdicts(LEGAL, sample).items():
            assert verdict.status != "mismatch", (name, sample.name, verdict)


@pytest.mark.parametrize("name", WRONG)
def test_the_corpus_catches_a_wrong_pool(name):
    kernels = {name: WRONG[name]}
    assert any(verdicts(kernels, sample)[name].status == "mismatch" for sample in CORPUS)


def test_layers_are_written_and_read_back(tmp_path):
    cases = load([ROOT / "cases/layers.yaml"])
    text = to_yaml({"cases": [case_fields(sample, tmp_path) for sample in cases]})
    assert [c.op for c in load([write(Path("c.yaml"), text)])] == [c.op for c in cases]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        (PADDED, "frameworks differ on whether a mean counts padding"),
        ({"init": 3}, "a mean has no init"),
        ({"dtype": "i64"}, "mean is not defined on int64"),
        ({"reducer": ["mean", "max"]}, "a mean stands alone"),
        ({"window_strides": [0]}, "breaks C7"),
        ({"overhang": [1]}, "overhang takes numbers from 0"),
        ({"quantization": {"scale": 1}}, "goes with i8, u8 or i16"),
        (INT8 | {"reducer": "add"}, "max, min or mean"),
        (INT8 | {"quantization": {"scale": 0}}, "scale must be above zero"),
        (INT8 | {"quantization": {"scale": 1, "zero_point": 200}}, "int8 cannot hold 200"),
    ],
)
def test_mistakes(fields, message):
    with pytest.raises(InputError, match=message):
        case("count", [2], **{"reducer": "mean", "shape": [4]} | fields)


def test_every_generator_writes_a_mean_that_runs():
    backends = ["jax", "jax-vmap", "stablehlo", "iree", "tvm", "litert-pool", "litert", "tvm-onnx"]
    table = conformance.run(None, backends, names=["divisor*,same]", "divisor*,true,ceil]"])
    assert set(table[table.status == "pass"].backend) == set(backends)
    assert (
        table[table.status != "pass"].detail.tolist()
        == ["AVERAGE_POOL_2D cannot count only some of the padding"] * 2
    )


def test_a_wrong_mean_is_shrunk_and_drawn():
    conformance.run(
        None,
        "tvm-tflite-pool",
        names=["quantized[i8_lowest,uncounted"],
        shipped_issues=False,
        out="out",
    )
    (finding,) = faults("out")
    (minimal,) = load([Path("out", finding["minimal"])])
    assert minimal.op.mean and minimal.op.input_size <= 4
    assert finding["repro"] and "mean" in finding["trigger"]
