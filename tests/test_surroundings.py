"""Steps, derivatives, dynamic axes and sharding: case files, the real routes, and shrinking."""

import subprocess
import sys
from itertools import islice
from pathlib import Path

import numpy as np
import pytest
from helpers import case, kernel, read_json, rows, write

import conformance
from conformance.backends.choose import resolve
from conformance.errors import InputError
from conformance.runner.attempt import Attempt, Ending
from conformance.runner.rows import judged_row
from conformance.spec.layer import Layer
from conformance.suite.fuzzer import stream
from conformance.suite.loader import load
from conformance.suite.op_fields import op_fields
from conformance.suite.writer import case_fields, to_yaml

SPLIT = {"sharded": {"axis": 0, "devices": 4}}
# Right only for the three windows that an input of four has.
THREE_WINDOWS = """\
import sys, numpy as np
x = np.resize(np.load(sys.argv[1]), 4)
np.save(sys.argv[2] + "/output0.npy", x[:-1] + x[1:])
"""


def is_surrounded(op):
    return isinstance(op, Layer) and bool(op.steps or op.derivative or op.dynamic or op.sharding)


def test_cases_are_written_and_read_back(tmp_path):
    cases = list(islice((c for c in stream(4) if is_surrounded(c.op)), 1500))
    text = to_yaml({"cases": [case_fields(sample, tmp_path) for sample in cases]})
    loaded = load([write(Path("c.yaml"), text)])
    assert [(c.op, c.id) for c in loaded] == [(c.op, c.id) for c in cases]


@pytest.mark.parametrize(
    ("before", "right"),
    [
        ({"pad": {"padding": [[0, -1], [1, 0, 1]], "value": 9}}, [[9, 1, 9, 2, 9, 3]]),
        ({"slice": [[1, 2], [0, 3, 2]]}, [[4, 6]]),
        ({"slice": {"start_indices": [0, 2]}}, [[3], [6]]),
        ({"reverse": -1}, [[3, 2, 1], [6, 5, 4]]),
        ({"reshape": [-1, 2]}, [[1, 2], [3, 4], [5, 6]]),
        ({"transpose": "(1, 0)"}, [[1, 4], [2, 5], [3, 6]]),
    ],
)
def test_the_ways_to_write_a_step(before, right):
    sample = case([[1, 2, 3], [4, 5, 6]], [1, 1], before=[before])
    assert sample.oracle().reference[0].tolist() == right


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"before": [{"convert": "f16"}]}, "float16 cannot hold every float32"),
        ({"before": [{"pad": {"padding": [[-9, 0]]}}]}, r"crops more than \[4\] has"),
        ({"before": [{"pad": {"padding": [[1, 0], [1, 0]]}}]}, "an entry for each axis"),
        ({"before": [{"reshape": [3]}]}, "cannot be reshaped"),
        ({"before": [{"reverse": 0, "reshape": [4]}]}, "each step an item of its own"),
        ({"before": [{"transpos": [0]}]}, "did you mean 'transpose'"),
        ({"before": [{"slice": {"limit": [5]}}]}, "start <= limit"),
        ({"before": [{"broadcast": [3]}]}, "cannot be broadcast"),
        ({"derivative": "vjp", "dtype": "i32"}, "needs real floats"),
        ({"derivative": "vjp", "reducer": "mul"}, "one add, mean, max or min"),
        ({"derivative": "vjp", "reducer": "argmax"}, "only a jvp"),
        ({"derivative": "vjp", "cotangent": [1, 2]}, r"cotangent does not fit the shape \[3\]"),
        ({"derivative": "jvp", "cotangent": "ones"}, "goes with `derivative: vjp`"),
        ({"dynamic": [1]}, "has no axis 1"),
        ({"dynamic": [0], "window_dimensions": [5]}, "needs an element and a window"),
        ({"dynamic": True}, "say which axes"),
        ({"dynamic": [0], "shape": [2**27]}, "past the limit"),
        ({"before": [{"pad": [[2**62, 2**62]]}, {"slice": {}}]}, "the pad is past the limit"),
        ({"before": [{"slice": [1, 3]}]}, r"for each axis, such as \[\[1, 2\]\]"),
        (
            {
                "shape": [1, 1, 4],
                "before": [{"reshape": [1, 4]}],
                "window_dimensions": [1, 2],
                "dynamic": [0, 1],
            },
            "merges two dynamic axes",
        ),
        ({"sharded": 2}, "devices: 2"),
        ({"sharded": {"axis": 0}}, "devices: 2"),
        ({"sharded": {"axis": 0, "devices": 1}}, "from 2 to 64"),
        ({"dynamic": [0], "window_strides": [0], "invalid": "C7"}, "must be valid"),
    ],
)
def test_mistakes(fields, message):
    with pytest.raises(InputError, match=message):
        case(**{"shape": [4], "window_dimensions": [2]} | fields)


