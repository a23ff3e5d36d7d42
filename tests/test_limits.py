"""A limit is what a format cannot say or a framework refuses. It never hides a fault."""

import runpy
import sys
from dataclasses import replace
from pathlib import Path

import pytest
import tflite
from helpers import ROOT, case, cli, rows, write

import conformance
from conformance.backends.catalogue import ROUTES
from conformance.generators import tflite_model

BEYOND_TFLITES_KERNELS = [
    case([1, 2, 3], [2], "max", name="f16", dtype="f16"),
    case([1, 2, 3], [2], "max", name="u32", dtype="u32"),
    case(None, [1] * 6 + [2], "max", name="rank_7", shape=[1] * 6 + [3]),
]


def run(cases, backends):
    conformance.run(cases, backends, out="out", jobs=1, shrink_time=0)
    return rows("out")


def test_an_integer_and_body_is_a_known_mismatch():
    bitwise = case([6, 12, 12], [2], "and", dtype="i32")
    results = run([bitwise], ["tflite-stablehlo", "litert-stablehlo"])
    seen = [(r["status"], r["actual"], r["expected"], r["known_issue"]) for r in results]
    assert seen == [("mismatch", "1", "4", "tflite-and-is-logical")] * 2


def test_f16_with_an_f32_accumulator_runs_on_litert():
    widened = case([2048, 1, 1], [3], "add", dtype="f16", accumulator="f32")
    results = run([widened], ["litert", "litert-stablehlo"])
    assert [row["status"] for row in results] == ["pass", "pass"]


def test_tvms_importers_do_not_inherit_the_kernels_limits():
    pool = case(None, [1, 2, 2, 1], "max", name="pool", shape=[1, 3, 3, 1], dtype="f16")
    results = run([*BEYOND_TFLITES_KERNELS, pool], ["litert", "tvm-tflite", "tvm-tflite-stablehlo"])
    status = {(row["backend"], row["case"]): row["status"] for row in results}
    for name in ("f16", "u32", "rank_7", "pool"):
        assert status["litert", name] == "unsupported"
        assert status["tvm-tflite", name] == "pass"
    assert status["tvm-tflite-stablehlo", "pool"] == "pass"


@pytest.mark.parametrize("form", ["tflite", "tflite-stablehlo"])
def test_a_command_does_not_inherit_the_kernels_limits(form):
    write(Path("tool.py"), "raise SystemExit('the tool was called')\n")
    backend = f"backend: {{name: tool, format: {form}, command: {sys.executable} tool.py}}\n"
    results = run(BEYOND_TFLITES_KERNELS, str(write(Path("tool.yaml"), backend)))
    assert ["the tool was called" in row["detail"] for row in results] == [True] * 3


def test_a_vector_init_gives_helper_ops_a_scalar_fill():
    edges = {"base_dilations": [1] * 5 + [2], "padding": [[0, 0]] * 5 + [[1, 0]]}
    vector = case(None, [1] * 6, shape=[1] * 5 + [2], init_as="vector", init=3, **edges)
    graph = tflite.Model.GetRootAs(tflite_model.BUILTIN.generate(vector.op).source).Subgraphs(0)
    dilate, pad, reduce = (graph.Operators(n) for n in range(3))
    fills = dilate.Inputs(2), pad.Inputs(1), reduce.Inputs(1)
    assert [graph.Tensors(fill).ShapeLength() for fill in fills] == [0, 0, 1]
    assert [row["status"] for row in run([vector], ["litert", "tvm-tflite"])] == ["pass", "pass"]


def test_a_rounded_pad_value_is_known_only_where_a_double_cannot_hold_it():
    cases = [
        case([1], [1], name=str(init), dtype="i64", init=init, padding=[[1, 0]])
        for init in (2**53, 2**53 + 1)
    ]
    assert ["init_beyond_double" in padded.features for padded in cases] == [False, True]
    seen = {row["case"]: (row["status"], row["known_issue"]) for row in run(cases, "tvm-tflite")}
    assert [seen[padded.name] for padded in cases] == [
        ("pass", None),
        ("mismatch", "tvm-pad-value-rounded"),
    ]


@pytest.mark.parametrize("release", ["0.4.13", "0.4.30"])
def test_an_interpreter_that_we_cannot_drive_is_not_blamed(release):
    done = cli("run", "-b", f"stablehlo=={release}", "--tag", "published", "--out", "out", status=3)
    assert "the harness cannot drive StableHLO's interpreter" in done.stderr
    assert rows("out") == []


def test_the_oldest_interpreter_that_we_name_is_driven():
    cases = [case([1, 2], [2], name="f32"), case([True, False], [2], "or", dtype="bool")]
    assert [row["status"] for row in run(cases, "stablehlo==0.4.33")] == ["pass", "pass"]


@pytest.fixture
def lifted_limits():
    return runpy.run_path(ROOT / "benchmarks/lifted_limits.py")["main"]


def test_the_frameworks_refuse_what_the_limits_say(lifted_limits):
    assert lifted_limits(["litert-stablehlo", "tvm-tflite-stablehlo"]) == 0


@pytest.mark.parametrize(
    ("limit", "ending"), [("bitwise_and", ": mismatch"), ("accumulator, f16", ": pass")]
)
def test_the_benchmark_catches_a_false_limit(lifted_limits, monkeypatch, capsys, limit, ending):
    route = ROUTES["litert-stablehlo"]
    monkeypatch.setitem(ROUTES, route.name, replace(route, limits=route.limits | {limit: "untrue"}))
    assert lifted_limits([route.name]) == 1
    assert ending in capsys.readouterr().out


def test_a_base_dilation_past_32_bits_costs_no_other_case():
    cases = [case([1], [1], name="huge", base_dilations=[2**31]), case([1], [1], name="plain")]
    statuses = {row["case"]: row["status"] for row in run(cases, "litert")}
    assert statuses == {"huge": "unsupported", "plain": "pass"}
