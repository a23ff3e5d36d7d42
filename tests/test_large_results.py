"""The oracle's short cuts for large cases change no verdict."""

from dataclasses import replace

import pytest
from helpers import case
from planted import PLANTED

from conformance.spec import pieces, reduction
from conformance.spec.judge import Oracle
from conformance.suite import patterns


def verdicts(kernel, cases):
    for sample in cases:
        if outputs := kernel.attempt(sample).outputs:
            verdict = sample.oracle().judge(outputs)
            yield verdict.status, set(verdict.differences), verdict.index, verdict.allowed


@pytest.mark.parametrize("name", ["swapspadding", "dropsinit", "always_counts_padding"])
def test_judging_in_pieces_gives_the_verdicts_of_judging_at_once(name, monkeypatch):
    kernel = PLANTED[name]
    cases = [sample for sample in kernel.draw(5, 300) if sample.layer.input_size < 300]
    at_once = list(verdicts(kernel, cases))
    monkeypatch.setattr(pieces, "MOST_READ", 12)
    assert sum(len(list(pieces.by_outputs(c.layer.window))) > 1 for c in cases) > 30
    assert sum(status == "mismatch" for status, *_ in at_once) > 5
    assert list(verdicts(kernel, cases)) == at_once


def test_a_long_window_is_summed_in_pieces():
    sample = case("ones", [3 * 2**18], shape=[3 * 2**18], dtype="i32")
    assert len(list(pieces.by_taps(sample.layer.window))) == 4
    assert sample.oracle().reference[0].tolist() == [3 * 2**18]


@pytest.mark.parametrize("pattern", ["count", "random", "with_nan"])
def test_a_pattern_does_not_depend_on_its_blocks(pattern, monkeypatch):
    sample = case(pattern, [2], shape=[300_000], dtype="c64")
    (in_blocks,) = sample.inputs()
    monkeypatch.setattr(patterns, "_BLOCK", 300_000)
    assert sample.inputs()[0].tobytes() == in_blocks.tobytes()


@pytest.mark.parametrize(
    ("dtype", "reducer", "init", "data"),
    [
        ("f32", "add", 3, "scattered"),
        ("i32", "add", -7, "scattered"),
        ("c64", "add", "2j", "scattered"),
        ("f64", "mul", -1.001, "ones"),
        ("f64", "logaddexp", 9, "random"),
    ],
)
def test_one_init_too_many_in_a_scan_needs_no_search(dtype, reducer, init, data, monkeypatch):
    scan = {"shape": [2000], "dtype": dtype, "init": init}
    sample = case(data, [2000], reducer, padding=[[1999, 0]], **scan)
    # The same windows with one more place of padding, which holds init.
    longer = replace(sample, op=case(data, [2001], reducer, padding=[[2000, 0]], **scan).op)
    (result,) = Oracle(longer.op, sample.inputs()).reference
    with monkeypatch.context() as patched:
        patched.setattr(reduction.Reduction, "_by_difference", None)  # the search starts there
        verdict = sample.oracle().judge([result])
    assert verdict.status == "divergent"
    result[1500] = 10**8
    wrong = sample.oracle().judge([result])
    assert (wrong.status, wrong.index) == ("mismatch", (1500,))
