import math
from pathlib import Path

import numpy as np
import pytest
from helpers import write
from hypothesis import given
from hypothesis import strategies as st

from conformance.errors import InputError
from conformance.spec.judge import Oracle
from conformance.suite.loader import load

STEM = "{layout: NHWC, window: 3, stride: 2, padding: 1}"
STEM_IN_FULL = """window_dimensions: [1, 3, 3, 1]
  window_strides: [1, 2, 2, 1]
  padding: [[0, 0], [1, 1], [1, 1], [0, 0]]"""


def loaded(keys, shape="[1, 8, 8, 3]", reducer="max"):
    text = f"- name: one\n  shape: {shape}\n  reducer: {reducer}\n  {keys}\n"
    (case,) = load([write(Path("c.yaml"), text)])
    return case


@pytest.mark.parametrize(
    "keys",
    [
        f"pool: {STEM}",
        "pool: {data_format: channels_last, kernel_size: [3, 3], strides: [2], padding: [1, 1]}",
        "pool: {layout: nhwc, ksize: [1, 3, 3, 1], strides: [1, 2, 2, 1], padding: [[1, 1]]}",
        "pool: {layout: NHWC, window: 3, stride: 2, padding: 1, dilation: 1, ceil_mode: False}",
        "pool:\n    layout: NHWC\n    window_shape: (3, 3)\n    strides: (2,)\n"
        "    padding: ((1, 1), (1, 1))",
        "window_dimensions: (1, 3, 3, 1)\n  strides: (1, 2, 2, 1)\n"
        "  padding: [(0, 0), (1, 1), (1, 1), (0, 0)]",
    ],
)
def test_every_spelling_of_a_pool_is_the_same_case(keys):
    assert loaded(keys, shape="(1, 8, 8, 3)").id == loaded(STEM_IN_FULL).id


@pytest.mark.parametrize(
    ("pool", "window", "padding"),
    [
        ("layout: NCHW, window: global", (1, 1, 8, 3), [(0, 0), (0, 0)]),
        ("layout: NCHW, window: 2, stride: 1, padding: SAME", (1, 1, 2, 2), [(0, 1), (0, 1)]),
        ("layout: NCHW, window: 2, stride: 1, padding: SAME_LOWER", (1, 1, 2, 2), [(1, 0), (1, 0)]),
        ("layout: NCHW, window: 3, stride: 2, ceil_mode: true", (1, 1, 3, 3), [(0, 1), (0, 0)]),
        ("layout: NCHW, window: 1, stride: 1, padding: [1, 2]", (1, 1, 1, 1), [(1, 1), (2, 2)]),
    ],
)
def test_the_attributes_of_a_pool(pool, window, padding):
    attributes = loaded(f"pool: {{{pool}}}").op.attributes
    assert (attributes.window_dimensions, list(attributes.padding[2:])) == (window, padding)


@given(st.integers(1, 12), st.integers(1, 5), st.integers(1, 4), st.integers(1, 2), st.data())
def test_ceil_mode_gives_the_length_that_pytorch_documents(size, window, stride, dilation, data):
    padding = data.draw(st.integers(0, window // 2))
    length = math.ceil((size + 2 * padding - dilation * (window - 1) - 1) / stride + 1)
    if (length - 1) * stride >= size + padding:
        length -= 1
    steps = f"window: {window}, stride: {stride}, dilation: {dilation}, padding: {padding}"
    case = loaded(f"pool: {{layout: NCHW, {steps}, ceil_mode: true}}", shape=[1, 1, size])
    assert case.op.result_shape == (1, 1, max(0, length))


@pytest.mark.parametrize("shape", [[3, 4], [3, 1], [3, 0]])
@pytest.mark.parametrize("reverse", [False, True])
@pytest.mark.parametrize("exclusive", [False, True])
def test_a_scan_is_numpys_cumsum(shape, reverse, exclusive):
    keys = f"scan: {{axis: -1, reverse: {reverse}, exclusive: {exclusive}}}"
    case = loaded(keys, shape, "add")
    (x,) = case.inputs()
    right = np.cumsum(x[:, ::-1], 1)[:, ::-1] if reverse else np.cumsum(x, 1)
    assert np.array_equal(Oracle(case.op, [x]).reference[0], right - x if exclusive else right)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("pool: {layout: NHWC, window: 3}", "no `stride`, and frameworks differ"),
        ("pool: {window: 3, stride: 1}", "add `layout: NHWC` or `layout: NCHW`"),
        ("pool: {layout: NCHW, window: [1, 3, 3, 1], stride: 1}", "is `layout` right?"),
        ("pool: {layout: NHWC, window: 0, stride: 1}", "window must be positive"),
        ("pool: {layout: NHWC, window: 2, ksize: 2, stride: 1}", "gives `window` a second time"),
        ("pool: {layout: NHWC, window: 2, stride: 1, padding: [0, 0, 1, 1]}", "write pairs"),
        ("pool: {layout: NHWC, window: (3, 3), stride: 1}", "write window with [ ]"),
        (f"padding: SAME\n  pool: {STEM}", "`padding` cannot go beside it"),
        ("kernel_size: (3, 3)", "write `pool: {layout: NHWC, window: [3, 3], stride: 1}`"),
        ("window_dimensions: [3, 3]", "write `pool: {layout: NHWC, window: [3, 3], stride: 1}`"),
        ("scan: {reverse: true}", "add `axis: -1`"),
        ("scan: {axis: 4}", "has no axis 4"),
    ],
)
def test_what_is_ambiguous_gets_the_line_to_write(keys, message):
    with pytest.raises(InputError, match=r"^c\.yaml:4: ") as error:
        loaded(keys)
    assert message in str(error.value)


def test_every_faulty_case_is_reported_at_once():
    text = (
        "defaults: {shape: [4], reducer: max, window_dimensions: [2]}\ncases:\n"
        "- {name: a, pading: SAME, sede: 1}\n- {name: b}\n- {name: c, dtype: f33}\n"
    )
    files = write(Path("a.yaml"), text), write(Path("b.yaml"), "cases: []")
    with pytest.raises(InputError) as error:
        load(files)
    places = [line.partition(": ")[0] for line in str(error.value).splitlines()]
    assert sorted(places) == ["a.yaml:3", "a.yaml:3", "a.yaml:5", "b.yaml:1"]
