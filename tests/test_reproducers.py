"""A finding's files: the script, the smallest case and the report."""

import re
import shutil
import sys
from collections import Counter
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import kernels
import layer_kernels
import ml_dtypes
import msgspec
import numpy as np
import pytest
import surrounding_kernels
import surrounding_mistakes
from helpers import (
    TESTS,
    call,
    case,
    cli,
    kernel,
    made_up_row,
    random_cases,
    read_json,
    rows,
    write,
)
from reproducer_helpers import assert_is_plain, by_hand

import conformance
from conformance.backends.choose import resolve
from conformance.backends.scripting import result_names
from conformance.errors import InputError
from conformance.generators.python_data import ArrayWriter
from conformance.generators.python_layout import wrapped
from conformance.records.finding import Finding
from conformance.report.bug_report import bug_report
from conformance.runner.attempt import Attempt, Ending
from conformance.runner.executor import Job
from conformance.runner.local import LocalExecutor
from conformance.runner.rows import judged_row
from conformance.spec.differences import TOLERABLE
from conformance.suite.loader import load
from conformance.suite.writer import case_fields, to_yaml
from conformance.triage.checks import Checks
from conformance.triage.reproducer import SCRIPT, Reproduction

# The checks agree with the judge


def checks_of(sample, row, tolerated):
    """A function that says whether the script's assertions fail for some results."""
    arrays = ArrayWriter(most_lines=5)
    code = compile(
        "\n".join(wrapped(Checks(sample, row, tolerated).lines(arrays, True))), "", "exec"
    )
    for name, content in arrays.files.items():
        Path(name).write_bytes(content)

    def fail(outputs):
        names = dict(zip(result_names(sample.layer), outputs, strict=True))
        try:
            with np.errstate(all="ignore"):
                exec(code, {"np": np, "ml_dtypes": ml_dtypes, "HERE": Path(), **names})
        except AssertionError:
            return True
        return False

    return fail


def agreement(samples, results_of, tolerated=(), backend="jax"):
    """Each wrong result's script is held against that result, and against every other kernel's."""
    seen = Counter()
    for sample in samples:
        with np.errstate(all="ignore"):
            results = {b"".join(map(np.ndarray.tobytes, x)): x for x in results_of(sample)}.values()
        attempts = (Attempt(Ending.RAN, outputs=outputs) for outputs in results)
        judged = [judged_row(sample, resolve(backend), "", x, tolerated) for x in attempts]
        for row in [row for row in judged if row.failed][:3]:
            fail = checks_of(sample, row, tolerated)
            for other, outputs in zip(judged, results, strict=True):
                failed = fail(outputs)
                if other is row or not other.failed:
                    assert failed == other.failed, (case_fields(sample, Path()), row, other)
                seen[str(other.status), failed] += 1
    return seen


def assert_nearly_all_others_fail(seen):
    assert seen["mismatch", False] <= 0.03 * seen["mismatch", True], seen


def of_whole_op_kernels(sample):
    for function in (*kernels.LEGAL.values(), *kernels.WRONG.values()):
        try:
            yield call(function, sample, sample.inputs())
        except FloatingPointError:
            continue


def is_small(sample):
    window = sample.layer.window
    return (
        window.size <= 12
        and 0 < np.prod(window.output_shape) <= 24
        and sample.layer.input_size < 200
    )


@pytest.mark.parametrize("tolerated", [(), TOLERABLE], ids=["strictly", "with_tolerance"])
def test_checks_agree_with_the_judge_on_the_op(tolerated):
    seen = agreement(filter(is_small, random_cases(6, 400)), of_whole_op_kernels, tolerated)
    assert seen["mismatch", True] > 200 and seen["divergent", False] > 20, seen
    assert_nearly_all_others_fail(seen)


