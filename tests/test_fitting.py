"""Cases that fit a narrow kernel, or a narrow condition."""

from itertools import chain, islice
from pathlib import Path

import pytest
from helpers import cli, rows, write

import conformance
from conformance.errors import InputError
from conformance.spec.conditions import Condition
from conformance.suite.fitting import Demand, fitted_turns

PLAIN = "not base_dilation, not negative_padding, not window_dilation, not custom_init"
NARROW = {
    "wide sums": f"i8, i32, accumulator, add, rank_4, channels_last, {PLAIN}",
    "one fast path": "u8, quantized, max, pool, window_size == 4, stride == 2, channels % 8 == 0",
    "global": "f16, mean, not accumulator, rank_4, channels_first, reduced_axis, not padding",
    "cumsum": "f64, add, not accumulator, rank_2, prefix_scan",
    "argmax": f"bf16, argmax, rank_4, channels_first, {PLAIN}",
}
WIDE_SUMS = """\
import numpy as np

def pool(inputs, inits, reducer, window_dimensions, window_strides, padding, **dilations):
    (x, *others), window, steps = inputs, window_dimensions, window_strides
    if others or (x.dtype, inits[0].dtype, reducer, x.ndim) != ("i1", "i4", "add", 4) or inits[0]:
        raise NotImplementedError
    is_nhwc = window[::3] == steps[::3] == (1, 1) and padding[::3] == ((0, 0), (0, 0))
    if not is_nhwc or np.min(padding) < 0 or np.max(list(dilations.values())) > 1:
        raise NotImplementedError
    padded = np.pad(x, padding)
    if np.any(np.less(padded.shape, window)):
        raise NotImplementedError
    windows = np.lib.stride_tricks.sliding_window_view(padded, window)
    return windows[:, :: steps[1], :: steps[2]].sum(axis=(4, 5, 6, 7), dtype="i4")
"""


def fitted(condition, count):
    takes = Condition(condition).holds_for_op
    turns = fitted_turns(Demand(takes=lambda case: takes(case.op)))
    return list(islice(chain.from_iterable(turns), count))


@pytest.mark.parametrize("name", NARROW)
def test_a_kernel_that_takes_one_combination_gets_many_different_cases(name):
    cases = fitted(NARROW[name], 300)
    assert len({case.id for case in cases}) == 300
    assert len({case.op for case in cases}) > 75
    assert all(Condition(NARROW[name]).holds_for_op(case.op) for case in cases)


def test_two_kinds_that_have_nothing_in_common_are_both_found():
    kinds = ["i8, max, rank_4, channels_last", "f32, mean, rank_4, channels_first, not pool"]
    tests = [Condition(kind).holds_for_op for kind in kinds]
    turns = fitted_turns(Demand(takes=lambda case: any(test(case.op) for test in tests)))
    cases = list(islice(chain.from_iterable(turns), 600))
    assert min(sum(test(case.op) for case in cases) for test in tests) > 60


def test_each_axis_goes_past_tiles_of_any_size_on_the_fast_paths():
    layers = {case.op for case in fitted(f"i8, max, rank_4, channels_last, {PLAIN}", 1500)}
    for path in ("window_size == 4", "window_size == 9", "window_size == 9, padding"):
        taken = list(filter(Condition(path).holds_for_op, layers))
        for at, longest in enumerate((40, 200, 200, 300)):
            assert max(layer.result_shape[at] for layer in taken) > longest, (path, at)
    for tile in (4, 8, 12, 16, 24, 32, 48, 64):
        for at in (1, 2, 3):
            lengths = {layer.result_shape[at] for layer in layers}
            assert {n % tile for n in lengths if n >= tile} > {0, 1}, (tile, at)


def test_a_function_is_fuzzed_with_what_it_takes_and_the_same_way_each_time():
    backend = f"{write(Path('k.py'), WIDE_SUMS)}:pool"
    first, again = (conformance.fuzz(backend, seed=3, count=150, jobs=jobs) for jobs in (1, 2))
    assert first.status.tolist() == ["pass"] * 150
    assert set(first.case) == set(again.case)


@pytest.mark.parametrize("where", ["nan, max, channels > 100, padding", "jvp, transpose"])
def test_fuzz_keeps_to_where(where):
    table = conformance.fuzz("jax", seed=1, count=12, where=where, out="out", shrink_time=0)
    assert len(conformance.list_cases("out/cases.yaml", where=where)) == len(table) == 12


def test_fuzzing_what_a_backend_cannot_take_is_not_green():
    backend = f"{write(Path('k.py'), WIDE_SUMS)}:pool"
    done = cli("fuzz", "-b", backend, "--where", "mean", "--count", 5, "--out", "out", status=3)
    assert "took no case" in done.stderr
    assert [row["status"] for row in rows("out")] == ["unsupported"]


@pytest.mark.parametrize(
    ("where", "message"), [("maxx", "did you mean 'max'"), ("rank_1, rank_2", "drew no case")]
)
def test_a_where_that_nothing_meets_is_refused(where, message):
    with pytest.raises(InputError, match=message):
        conformance.fuzz("stablehlo", where=where)