def test_a_reshape_keeps_dynamic_axes_of_one_element_apart():
    before = [{"reshape": [1, 1, 2, 2]}]
    sample = case(None, [1, 1, 2, 1], shape=[1, 1, 4], before=before, dynamic=[0, 1])
    assert sample.at_each_size()[1].layer.window.input_shape == (4, 6, 2, 2)


def test_ceil_mode_does_not_reach_a_dynamic_axis_of_an_onnx_model():
    pool = {"layout": "NCHW", "window": 2, "stride": 2, "ceil_mode": True}
    mean = case(
        None, None, "mean", shape=[1, 1, 4, 5], pool=pool, dynamic=[2], count_include_pad=True
    )
    assert list(conformance.run([mean], "onnxruntime").status) == ["pass"]


def test_a_tflite_model_is_never_prepared_for_the_placeholder_of_a_dynamic_size():
    cropped = case([1, 2, 3], [1], padding=[[0, -2]], dynamic=[0])
    table = conformance.run([cropped], ["tflite-converter", "litert-stablehlo"])
    assert list(table.status) == ["pass", "pass"]


def test_each_route_runs_what_its_format_can_express():
    names = ["step_first[add_vjp,new_axis", "pool_after[f32,max,crop", "dynamic_pool[max,valid,i"]
    whole = ["jax", "jax-vmap", "iree", "tvm", "litert", "litert-stablehlo"]
    pools = ["litert-pool", "onnxruntime", "tvm-onnx"]
    table = conformance.run(None, whole + pools, names=names)
    passes = table[table.status == "pass"].groupby("backend").size().to_dict()
    assert passes == dict.fromkeys(whole, 3) | dict.fromkeys(pools, 2)
    assert set(table[table.status != "pass"].derivative) == {"vjp"}


def test_a_function_is_given_none_of_them():
    with pytest.warns(UserWarning, match="took no case"):
        table = conformance.run(None, kernel("plain"), tags=["gradients", "steps", "placement"])
    assert set(table.status) == {"unsupported"}


def test_a_dynamic_case_fails_at_another_size():
    write(Path("tool.py"), THREE_WINDOWS)
    command = f"[{sys.executable}, tool.py, '{{inputs}}', '{{outputs}}']"
    tool = write(Path("t.yaml"), f"backend: {{name: tool, format: stablehlo, command: {command}}}")
    cases = [case("count", [2], shape=[4], name=str(axes), dynamic=axes) for axes in ([], [0])]
    conformance.run(cases, str(tool), out="out", shrink_time=0)
    seen = {row["case"]: (row["status"], row.get("at_shape")) for row in rows("out")}
    assert seen == {"[]": ("pass", None), "[0]": ("mismatch", [7])}
    (finding,) = read_json("out", "findings.json")
    assert finding["repro"] and finding["happened"].startswith("on the shape [7], has shape [3]")