def test_checks_agree_with_the_judge_on_means():
    def results_of(sample):
        taps = layer_kernels.gather(sample.op, *sample.inputs())
        functions = layer_kernels.LEGAL | layer_kernels.WRONG
        return [[function(sample.op, taps)] for function in functions.values()]

    seen = agreement(filter(is_small, layer_kernels.random_layers(5, 1000)), results_of)
    assert seen["mismatch", True] > 100 and seen["pass", False] > 100, seen
    assert_nearly_all_others_fail(seen)


def test_checks_agree_with_the_judge_on_derivatives():
    def results_of(sample):
        arguments = sample.op, sample.inputs(), sample.directions(), sample.op.input_shape
        functions = surrounding_kernels.LEGAL | surrounding_mistakes.WRONG
        return [function(*arguments) for function in functions.values()]

    def is_wanted(layer):
        is_runnable = surrounding_kernels.can_run(layer) and surrounding_kernels.is_small(
            layer, 100
        )
        return layer.derivative and is_runnable and not layer.dynamic

    seen = agreement(surrounding_kernels.random_layers(5, 200, is_wanted), results_of)
    assert seen["mismatch", True] > 200 and seen["divergent", False] > 20, seen
    assert_nearly_all_others_fail(seen)


def test_checks_count_in_int8_steps():
    sample = case([0, 100, 255], [2], "max")  # so a step is 1
    results = [[np.array([100 + off, 255], "f4")] for off in (0, 1.5, -1.5, 1.6, -1.6)]
    seen = agreement([sample], lambda _: results, backend="tflite-int8")
    assert seen == {("pass", False): 6, ("mismatch", True): 4}


def test_init_may_come_very_often_in_a_long_window():
    sample = case("zeros", [100], shape=[100], dtype="i32", init=2)
    seen = agreement([sample], lambda _: [[np.array([n], "i4")] for n in (2, 500, 0, 3, 530)])
    assert seen == {("pass", False): 3, ("divergent", False): 3, ("mismatch", True): 9}


def test_a_tied_gradient_must_add_up():
    sample = case([1, 1], [2], "max", derivative="vjp", cotangent=[10])
    results = [[np.array(pair, "f4")] for pair in ([10, 0], [0, 10], [5, 5], [10, 10], [0, 0])]
    seen = agreement([sample], lambda _: results)
    assert seen == {("pass", False): 2, ("divergent", False): 4, ("mismatch", True): 4}


def test_a_saturated_sum_is_told_from_a_wrong_one():
    sample = case([100, 100, -100, -90], [4], dtype="i8")
    seen = agreement([sample], lambda _: [[np.array([n], "i1")] for n in (5, -1, 10, 100)])
    assert seen == {("pass", False): 2, ("divergent", False): 2, ("mismatch", True): 4}


# Each route's script makes the calls that its runtime makes

POOL = {"pool": {"layout": "NHWC", "window": 2, "stride": 1}, "shape": [1, 3, 3, 2]}
PADDED = {**POOL, "pool": {**POOL["pool"], "padding": "SAME"}, "count_include_pad": False}
STEPS = [{"reverse": 1}, {"pad": {"padding": [[0, 0], [1, 0], [0, 0], [0, 0]], "value": 3}}]
LAYERS = {
    "max": case("scattered", None, "max", **POOL),
    "dynamic": case("scattered", None, "max", **POOL, dynamic=[0]),
    "argmax": case("scattered", [2], "argmax", shape=[4], dtype=["bf16", "i32"]),
    "complex": case("scattered", [2], shape=[4], dtype="c64", init=2, init_as="argument"),
    "unsigned": case("scattered", [2], "min", shape=[4], dtype="u64"),
    "quantized": case("scattered", None, "mean", **PADDED, dtype="i8"),
    "everything": case(
        *("random", None, "mean"),
        **PADDED,
        before=STEPS,
        derivative="vjp",
        dynamic=[0],
        sharded={"axis": 3, "devices": 2},
    ),
    "jvp": case(
        "random", [2], "max", shape=[4], derivative="jvp", sharded={"axis": 0, "devices": 2}
    ),
    "nchw": case("scattered", [1, 1, 2], "max", shape=[2, 1, 4], dynamic=[0]),
    "invalid": case("count", [2], shape=[4], window_strides=[0], invalid="C7"),
}
# The routes that need TensorFlow take long to start. Their known faults try their scripts.
WORKING = {
    "jax,flags=--xla_cpu_enable_fast_math=false": "argmax everything",
    "jax": "complex unsigned quantized invalid",
    "jax-eager": "jvp",
    "jax-vmap": "jvp dynamic",
    "stablehlo": "max argmax complex unsigned invalid",
    "mhlo": "max invalid",
    "litert-pool,delegates=off": "quantized dynamic",
    "iree": "argmax",
    "onnxruntime": "nchw",
    "tvm": "max dynamic",
    "tvm-tflite": "max",
}


