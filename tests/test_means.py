"""Means and quantization: the reference, the bounds, case files, and what the corpus catches."""

import math
from fractions import Fraction
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from helpers import ROOT, case, read_json, write
from hypothesis import given
from hypothesis import strategies as st

import conformance
from conformance.errors import InputError
from conformance.spec.judge import Oracle
from conformance.suite.loader import load
from conformance.suite.writer import case_fields, to_yaml

PADDED = {"padding": [[1, 1]]}
INT8 = {"dtype": "i8", "quantization": {"scale": 0.5, "zero_point": -30}}
CEIL = {"layout": "NCHW", "window": 3, "stride": 2, "padding": 1, "ceil_mode": True}
CORPUS = [c for c in load([ROOT / "cases/layers.yaml"]) if c.op.mean and c.op.input_size < 5000]


def windows(layer, x):
    """For each result: the window's elements, and how many places hold padding or overhang."""
    axes = layer.window.axes
    for output in np.ndindex(layer.result_shape):
        elements, padding, overhang = [], 0, 0
        for taps in product(*(range(axis.window) for axis in axes)):
            columns = list(zip(axes, output, taps, strict=True))
            places = [(a, n * a.stride + tap * a.window_dilation - a.low) for a, n, tap in columns]
            if any(at >= a.dilated + a.high - a.overhang for a, at in places):
                overhang += 1
            elif all(0 <= at < a.dilated and at % a.base_dilation == 0 for a, at in places):
                elements.append(x[tuple(at // a.base_dilation for a, at in places)])
            else:
                padding += 1
        yield elements, padding, overhang


def add_up(values, dtype):
    total = dtype(0)
    for value in values:
        total = dtype(total + value)
    return total


def divides_last(values, count, dtype):
    return add_up(values, dtype) / dtype(count)


def times_reciprocal(values, count, dtype):
    return add_up(values[::-1], dtype) * (dtype(1) / dtype(count))


def divides_first(values, count, dtype):
    return add_up([value * (dtype(1) / dtype(count)) for value in values], dtype)


def half_up(exact):
    return math.floor(exact + Fraction(1, 2))


def usual_count(layer, elements, padding, overhang):
    return elements + padding if layer.mean.count_include_pad else elements


def average(sample, floats=divides_last, rounds=round, count=usual_count, total=sum, fill=None):
    layer, (x,) = sample.op, sample.inputs()
    fill = layer.zero_point if fill is None else fill
    results = []
    with np.errstate(all="ignore"):
        for values, padding, overhang in windows(layer, x):
            divisor = count(layer, len(values), padding, overhang)
            if layer.operands[0].dtype.inexact:
                results.append(floats(values, divisor, x.dtype.type))
            else:
                stored = total(map(int, values)) + fill * (divisor - len(values))
                results.append(rounds(Fraction(stored, divisor or 1)))
        return np.array(results).astype(x.dtype).reshape(layer.result_shape)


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


@given(st.data())
def test_legal_kernels_raise_no_false_alarm(data):
    def draw(least, most):
        return [data.draw(st.integers(least, most)) for _ in range(2)]

    patterns = ["random", "scattered", "extremes", "cancelling", "subnormals", "with_inf"]
    sample = case(
        data.draw(st.sampled_from(patterns)),
        draw(1, 4),
        "mean",
        dtype=data.draw(st.sampled_from(["f16", "bf16", "f32", "f64", "i8", "u8", "i32"])),
        shape=draw(1, 6),
        seed=data.draw(st.integers(0, 99)),
        window_strides=draw(1, 2),
        base_dilations=draw(1, 2),
        padding=[draw(-1, 2), draw(-1, 2)],
        count_include_pad=data.draw(st.booleans()),
    )
    for floats, rounds in (
        (divides_last, round),
        (times_reciprocal, half_up),
        (divides_first, round),
    ):
        assert status(sample, average(sample, floats, rounds)) != "mismatch"


def in_sixteen_bits(values):
    return (sum(values) + 2**15) % 2**16 - 2**15


@pytest.mark.parametrize(
    "mistake",
    [
        {"count": lambda layer, elements, padding, overhang: elements + padding},
        {"count": lambda layer, elements, padding, overhang: elements},
        {"count": lambda layer, *counts: usual_count(layer, *counts) + counts[2]},
        {"rounds": math.trunc},
        {"rounds": math.floor},
        {"total": in_sixteen_bits},
        {"fill": 0},
        {"floats": lambda values, count, _: divides_last(values, count, np.float16)},
    ],
)
def test_the_corpus_catches_a_wrong_mean(mistake):
    def is_caught(sample):
        return status(sample, average(sample, **mistake)) == "mismatch"

    witness = next(filter(is_caught, CORPUS))
    assert status(witness, average(witness)) != "mismatch"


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
    backends = ["jax", "jax-vmap", "stablehlo", "iree", "tvm", "litert-pool"]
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
    (finding,) = read_json("out", "findings.json")
    (minimal,) = load([Path("out", finding["minimal"])])
    assert minimal.op.mean and minimal.op.input_size <= 4
    assert finding["repro"] and "a mean" in finding["trigger"]
