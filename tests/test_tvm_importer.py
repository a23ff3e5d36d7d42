"""The REDUCE_WINDOW converter's refusals. test_backends.py holds its numbers against TFLite's."""

import numpy as np
import pytest
import tflite
import tvm

import conformance
from conformance.generators.flatbuffer import Model, Table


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


@pytest.mark.parametrize("init", [(), (1,)])
def test_a_model_with_other_ops_runs(init):
    module = conformance.from_tflite(tflite.Model.GetRootAs(model(init=init, then="NEG")))
    machine = tvm.relax.VirtualMachine(tvm.compile(module, "llvm"), tvm.cpu())
    result = machine["main"](tvm.runtime.tensor(np.array([1, 2, 3, 4], "f4")))
    assert result.numpy().tolist() == [-13, -15, -17]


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