@pytest.mark.parametrize("spec", WORKING)
def test_a_script_passes_where_its_route_works(spec):
    backend, executor = resolve(spec), LocalExecutor(1, 120, None)
    try:
        for sample in map(LAYERS.get, WORKING[spec].split()):
            ((_, attempt),) = executor.execute(backend, [Job([sample])])
            row = judged_row(sample, backend, "", attempt, ())
            assert row.status.works, row
            printed = partial(executor.printed, backend, backend.program(sample.op))
            for script in Reproduction(backend, sample, row, printed=printed).scripts():
                text = script.files[SCRIPT].decode()
                assert_is_plain(text, backend.family)
                ran = executor.run_script(backend, SCRIPT, script.files)
                assert ran.ending == Ending.RAN, f"{text}\n{ran}"
    finally:
        executor.close()


# Findings


def only_finding(cases, backend, **options):
    conformance.run(cases, backend, out="out", **options)
    (finding,) = read_json("out", "findings.json")
    return finding


def text_of(finding, key):
    return Path("out", finding[key]).read_text()


def test_a_known_fault_on_a_large_input_is_shown_by_one_nan():
    finding = only_finding(None, "jax==0.10.2", names=["xla-large-nan-dropped"])
    script = text_of(finding, "repro")
    assert re.search(
        r'\nx = np.ones\(\d+, "float32"\)\nx\[\d+\] = np.nan\ny = ',
        script,
    )
    assert re.search(r"\nassert np.isnan\(y\[\d+\]\), y\[\d+\]\n$", script)
    assert re.search(r"data: \{fill: 1.0, except: \{\d+: nan\}\}\n$", text_of(finding, "minimal"))
    report = text_of(finding, "report")
    for line in ("**Class:** wrong answer", "**Owner:** openxla/xla", "**Fixed in:** 0.12.1"):
        assert line in report


def test_a_script_and_a_report_are_ready_to_file():
    source = f"import sys\nsys.path.append({str(TESTS)!r})\nfrom kernels import %s as mine\n"
    write(Path("mine.py"), source % "dropsnan")
    sample = case([1, "nan", 3], [2], "max")
    finding = only_finding([sample], ["mine.py:mine", kernel("plain")])
    report = text_of(finding, "report")
    assert "**Expected:** nan" in report and "| plain |  | pass |" in report
    assert text_of(finding, "repro") in report
    assert_is_plain(text_of(finding, "repro"), "mine")
    assert "AssertionError" in by_hand(Path("out", finding["repro"])).stderr
    write(Path("mine.py"), source % "plain")
    shutil.rmtree("__pycache__", ignore_errors=True)
    assert by_hand(Path("out", finding["repro"])).returncode == 0


@pytest.mark.parametrize("name", ["exits_quietly", "refuses_all"])
def test_a_script_fails_for_a_quiet_exit_and_for_an_unrelated_refusal(name):
    backend = kernel(name, "unruly.py")
    finding = only_finding(None, backend, names=["verify_stride_zero"], shrink_time=0)
    assert by_hand(Path("out", finding["repro"])).returncode == 1