def test_a_dynamic_case_does_not_pass_if_it_diverges_at_another_size():
    sample = case([3e38, -3e38, 3e38], [3], dynamic=[0])
    backend = resolve("jax")
    own, larger = (sized.oracle().reference for sized in sample.at_each_size())
    overflowed = [np.where(np.arange(4) == 1, np.float32("inf"), larger[0])]
    others = (Attempt(Ending.RAN, outputs=overflowed),)
    attempt = Attempt(Ending.RAN, outputs=own, at_other_sizes=others)
    row = judged_row(sample, backend, "1", attempt, ())
    assert (row.status, row.at_shape) == ("divergent", [6])


def test_a_matrix_names_a_mapping_by_its_keys_and_values():
    matrix = "matrix: {sharded: [{axis: 0, devices: 2}], derivative: [none]}"
    text = f"cases: [{{name: a, shape: [4], reducer: add, window_dimensions: [2], {matrix}}}]"
    table = conformance.list_cases(write(Path("a.yaml"), text))
    assert list(table.case) == ["a[axis_0_devices_2,none]"]


def test_a_sharded_program_exchanges_halos():
    sample = case("count", [3], shape=[8], padding=[[1, 1]], **SPLIT)
    script = (
        "import sys, jax, numpy as np\n"
        "from conformance.backends.jax import runtime\n"
        "runtime.start(devices=4)\n"
        "program = runtime.defined_by(sys.stdin.read())\n"
        "x = jax.device_put(np.ones(8, 'f4'), program['split']())\n"
        "print(program['ARRIVING_SPLIT'], jax.jit(program['main']).lower(x).compile().as_text())"
    )
    source = resolve("jax").program(sample.op).source
    printed = subprocess.check_output([sys.executable, "-c", script], input=source, text=True)
    assert printed.startswith("1 ") and "collective-permute" in printed


def test_only_a_sharded_case_gets_more_devices():
    backend = resolve("jax")
    assert backend.set_up_for(case("count", [3], shape=[8]).op) is backend
    assert backend.set_up_for(case("count", [3], shape=[8], **SPLIT).op).options["devices"] == 4


def minimal(sample, backend):
    conformance.run([sample], backend, out="out", shipped_issues=False)
    (finding,) = read_json("out", "findings.json")
    assert finding["repro"]
    return load([Path("out", finding["minimal"])])[0]


def test_shrinking_takes_away_what_a_fault_does_not_need():
    steps = [{"transpose": [1, 0]}, {"pad": {"padding": [[1, 0], [0, 1]]}}, {"reverse": 0}]
    sample = case("with_nan", [2, 3], "max", shape=[6, 5], before=steps, dynamic=[0])
    small = minimal(sample, "litert")
    assert set(op_fields(small.op)) == {"dtype", "shape", "reducer", "window_dimensions"}
    assert small.op.input_size <= 2 and np.isnan(small.inputs()[0]).any()


def test_shrinking_keeps_what_a_fault_needs():
    fields = {"padding": [[0, 0], [-1, 1]], "derivative": "vjp", "before": [{"reverse": 1}]}
    small = minimal(case("random", [2, 3], "max", shape=[4, 7], **fields, **SPLIT), "jax==0.10.2")
    assert op_fields(small.op) == {
        "dtype": "float32",
        "shape": [2],
        "reducer": "max",
        "window_dimensions": [1],
        "padding": [[-1, 0]],
        "derivative": "vjp",
    }


@pytest.mark.parametrize("dtype", ["f16", "bf16"])
def test_the_gradient_of_a_half_broadcast_meets_the_tflite_kernels_limit(dtype):
    steps = [{"broadcast": {"shape": [3], "dimensions": [0]}}, {"convert": "f32"}]
    sample = case([1], [2], dtype=dtype, before=steps, derivative="vjp")
    table = conformance.run([sample], ["jax", "tflite", "tflite-stablehlo"]).set_index("backend")
    assert table.status.drop("jax").tolist() == ["unsupported"] * 2
    assert set(table.detail.drop("jax")) == {"the kernel has no such element type"}
