"""Kernels that misuse memory, or keep something from one call to the next."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from helpers import case, read_json, write

import conformance
from conformance.backends.last_words import LastWords
from conformance.backends.user.watched import Watch
from conformance.suite.loader import load

KERNELS = """\
import ctypes, os
import numpy as np

poisoned = False
sizes = set()

def spills(inputs, **_):
    (x,) = inputs
    if x.size == 3:
        raise NotImplementedError
    result = np.empty_like(x)
    result[...] = x
    if x.size == 5:
        ctypes.memset(result.ctypes.data, 0, result.nbytes + 200)
    return result.copy()

def breaks_the_next_call(inputs, window_strides, **_):
    global poisoned
    if poisoned and inputs[0].size == 3:
        os.abort()
    if inputs[0].size == 3:
        raise NotImplementedError
    poisoned |= window_strides != (1,)
    return inputs[0][:: window_strides[0]].copy()

def needs_two_earlier_calls(inputs, **_):
    is_wrong = sizes >= {4, 9}
    sizes.add(inputs[0].size)
    return inputs[0] + is_wrong
"""


def copies(*sizes):
    return [case("count", [1], "max", f"size_{size}", shape=[size]) for size in sizes]


def run(function, cases):
    backend = f"{write(Path('k.py'), KERNELS)}:{function}"
    table = conformance.run(cases, backend, out="out", jobs=1).set_index("case")
    return table, read_json("out", "findings.json")


def test_a_write_past_a_result_is_blamed_on_its_own_call():
    table, _ = run("spills", copies(4, 5, 3, 6))
    assert table.status.tolist() == ["pass", "error", "unsupported", "pass"]
    assert "past the end of an array (by 200 bytes)" in table.detail["size_5"]


def test_a_crash_in_a_declined_call_names_the_earlier_call_that_caused_it():
    strided = case("count", [1], "max", "strided", shape=[40], window_strides=[5])
    _, (finding,) = run("breaks_the_next_call", [*copies(7, 8), strided, *copies(9, 10, 11, 3)])
    assert (finding["shows"], finding["trigger"]) == ("in company", "an earlier call with a stride")
    culprit, _ = load([Path("out", finding["minimal"])])
    assert culprit.layer.attributes.window_strides == (2,)
    assert subprocess.run([sys.executable, Path("out", finding["repro"])]).returncode == -6


def test_the_sequence_is_a_shortest_one():
    _, (finding,) = run("needs_two_earlier_calls", copies(*range(2, 30)))
    calls = load([Path("out", finding["minimal"])])
    assert [call.layer.input_shape for call in calls] == [(4,), (9,), (1,)]
    assert len(finding["cases"]) == 20
    assert subprocess.run([sys.executable, Path("out", finding["repro"])]).returncode == 1


def test_watched_arrays_behave_as_any_others():
    with pytest.raises(ZeroDivisionError), Watch() as watch:
        kept, grown = np.zeros(1000), np.arange(3)
        grown.resize(5000, refcheck=False)
        many = [np.full(100, n) for n in range(40)]
        np.add(np.ones(4), 1 / 0)  # which frees an array while the exception is on its way
    assert watch.overrun() == 0
    for _ in range(3):
        with Watch():
            np.ones(1000)
    assert not kept.any() and grown[:4].tolist() == [0, 1, 2, 0]
    assert [int(array[-1]) for array in many] == list(range(40))
    assert kept.ctypes.data % 16 == 0


def test_a_sanitizers_report_is_kept_whatever_was_printed_around_it():
    frames = "".join(f"    #{n} 0x1 in function_{n} file.c:{n}\n" for n in range(80))
    report = f"==1==ERROR: AddressSanitizer: overflow\n{frames}\nSUMMARY: at file.c:0\n"
    output = ("noise\n" * 2000 + report + "legend\n" * 2000).encode()
    last_words = LastWords()
    for start in range(0, len(output), 777):
        last_words.add(output[start : start + 777])
    assert str(last_words).splitlines()[:3] == ["at file.c:0", *report.splitlines()[:2]]