MISBEHAVING = """\
import ctypes, os
import numpy as np

def right(x, **_): return x.copy()
def wrong(x, **_): return x + 1
def reads_on(x, **_): return x + 0 * len(ctypes.string_at(x.ctypes.data, x.nbytes + 32))
def spoils(x, **_):
    y, x[...] = x.copy(), 0
    return y
def overrun(y):
    ctypes.memset(y.ctypes.data + y.nbytes, 0, 4)
    return y
def writes_on(x, **_): return overrun(np.full(x.shape, x, x.dtype))
def writes_past_a_copy(x, **_): return overrun(x.copy())
def writes_nothing(x, **_): return np.empty_like(x)
def gives_two(x, **_): return [x, x]
def gives_text(x, **_): return np.full(x.shape, "7")
def spoils_and_is_wrong(x, **_): return spoils(x) + 1
class BadResultError(Exception): pass
def raises_a_namesake(x, **_): raise BadResultError(f"of {os.getpid()}")
def needs_a_preload(x, **_):
    return x + (b"MALLOC_ARENA_MAX=3" in open("/proc/self/environ", "rb").read())
windows = []
def remembers(x, window, **_):
    windows.append(window)
    return np.array([[[x.max() + (windows[:-1].count((2,)) > 0)]]], x.dtype)
"""
NAMES = ("guarded", "deepcopy", "with_margin", "Watch", "subprocess")


def pool_function(name, file="pools.py"):
    return f"{write(Path(file), MISBEHAVING)}:{name},takes=pool,layout=NHWC"


@pytest.mark.parametrize(
    ("name", "aids", "message"),
    [
        ("wrong", [], "AssertionError"),
        ("reads_on", ["guarded"], None),
        ("spoils", ["deepcopy"], "overwrote its caller's x"),
        ("writes_on", ["with_margin"], "wrote past the end"),
        ("writes_past_a_copy", ["Watch"], "wrote past the end"),
        ("writes_nothing", ["with_margin"], "AssertionError"),
        ("gives_two", [], "values to unpack"),
        ("gives_text", [], "AssertionError"),
        ("spoils_and_is_wrong", ["deepcopy"], "overwrote its caller's x"),
        ("raises_a_namesake", [], "BadResultError"),
        ("needs_a_preload,env.MALLOC_ARENA_MAX=3", ["subprocess"], "AssertionError"),
    ],
)
def test_a_function_is_watched_only_if_a_plain_call_hides_the_fault(name, aids, message):
    sample = case([[[7]]], [1, 1, 1], "max")
    finding = only_finding([sample], pool_function(name), shrink_time=0)
    script, ran = text_of(finding, "repro"), by_hand(Path("out", finding["repro"]))
    assert_is_plain(script, name)
    assert [aid for aid in NAMES if aid in script] == aids
    assert message in ran.stderr if message else ran.returncode == -11


@pytest.mark.parametrize("file", ["select.py", "shadowed.py", 'it\'s "my" {kernel}.py'])
def test_a_function_is_found_under_any_file_name(file):
    write(Path("shadowed.so"), "a library that the function might load")
    sample = case([[[7]]], [1, 1, 1], "max")
    finding = only_finding([sample], pool_function("wrong", file), shrink_time=0)
    assert "AssertionError" in by_hand(Path("out", finding["repro"])).stderr


def test_earlier_calls_come_first():
    cases = [case([[[1]] * n], [1, n, 1], "max", name=f"of_{n}") for n in (2, 3)]
    finding = only_finding(cases, pool_function("remembers"), jobs=1)
    first, last = load([Path("out", finding["minimal"])])
    assert (first.name, first.layer.window.size, last.name) == ("call_1", 2, finding["id"])
    assert "AssertionError" in by_hand(Path("out", finding["repro"])).stderr


