"""The REDUCE_WINDOW converter. test_backends.py holds its integer results against TFLite's."""

import subprocess
import sys
from math import inf, nan
from pathlib import Path

import numpy as np
import pytest
import tflite
import tvm
from helpers import case

import conformance
from conformance.generators import tflite_model
from conformance.generators.flatbuffer import Model, Table
from conformance.spec.judge import Oracle


def model(
    window=(2,),
    strides=(1,),
    output=(3,),
    init=(),
    function=1,
    variable=False,
    quantized=False,
    then=None,
):
    built = Model()
    graph = built.graph()
    dtype = "int8" if quantized else "float32"
    inputs = [graph.input([4], dtype), graph.constant(np.full(init, 10, dtype))]
    inputs.append(graph.input([1], "int64") if variable else graph.constant(np.array(window)))
    inputs += [graph.constant(np.array(strides)), graph.constant(np.array([1]))]
    if quantized:
        scale = {"Scale": np.array([0.5], "f4"), "ZeroPoint": np.array([0])}
        graph.tensors[0].fields["Quantization"] = Table("QuantizationParameters", scale)
    options = Table("ReduceWindowOptions", {"ReduceFunction": function})
    result = graph.apply("REDUCE_WINDOW", inputs, output, dtype, options)
    graph.outputs.append(graph.apply(then, [result], output, dtype) if then else result)
    return built.to_bytes()


def run_imported(source, data):
    machine = tvm.relax.VirtualMachine(
        tvm.compile(conformance.from_tflite(source), "llvm"), tvm.cpu()
    )
    return machine["main"](tvm.runtime.tensor(data)).numpy()


@pytest.mark.parametrize("init", [(), (1,)])
def test_a_model_with_other_ops_runs(init):
    source = tflite.Model.GetRootAs(model(init=init, then="NEG"))
    assert run_imported(source, np.array([1, 2, 3, 4], "f4")).tolist() == [-13, -15, -17]


@pytest.mark.parametrize("dtype", ["f16", "f32"])
@pytest.mark.parametrize(
    ("reducer", "init", "data", "expected"),
    [
        ("max", -inf, [-inf, -inf, 1], [-inf, 1.0]),
        ("min", inf, [inf, inf, 1], [inf, 1.0]),
        ("max", -inf, [5, nan, 1, 2], [nan, nan, 2.0]),
        ("min", inf, [5, nan, 1, 2], [nan, nan, 1.0]),
        ("max", nan, [1, 2], [nan]),
        ("max", -inf, [0.0, -0.0, -0.0, 0.0], [0.0, -0.0, 0.0]),
        ("min", inf, [-0.0, 0.0, 0.0, -0.0], [-0.0, 0.0, -0.0]),
        ("mul", 0.0, [inf, 1, -2, -3, nan], [nan, -0.0, 0.0, nan]),
        ("add", -0.0, [-0.0, -0.0, 0.0], [-0.0, 0.0]),
    ],
)
def test_special_values(dtype, reducer, init, data, expected):
    special = case(data, [2], reducer, init=init, dtype=dtype)
    result = run_imported(tflite_model.BUILTIN.generate(special.op).source, *special.inputs())
    # As text, NaN equals itself and the two zeros differ.
    assert str(result.tolist()) == str(expected)


def test_stablehlo_reduce_window_with_every_attribute():
    geometry = {"shape": [5, 4], "window_strides": [2, 1], "padding": [[2, -1], [0, 1]]}
    dilations = {"base_dilations": [1, 2], "window_dilations": [2, 1]}
    for sample in (
        case("with_nan", [2, 2], "min", **geometry, **dilations),
        case("scattered", [2, 2], "and", dtype="i32", init=7, **geometry),
        case("scattered", [2, 2], "mean", count_include_pad=False, **geometry),
        case("minus_inf", [2], "max", shape=[9]),
    ):
        result = run_imported(tflite_model.STABLEHLO.generate(sample.op).source, *sample.inputs())
        assert Oracle(sample.op, sample.inputs()).judge([result]).status == "pass"


def test_a_converted_flax_average():
    program = (
        "import flax.linen as nn, numpy as np, conformance.backends.tflite.converter as c\n"
        "main = 'import flax.linen as nn\\n"
        'def main(x): return nn.avg_pool(x, (3, 3), padding="SAME")\'\n'
        "model = c.convert(main, [np.ones((1, 3, 3, 1), 'f4')])\n"
        "assert 'STABLEHLO_REDUCE_WINDOW' in c.route_of(model)\n"
        "open('m.tflite', 'wb').write(model)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
    result = run_imported(Path("m.tflite").read_bytes(), np.full((1, 3, 3, 1), 9, "f4"))
    assert result.ravel().tolist() == pytest.approx([4, 6, 4, 6, 9, 6, 4, 6, 4])


def test_the_tvm_backend_still_tests_relaxs_reductions():
    cases = [
        case([-inf, -inf], [2], "max", name="infinity"),
        case([5, nan, 1], [3], "max", name="nan"),
        case([0.0, -0.0, 0.0], [2], "max", name="zero_sign"),
        case([inf], [1], "mul", name="times_zero", init=0),
    ]
    table = conformance.run(cases, ["tvm", "tvm-tflite"], jobs=1, shrink_time=0)
    assert table[table.backend == "tvm"].status.tolist() == ["mismatch"] * 4
    assert table[table.backend == "tvm-tflite"].status.tolist() == ["pass"] * 4


def test_complex_tensors_are_refused():
    source = tflite_model.BUILTIN.generate(case([1, 2], [2], dtype="c64").op).source
    with pytest.raises(tvm.error.OpNotImplemented, match="complex"):
        conformance.from_tflite(source)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"quantized": True}, "(?i)quantized"),
        ({"variable": True}, "non-constant window_dimensions"),
        ({"function": 0}, "the reduce function 0"),
        ({"function": 5}, "ALL and ANY on float32"),
        ({"window": (2, 2)}, "for an input of rank 1"),
        ({"strides": (0,)}, "window_strides must be positive"),
        ({"output": (4,)}, r"the output shape is \[4\], but must be \[3\]"),
        ({"init": (2,)}, "init must have one element"),
    ],
)
def test_explicit_errors(change, message):
    with pytest.raises(tvm.error.OpError, match=message):
        conformance.from_tflite(model(**change))
