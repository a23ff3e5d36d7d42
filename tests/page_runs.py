"""The runs whose pages the browser tests read. Each function writes one, in `folder / "run"`."""

import sys

from helpers import TESTS, case, kernel, write

import conformance
from conformance.generators import onnx_model

SCRIPT_NAME = "<script>alert(1)</script>"
LONG_LINK = "https://example.org/" + "a_very_long_path_without_a_break" * 4
CASES = f"""\
cases:
  - name: {SCRIPT_NAME}
    reducer: max
    data: [[[-1, -2]], [[-3, -4]]]
    window_dimensions: [2, 2, 2]
    padding: [[0, 0], [1, 0], [0, 0]]
    base_dilations: [1, 1, 2]
  - name: many
    reducer: max
    data: negative
    window_dimensions: [2]
    padding: [[1, 0]]
    matrix: {{shape: [[3], [4], [5], [6], [7], [8]], seed: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]}}
  - name: pool
    shape: [1, 3, 4, 4]
    pool: {{layout: NCHW, window: 2, stride: 2}}
    matrix: {{reducer: [max, add, mean], dtype: [f32, f16, bf16, i8]}}
  - name: nan_in_a_pool
    reducer: max
    data: [[[nan, 1, 2, nan]]]
    pool: {{layout: NCHW, window: 2, stride: 2}}
  - name: wrong_at_each_end
    reducer: max
    data: [-1, 5, 6, nan]
    window_dimensions: [2]
    padding: [[1, 0]]
  - name: tied_keys
    reducer: argmax
    data: [[7, 7, 3], [0, 1, 2]]
    window_dimensions: [3]
  - name: ties_all_along
    reducer: argmax
    data: [{[7] * 80}, index]
    window_dimensions: [2]
  - name: dilated
    reducer: max
    shape: [96]
    data: negative
    window_dimensions: [9]
    window_dilations: [12]
    padding: [[1, 0]]
  - name: long
    reducer: max
    shape: [700]
    data: negative
    window_dimensions: [701]
    padding: [[1, 0]]
  - name: too_large_to_keep
    reducer: max
    shape: [200, 100]
    data: negative
    window_dimensions: [1, 2]
    padding: [[0, 0], [1, 0]]
  - {{name: subnormal, reducer: add, data: [1e-40, 1e-40], window_dimensions: [2]}}
  - name: no_stride
    reducer: or
    dtype: i8
    shape: [4]
    window_dimensions: [2]
    window_strides: [0]
    invalid: C7
  - name: converted
    reducer: max
    dtype: f16
    shape: [1, 5, 5, 17]
    before: [convert: f32, transpose: [0, 3, 1, 2]]
    pool: {{layout: NCHW, window: 2, stride: 3}}
"""
RULE = f"""\
issues:
  - id: ours-nan
    backend: dropsnan
    when: nan
    symptom: {{status: mismatch, kind: nan}}
    reason: Drops NaN.
    workaround: Filter NaN out first.
    upstream: {LONG_LINK}
    example: {{data: [5, nan, 1], reducer: max, window_dimensions: [3]}}
"""
# Two faults with one status: padding holds zero, and a tie goes to the last index.
TWO_FAULTS = f"""\
import sys
sys.path.append({str(TESTS)!r})
from kernels import LastIndexWins, PadsWithZero

class TwoFaults(PadsWithZero, LastIndexWins):
    pass

mine = TwoFaults()
"""
DERIVATIVE_AND_MEAN = """\
- name: gradient
  data: [[3, 2, 1]]
  before: [reverse: 1]
  reducer: max
  window_dimensions: [1, 2]
  derivative: vjp
  cotangent: [[10, 100]]
- name: average
  data: [[2, 4, 6]]
  reducer: mean
  count_include_pad: false
  window_dimensions: [1, 2]
  window_strides: [1, 1]
  padding: [[0, 0], [1, 0]]
"""
ALWAYS_SEVEN = (
    "import sys, numpy; numpy.save(sys.argv[1] + '/output0', numpy.full((1, 3), 7, 'f4'))"
)


def two_nights(folder):
    """On the second, `mine` has two new faults, `gone` is gone, and two backends are new."""
    cases = write(folder / "cases.yaml", CASES)
    first = [
        f"{kernel('plain')},name=mine",
        f"{kernel('padswithzero')},name=gone",
        kernel("dropsnan"),
    ]
    options = {"known_issues": write(folder / "rule.yaml", RULE), "accept_known": True}
    options["jobs"] = 1
    conformance.run(cases, first, out=folder / "first", shrink_time=0, **options)
    edited = write(folder / "edited.py", TWO_FAULTS)
    second = [f"{edited}:mine", kernel("dropsnan"), kernel("flushing"), "onnxruntime"]
    conformance.run(cases, second, out=folder / "run", baseline=folder / "first", **options)


def checked_model(folder):
    pool = {"layout": "NCHW", "window": 2, "stride": 2}
    layer = case(None, None, "max", shape=[1, 8, 6, 6], pool=pool).op
    (folder / "model.onnx").write_bytes(onnx_model.MODEL.generate(layer).source)
    conformance.check(
        folder / "model.onnx", backends="onnxruntime", quiet=True, jobs=1, out=folder / "run"
    )


def always_seven(folder):
    command = f"[{sys.executable}, {write(folder / 'seven.py', ALWAYS_SEVEN)}, '{{outputs}}']"
    tool = write(
        folder / "tool.yaml", f"backend: {{name: tool, format: stablehlo, command: {command}}}"
    )
    cases = write(folder / "layers.yaml", DERIVATIVE_AND_MEAN)
    conformance.run(cases, str(tool), out=folder / "run", shrink_time=0)