def test_very_many_earlier_calls_go_beside_the_script():
    backend = resolve(pool_function("remembers"))
    *earlier, last = (case([[[1]] * n], [1, n, 1], "max") for n in (*range(2, 40), 1))
    script = next(Reproduction(backend, last, made_up_row("mismatch"), earlier).scripts())
    for name, content in script.files.items():
        Path(name).write_bytes(content)
    assert_is_plain(Path(SCRIPT).read_text(), "remembers")
    assert "AssertionError" in by_hand(Path(SCRIPT)).stderr


def test_the_failing_call_keeps_its_own_function():
    earlier, last = case([1, 2], [2], "max"), case([1, 2], [2])
    task = Reproduction(resolve("jax"), last, made_up_row("mismatch"), [earlier])
    script = next(task.scripts()).files[SCRIPT].decode()
    assert re.findall(r"lax\.(?:max|add)|jax\.jit", script) == [
        *("lax.max", "jax.jit"),
        *("lax.add", "jax.jit"),
    ]


TOOL = """\
import os, sys
import numpy as np
what, program, outputs, given = sys.argv[1:]
assert os.path.exists(program) and os.environ["SET"] == "1"
if what == "aborts": os.abort()
if what == "fails": sys.exit("error: no")
if what != "is_silent": np.save(outputs[3:] + "/output0.npy", np.load(given) + (what == "wrong"))
if what == "spoils": np.save(given, 0)
"""


@pytest.mark.parametrize(
    ("what", "message"),
    [
        ("wrong", "AssertionError"),
        ("aborts", "SIGABRT"),
        ("fails", "error: no"),
        ("is_silent", "values to unpack"),
        ("spoils", "overwrote input0.npy"),
    ],
)
def test_a_commands_script(what, message):
    write(Path("tool.py"), TOOL)
    command = f"{sys.executable} tool.py {what} {{program}} -o={{outputs}} {{inputs}}"
    fields = {"name": "tool", "format": "stablehlo", "command": command, "env": {"SET": 1}}
    backend = write(Path("tool.yaml"), to_yaml({"backend": fields}))
    finding = only_finding([case([7], [1], "max")], str(backend), shrink_time=0)
    assert_is_plain(text_of(finding, "repro"), "tool")
    assert message in by_hand(Path("out", finding["repro"])).stderr


# Data


@pytest.mark.parametrize(
    ("dtype", "odd"), [("f32", "-0.0"), ("bf16", "nan"), ("u64", 2**64 - 1), ("c64", "1+2j")]
)
def test_a_constant_with_exceptions_is_written_and_read_back(dtype, odd):
    sample = case({"fill": 0, "except": {"0": odd, "99": 2}}, [1, 1], shape=[10, 10], dtype=dtype)
    (array,) = sample.inputs()
    assert (array[9, 9], array[1, 1]) == (2, 0)
    text = to_yaml({"cases": [case_fields(sample, Path())]})
    assert "data: {fill: 0" in text and load([write(Path("c.yaml"), text)])[0].id == sample.id
    lines, defined = ArrayWriter(5).assign("x", array), {"np": np, "ml_dtypes": ml_dtypes}
    exec("\n".join(lines), defined)
    assert len(lines) == 3 and defined["x"].tobytes() == array.tobytes()


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ("data: {fill: 1}", "needs a `shape`"),
        ("shape: [4], data: {except: {1: 2}}", "has no `fill`"),
        ("shape: [4], data: {fill: 1, except: {4: 2}}", "no position 4"),
        ("shape: [4], data: {fill: 1, except: {a: 2}}", "whole numbers"),
        ("shape: [4], data: {fill: 1, except: [1, 2]}", "must be a mapping"),
        ("shape: [4], dtype: i8, data: {fill: 300}", "300"),
        ("shape: [4], data: {fil: 1}", "did you mean 'fill'"),
    ],
)
def test_mistakes_in_a_constant_with_exceptions(fields, message):
    file = write(Path("c.yaml"), f"- {{name: a, reducer: add, window_dimensions: [1], {fields}}}\n")
    with pytest.raises(InputError, match=f"c.yaml:1: .*{message}"):
        load([file])


