"""A user's own kernel: as a pool, under a name, from a backend file, and in the nightly matrix."""

import subprocess
import sys
from pathlib import Path

import pytest
from helpers import case, cli, kernel, read_json, rows, write

import conformance
from conformance.backends.choose import resolve
from conformance.errors import InputError
from conformance.triage.rule_files import shipped_cases

ECHO = """\
def pool(x, reducer, window, stride, padding, dilation, ceil_mode, count_include_pad, quantization):
    geometry = window, stride, padding, dilation, ceil_mode
    raise NotImplementedError(f"{x.shape} {(reducer, *geometry, count_include_pad, quantization)}")
"""
ODD = """\
import ctypes, os
import numpy as np

def overreads(inputs, **_):
    (x,) = inputs
    assert x.ctypes.data % 16 == 0
    ctypes.string_at(x.ctypes.data, x.nbytes + 1)
    return [x.copy()]

def from_the_environment(inputs, **_):
    return [np.full_like(inputs[0], float(os.environ.get("ANSWER", "1")))]
"""
ONE = "- {name: one, data: [1], reducer: max, window_dimensions: [1]}\n"


def test_a_pool_is_passed_in_its_own_words():
    keys = {"window": [3, 2], "stride": 2, "padding": [1, 0], "ceil_mode": True}
    int8 = {"dtype": "i8", "quantization": {"scale": 0.5, "zero_point": -3}, "shape": [1, 6, 5, 4]}
    cases = [
        case(
            "count",
            None,
            "mean",
            layout,
            pool=keys | {"layout": layout},
            count_include_pad=True,
            **int8,
        )
        for layout in ("NHWC", "NCHW")
    ]
    with pytest.warns(UserWarning, match="took no case"):
        table = conformance.run(cases, f"{write(Path('k.py'), ECHO)}:pool,takes=pool,layout=NHWC")
    assert table.set_index("case").detail.to_dict() == {
        "NHWC": "NotImplementedError: (1, 6, 5, 4) "
        "('mean', (3, 2), (2, 2), ((1, 1), (0, 0)), (1, 1), True, True, (0.5, -3))",
        "NCHW": "it is no NHWC pool",
    }


def test_a_pool_without_takes_is_told_what_to_add():
    done = cli(
        "run", write(Path("c.yaml"), ONE), "-b", f"{write(Path('k.py'), ECHO)}:pool", status=3
    )
    assert "add `takes=pool,layout=NHWC`" in done.stderr


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("takes=pool", "needs a `layout`"),
        ("layout=NHWC", "only a function that takes a pool"),
        ("takes=pools", "did you mean 'pool'"),
        ("nme=a", "did you mean 'name'"),
        ("name=../a", "a name may hold"),
    ],
)
def test_mistakes_after_a_function(settings, message):
    with pytest.raises(InputError, match=message):
        resolve(f"{kernel('plain')},{settings}")


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("~no_such_user/k.py:f", "k.py: no such file"),
        ("~no_such_user/b.yaml", "b.yaml: No such file"),
        ("k.py:f,folder=~no_such_user", "k.py: no such file"),
    ],
)
def test_an_unknown_users_home_is_a_folder_that_does_not_exist(spec, message):
    with pytest.raises(InputError, match=message):
        resolve(spec)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ("files: ~no_such_user/lib.so", "lib.so: no such file"),
        ("python: ~no_such_user/python", "no such interpreter"),
        ("env: {A=B: 1}", "'A=B' is no name of a variable"),
        ('env: {A: "\\0"}', "zero byte"),
    ],
)
def test_mistakes_in_a_backend_file_have_their_line(fields, message):
    file = write(Path("b.yaml"), f"backend:\n  function: {kernel('plain')}\n  {fields}\n")
    with pytest.raises(InputError, match=f"b.yaml:3: .*{message}"):
        resolve(str(file))


def test_names_and_environments_tell_two_runs_of_one_function_apart():
    function = f"{write(Path('odd.py'), ODD)}:from_the_environment"
    backends = [f"{function},name=plain", f"{function},name=two,env.ANSWER=2"]
    table = conformance.run(write(Path("c.yaml"), ONE), backends, out="out", shrink_time=0)
    assert table.set_index("target").status.to_dict() == {"plain": "pass", "two": "mismatch"}
    (finding,) = read_json("out", "findings.json")
    script = subprocess.run([sys.executable, Path("out", finding["repro"])], capture_output=True)
    assert b"AssertionError: 2.0" in script.stderr
    assert len(conformance.resume("out")) == 2


def test_a_read_past_the_input_crashes_that_case():
    cases = [case("count", [1], "max", str(n), shape=[n]) for n in (4, 1024)]
    function = f"{write(Path('odd.py'), ODD)}:overreads"
    table = conformance.run(cases, function, shrink_time=0)
    assert table.signal.tolist() == ["SIGSEGV"] * 2


def test_a_backend_file_names_a_function():
    Path("own").mkdir()
    write(Path("own/odd.py"), ODD)
    library = write(Path("own/lib.so"), "first build")
    text = (
        "backend: {function: odd.py:from_the_environment, name: mine, env: {ANSWER: 0.0}, "
        "tolerate: zero_sign, limits: {integer: floats only}, files: [lib.so], version: 7}"
    )
    cases = [case([-0.0], [1], "max", "zero"), case([1], [1], "max", "whole", dtype="i8")]
    conformance.run(cases, str(write(Path("own/b.yaml"), text)), out="out")
    seen = {row["case"]: (row["target"], row["version"], row["status"]) for row in rows("out")}
    assert seen == {"zero": ("mine", "7", "divergent"), "whole": ("mine", "7", "unsupported")}
    write(library, "second build")
    assert "has been edited" in cli("resume", "out", status=2).stderr


def test_flags_reach_the_compilers():
    sample = shipped_cases()["known:xla-large-nan-dropped"]
    without_ynn = "jax==0.10.2,flags=--xla_cpu_experimental_ynn_fusion_type=,name=plain"
    backends = ["jax==0.10.2,name=stock", without_ynn, "iree,flags=--no-such-flag,name=odd"]
    table = conformance.run([sample], backends, shrink_time=0).set_index("backend")
    assert table.status.to_dict() == {"stock": "mismatch", "plain": "pass", "odd": "error"}
    assert table.known_issue["stock"] == "xla-large-nan-dropped"
    assert "no-such-flag" in table.detail["odd"]


def test_the_nightly_matrix_takes_a_users_backend_cases_and_rules():
    Path("ci").mkdir()
    write(Path("ci/odd.py"), ODD)
    write(Path("ci/cases.yaml"), ONE)
    rule = {
        "id": "ours",
        "backend": "mine",
        "when": "rank >= 0",
        "symptom": {"status": ["mismatch", "accepted_invalid", "error"]},
        "reason": "It ignores its input.",
        "example": {"data": [5], "reducer": "max", "window_dimensions": [1]},
    }
    write(Path("ci/rules.yaml"), str({"issues": [rule]}))
    matrix = (
        "fuzz_count: 5\ncases: cases.yaml\nknown_issues: [rules.yaml]\n"
        "matrix: {own: {backends: [odd.py:from_the_environment,name=mine,env.ANSWER=%s]}}"
    )
    file = write(Path("ci/nightly.yaml"), matrix % 1)
    cli("nightly", "--matrix", file, "--cell", "own", "--seed", 1, status=0)
    write(file, matrix % 2)
    assert "one: pass -> mismatch" in cli("nightly", "--matrix", file, "--seed", 1, status=1).stdout
