"""The routes that models take: ONNX, int8 conversion, and TFLite's opcode versions."""

from itertools import islice
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest
import tflite
from helpers import case, write
from layer_kernels import gather, pool, random_layers

import conformance
from conformance.backends.choose import resolve
from conformance.generators import onnx_model, tflite_model
from conformance.spec.int8_steps import has_a_scale
from conformance.spec.judge import Oracle
from conformance.suite.fuzzer import stream
from conformance.suite.loader import load
from conformance.suite.writer import case_fields, to_yaml
from conformance.triage.rule_files import shipped_cases


def pooled(reducer="max", shape=(1, 2, 7), **pool):
    keys = {"layout": "NCHW", "window": 2, "stride": 2} | pool
    return case("count", None, reducer, shape=list(shape), pool=keys, count_include_pad=True)


def onnx_of(sample):
    return onnx.load_from_string(onnx_model.MODEL.generate(sample.op).source)


def test_onnx_models_are_valid_and_infer_our_shapes():
    backend = resolve("onnxruntime")
    drawn = stream(3, lambda op: not backend.limit_on(op))
    for sample in {sample.op: sample for sample in islice(drawn, 1500)}.values():
        onnx.checker.check_model(onnx_of(sample), full_check=True)


@pytest.mark.parametrize(
    ("sample", "attributes"),
    [
        (pooled(padding=[[0, 1]]), {"pads": [0, 1]}),
        (pooled(padding="SAME"), {"auto_pad": b"SAME_UPPER"}),
        (pooled(padding="SAME_LOWER"), {"auto_pad": b"SAME_LOWER"}),
        (pooled(ceil_mode=True), {"pads": [0, 0], "ceil_mode": 1}),
        (
            pooled("mean", (1, 2, 6), window=3, padding=1, ceil_mode=True),
            {"pads": [1, 1], "ceil_mode": 1, "count_include_pad": 1},
        ),
        (pooled(window=1, stride=4, padding="SAME"), {"pads": [0, 0]}),  # SAME could mean cropping
    ],
)
def test_a_pool_is_stated_as_its_case_states_it(sample, attributes, tmp_path):
    text = to_yaml({"cases": [case_fields(sample, tmp_path)]})
    for version in (sample, *load([write(Path("saved.yaml"), text)])):
        (node,) = onnx_of(version).graph.node
        written = {each.name: onnx.helper.get_attribute_value(each) for each in node.attribute}
        assert {
            k: v for k, v in written.items() if k not in ("kernel_shape", "strides")
        } == attributes


def test_how_padding_is_stated_is_no_part_of_an_identity():
    assert pooled(padding="SAME").id == pooled(padding=[[0, 1]]).id


def test_the_workarounds_for_onnx_work():
    for rule in (
        "quantized-average-dilated",
        "quantized-overhang-counted",
        "int8-transpose-retyped",
    ):
        sample = shipped_cases()[f"known:onnxruntime-{rule}"]
        options = onnxruntime.SessionOptions()
        options.add_session_config_entry("session.disable_quant_qdq", "1")
        session = onnxruntime.InferenceSession(onnx_of(sample).SerializeToString(), options)
        results = session.run(None, {"x0": sample.inputs()[0]})
        assert Oracle(sample.op, sample.inputs()).judge(results).status == "pass"
    with_pads = [
        case(
            "count",
            None,
            reducer,
            f"{reducer}{n}",
            shape=[1, 1, 5],
            count_include_pad=False,
            pool=keys,
        )
        for reducer in ("max", "mean")
        for n, keys in enumerate(
            [
                {"layout": "NCHW", "window": 2, "stride": 1, "dilation": 2, "padding": 1},
                {"layout": "NCHW", "window": 2, "stride": 2, "padding": [[1, 0]]},
            ]
        )
    ]
    assert set(conformance.run(with_pads, ["onnxruntime", "tvm-onnx"]).status) == {"pass"}


def test_the_workaround_for_a_tall_average_works():
    sample = shipped_cases()["known:tflite-average-pool-tall-window"]
    table = conformance.run([sample], ["litert-pool", "litert-pool,delegates=off"])
    assert dict(zip(table.target, table.status, strict=True)) == {
        "litert-pool": "mismatch",
        "litert-pool,delegates=off": "pass",
    }


def quantized(values, low, high):
    """Rounded to the 256 values of a range, which is moved so that zero is one of them."""
    low, high = min(0.0, float(low)), max(0.0, float(high))
    scale = (high - low) / 255 or 1.0
    zero_point = round(-low / scale)
    stored = np.clip(np.rint(values / scale) + zero_point, 0, 255)
    return ((stored - zero_point) * scale).astype("f4")


def test_a_sound_int8_conversion_is_no_false_alarm():
    floats = (c for c in random_layers(2, 4000) if "float32" in c.features)
    samples = [
        c for c in floats if has_a_scale(c.op, c.inputs()) and "empty_output" not in c.features
    ]
    assert len(samples) > 400
    for sample in samples:
        (x,) = sample.inputs()
        with np.errstate(invalid="ignore"):
            result = pool(sample.op, gather(sample.op, quantized(x, x.min(), x.max())))
            result = quantized(result, x.min(), x.max())
        assert Oracle(sample.op, [x], as_int8=True).judge([result]).status == "pass", sample.name


@pytest.mark.parametrize(
    ("error", "status"), [(1.5, "pass"), (1.6, "mismatch"), (-255, "mismatch")]
)
def test_int8_is_judged_in_steps_of_the_datas_own_scale(error, status):
    sample = case([0, 255], [2], "max")  # one step is 1
    result = np.array([255 + error], "f4")
    assert Oracle(sample.op, sample.inputs(), as_int8=True).judge([result]).status == status


def test_int8_is_calibrated_for_each_data_set():
    pool = {"layout": "NHWC", "window": 2, "stride": 1}
    data = {"small": [[[[1], [2]], [[3], [4]]]], "large": [[[[1], [2]], [[3], [4000]]]]}
    cases = [case(values, None, "max", name, pool=pool) for name, values in data.items()]
    cases.append(case("with_nan", None, "max", "nan", shape=[1, 2, 2, 9], pool=pool))
    table = conformance.run(cases, "tflite-int8").set_index("case")
    assert table.status.to_dict() == {"small": "pass", "large": "pass", "nan": "unsupported"}
    assert "QUANTIZE > MAX_POOL_2D > DEQUANTIZE" in table.route["large"]


@pytest.mark.parametrize(
    ("fields", "versions"),
    [
        ({"dtype": "f32"}, {"PADV2": 1, "SLICE": 1}),
        ({"dtype": "i8"}, {"PADV2": 2, "SLICE": 2}),
        ({"dtype": "i8", "accumulator": "i16"}, {"CAST": 3, "PADV2": 3, "SLICE": 4}),
        ({"dtype": "bool"}, {"PADV2": 5, "SLICE": 1}),
    ],
)
def test_opcode_versions(fields, versions):
    sample = case("count", [2], "max", shape=[4], padding=[[1, -1]], **fields)
    model = tflite.Model.GetRootAs(tflite_model.BUILTIN.generate(sample.op).source)
    codes = (model.OperatorCodes(n) for n in range(model.OperatorCodesLength()))
    stated = {code.BuiltinCode(): code.Version() for code in codes}
    assert {name: stated[getattr(tflite.BuiltinOperator, name)] for name in versions} == versions