def test_a_new_fault_on_a_large_input_is_shown_on_plain_data():
    sample = case("random", [2], shape=[5000], base_dilations=[2])
    finding = only_finding([sample], kernel("holeswhenlarge"))
    assert "data: {fill: " in text_of(finding, "minimal")
    cli("run", Path("out", finding["minimal"]), "-b", kernel("holeswhenlarge"), status=1)


# Reports


def report_of(row, others=(), minimal="cases: []\n", script="", **fields):
    folder = Path("findings/f")
    folder.mkdir(parents=True, exist_ok=True)
    write(folder / "minimal.yaml", minimal)
    write(folder / "repro.py", script)
    files = {"minimal": "minimal.yaml", "repro": "repro.py", "program": "p.py", "report": "r.md"}
    given = {
        **{key: f"findings/f/{name}" for key, name in files.items()},
        **dict.fromkeys(["known_issue", "reason", "upstream", "rule", "kind"]),
        **dict.fromkeys(["id", "backend", "target", "version", "title", "trigger"], "f"),
        "status": row.status,
        "happened": row.what_happened,
        "shows": "alone",
        "cases": ["c"],
        "results": msgspec.to_builtins([row, *others]),
    }
    machine = SimpleNamespace(python="3", platform="Linux")
    return bug_report(Path(), msgspec.convert(given | fields, Finding), machine)


@pytest.mark.parametrize(
    ("route", "window", "detail", "cited"),
    [
        ("lax.reduce_window > jit on cpu", 2, "", ["spec#reduce_window"]),
        ("lax.reduce_window > jax2tf > PADV2 > MAX_POOL_2D", 2, "", ["spec#reduce_window"]),
        ("MaxPool > TVM's importer", 2, "", ["onnx__MaxPool.html"]),
        ("AVERAGE_POOL_2D", 2, "", ["tfl_ops"]),
        ("Pad > MaxPool", 2, "", ["onnx__MaxPool.html", "onnx__Pad.html"]),
        ("reverse > stablehlo.reduce_window", 1, "", ["spec#reverse"]),
        ("STABLEHLO_PAD > STABLEHLO_REDUCE_WINDOW", 2, "(STABLEHLO_PAD) failed", ["spec#pad"]),
    ],
)
def test_a_report_cites_the_op_that_it_blames(route, window, detail, cited):
    report = report_of(made_up_row("error", route=route, window_dimensions=[window], detail=detail))
    assert re.findall(r"\]\(https://.*/(.*)\)", report) == cited


def test_a_report_stays_short_whatever_it_is_given():
    noise = "<é&" * 5000
    row = made_up_row("crash", detail=noise, stderr=noise, route=noise)
    others = [made_up_row(status, target=noise) for status in ("pass", "error", "crash") * 20]
    texts = dict.fromkeys(["title", "trigger", "reason", "workaround", "owner", "upstream"], noise)
    report = report_of(row, others, noise, noise, **texts)
    assert len(report.encode()) <= 6000 and "<é" not in re.sub(r"(?s)```.*?```", "", report)
    assert "**pass** on 20" in report and "It is in `repro.py`." in report


def test_a_report_keeps_a_sanitizers_faulting_stack():
    stack = "".join(f"    #{n} 0x55 in f{n} {'/long' * 25}/pool.c:{n}\n" for n in range(12))
    stderr = (
        f"==1==ERROR: AddressSanitizer: overflow\nREAD of size 1\n{stack}\nallocated:\n{stack * 2}"
    )
    report = report_of(made_up_row("crash", stderr=stderr), script="x = 1\n" * 600)
    assert stack in report and "allocated" not in report and len(report.encode()) <= 6000


def test_a_divergences_report_says_that_it_is_legal():
    finding = only_finding([case([100, 100], [2], dtype="i8")], kernel("saturating"))
    assert [row["status"] for row in rows("out")] == ["divergent"] and not finding["repro"]
    report = text_of(finding, "report")
    assert "This result is legal" in report and "The reference wraps" in report
    assert "Contract" not in report
