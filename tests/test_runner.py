import json
import re
import resource
import shutil
import signal
import subprocess
from pathlib import Path

import psutil
import pytest
from helpers import COMMAND, TESTS, alive, cli, kernel, read_json, rows, statuses, wait_for, write

import conformance
from conformance.spec.judge import Oracle


def sizes_file(sizes):
    lines = (
        f"- {{name: n{n}, shape: [{n}], reducer: add, window_dimensions: [2]}}\n" for n in sizes
    )
    return write(Path("sizes.yaml"), "cases:\n" + "".join(lines))


def unruly(name):
    return kernel(name, "unruly.py")


def test_misbehaviour_costs_only_its_own_case():
    options = "--timeout", 3, "--shrink-time", 0, "--out", "out"
    done = cli(
        "run", sizes_file([*range(9, 20), 21, 23, 24]), "-b", unruly("assorted"), *options, status=1
    )
    by_size = {row["shape"][0]: row for row in rows("out")}
    assert {n: row["status"] for n, row in by_size.items() if row["status"] != "pass"} == {
        **dict.fromkeys([11, 12, 13], "crash"),
        14: "timeout",
        16: "timeout",
        17: "unsupported",
        18: "error",
        19: "error",
        23: "error",
        24: "error",
    }
    assert len(by_size) == 14
    assert "overwrote its caller's inputs[0]" in by_size[23]["detail"]
    assert [by_size[11][key] for key in ("stage", "signal", "stderr")] == [
        "run",
        "SIGSEGV",
        "last words\n",
    ]
    assert by_size[13]["detail"] == "exited with status 0"
    assert list(map(len, by_size[16]["stderr"].split("\n[...]\n"))) == [2000, 2000]
    assert len(done.stdout + done.stderr) < 10_000


def test_a_worker_that_eats_memory_costs_only_its_own_case():
    file = sizes_file([9, 20, 21, 22])
    table = conformance.run(file, unruly("assorted"), memory=0.3, shrink_time=0, jobs=1)
    assert table.status.tolist() == ["pass", "crash", "pass", "crash"]
    assert set(table.detail.dropna()) == {"stopped at the memory limit of 0.3 GiB"}


@pytest.mark.parametrize(
    ("backend", "cause"),
    [
        ("broken.py:f", "No module named 'absent_module'"),
        (kernel("absent"), "has no function 'absent'"),
        (unruly("positional"), "positional must take the keywords inputs, inits"),
        ("jax,platform=tpu", "JAX has no 'tpu' platform"),
        ("tvm,python=bare/bin/python", "pip install numpy ml_dtypes 'apache-tvm'"),
    ],
)
def test_a_backend_that_will_not_start_makes_the_run_incomplete(backend, cause):
    write(Path("broken.py"), "import absent_module")
    subprocess.run([COMMAND[0], "-m", "venv", "--without-pip", "bare"], check=True)
    done = cli(
        "run", sizes_file([3]), "-b", backend, "-b", kernel("plain"), "--out", "out", status=3
    )
    assert cause in done.stderr
    assert [row["backend"] for row in rows("out")] == ["plain"]
    assert not read_json("out", "run.json")["completed"]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_stopping_keeps_finished_rows_and_leaves_no_process(stop):
    arguments = [
        "run",
        sizes_file(range(10, 20)),
        "-b",
        unruly("hangs_with_child"),
        "-j1",
        "--out",
        "out",
    ]
    with subprocess.Popen([*COMMAND, *arguments]) as process:
        wait_for(Path("hanging").exists)
        family = psutil.Process(process.pid).children(recursive=True)
        assert len(family) == 3
        process.send_signal(stop)
    assert process.returncode == (-stop if stop == signal.SIGKILL else 3)
    wait_for(lambda: not alive(family), 10)
    assert statuses("out") == {f"n{n}": "pass" for n in range(10, 14)}
    assert not read_json("out", "run.json")["completed"]


def test_a_killed_run_with_a_cut_line_resumes():
    arguments = ["run", sizes_file(range(2, 102)), "-b", unruly("slow"), "--out", "out"]
    results = Path("out/results.jsonl")
    with subprocess.Popen([*COMMAND, *arguments]) as process:
        wait_for(lambda: results.exists() and results.read_text().count("\n") > 5)
        process.send_signal(signal.SIGSTOP)
        assert "still going" in cli("resume", "out", status=2).stderr
        process.kill()
    results.write_bytes(results.read_bytes()[:-9])
    Path("sizes.yaml").unlink()
    cli("resume", "out", status=0)
    assert sorted(row["shape"][0] for row in rows("out")) == list(range(2, 102))


def test_a_killed_fork_server_costs_nothing_and_leaves_nothing():
    table = conformance.run(sizes_file(range(2, 9)), unruly("killed_once"))
    assert table.status.tolist() == ["pass"] * 7
    child, scratch = Path("killed").read_text().split(maxsplit=1)
    assert not alive(process for process in psutil.process_iter() if process.pid == int(child))
    assert not Path(scratch).parent.exists()


def test_a_failed_write_gives_a_clear_error_and_the_run_resumes():
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    arguments = ["run", sizes_file(range(2, 102)), "-b", kernel("plain"), "--out", "out"]
    done = subprocess.run(
        [*COMMAND, *arguments], preexec_fn=limit_files, capture_output=True, text=True
    )
    assert (done.returncode, done.stderr.count("\n")) == (3, 1)
    assert "File too large" in done.stderr
    cli("resume", "out", status=0)
    assert len(rows("out")) == len(statuses("out")) == 100


def test_a_run_never_overwrites_another():
    file = sizes_file([3])
    first, second = (conformance.run(file, kernel("plain")).attrs["folder"] for _ in range(2))
    assert first != second
    before = (first / "results.jsonl").read_text()
    assert (
        "already holds a run"
        in cli("run", file, "-b", kernel("tree"), "--out", first, status=2).stderr
    )
    assert (first / "results.jsonl").read_text() == before


def test_a_refusal_counts_only_if_the_valid_twin_runs():
    backends = [kernel("plain"), unruly("refuses_all"), unruly("accepts_all")]
    table = conformance.run(None, backends, names=["stride_zero"], tags=["invalid"])
    assert dict(zip(table.backend, table.status, strict=True)) == {
        "plain": "pass",
        "refuses_all": "error",
        "accepts_all": "accepted_invalid",
    }


def test_shards_merge_into_the_whole_run():
    file, backend = sizes_file(range(2, 40)), kernel("vectortail")
    conformance.run(file, backend, out="whole")
    for n in (1, 2, 3):
        conformance.run(file, backend, out=f"s{n}", shard=f"{n}/3")
    cli("merge", "s1", "s2", "s3", "--out", "merged", status=1)
    assert sorted(rows("merged"), key=json.dumps) == sorted(rows("whole"), key=json.dumps)
    assert [sorted(f["cases"]) for f in read_json("merged", "findings.json")] == [["n18", "n34"]]
    assert "Shard 2/3 is missing" in cli("merge", "s1", "s3", status=3).stderr
    assert "shard 1/3 is repeated" in cli("merge", "s1", "s2", "s1", status=2).stderr
    assert "not a shard of the same run" in cli("merge", "s1", "whole", status=2).stderr


def test_a_dask_cluster_that_loses_a_worker_gives_the_local_rows():
    from distributed import LocalCluster

    file, results = sizes_file(range(2, 202)), Path("out/results.jsonl")
    conformance.run(file, unruly("slow"), out="local")
    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        arguments = [
            "run",
            file,
            "-b",
            unruly("slow"),
            "--dask",
            cluster.scheduler_address,
            "--out",
            "out",
        ]
        with subprocess.Popen([*COMMAND, *arguments]) as process:
            wait_for(lambda: results.exists() and results.read_text().count("\n") > 30)
            victim = psutil.Process(cluster.workers[0].pid)
            family = victim.children(recursive=True)
            victim.kill()
            assert len(rows("out")) < 200
    assert process.returncode == 0
    assert family and not alive(family)
    assert sorted(rows("out"), key=json.dumps) == sorted(rows("local"), key=json.dumps)


def test_a_command_backend():
    write(
        Path("tool.py"),
        "import os, sys, numpy as np\n"
        "program, outputs, x = sys.argv[1:]\n"
        "assert 'reduce_window' in open(program).read() and os.environ['MODE'] == 'a b'\n"
        "x = np.load(x)\n"
        "if x.size == 4: os.abort()\n"
        "if x.size in (5, 6): sys.exit(72 + x.size)\n"
        "np.save(outputs + '/output0.npy', x[1:] + x[:-1] + (x.size == 7))\n",
    )
    config = (
        f"backend:\n  name: tool\n  format: stablehlo\n  env: {{MODE: a b}}\n"
        f"  command: {COMMAND[0]} tool.py {{program}} {{outputs}} {{inputs}}\n"
        "  limits: {elements >= 8: too long}\n"
    )
    conformance.run(
        sizes_file(range(3, 9)), str(write(Path("tool.yaml"), config)), out="out", shrink_time=0
    )
    expected = ["pass", "crash", "unsupported", "error", "mismatch", "unsupported"]
    assert statuses("out") == {f"n{n}": status for n, status in enumerate(expected, 3)}
    assert all(finding["repro"] for finding in read_json("out", "findings.json"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-b", "jaxx"], "did you mean 'jax'"),
        (["-b", "jax==new"], "is not a version"),
        (["-b", "litert,delegates=no"], "delegates needs on or off"),
        (["-b", "absent.py:f"], "no such file"),
        (["--shard", "0/2"], "--shard takes I/N"),
        (["--timeout", "0"], "must be above zero"),
        (["--shrink-time", "inf"], "must be zero or more, and finite"),
        (["--out", "new", "--baseline", "new"], "cannot be its own baseline"),
        (["--baseline", str(TESTS)], "is not a run's folder"),
    ],
)
def test_bad_options(arguments, message):
    assert message in cli("run", *arguments, status=2).stderr


def test_lost_rows_make_a_run_incomplete():
    conformance.run(sizes_file([3, 18]), kernel("vectortail"), out="out")
    results = Path("out/results.jsonl")
    results.write_bytes(results.read_bytes()[:-5])
    assert "has 1 of 2 rows" in cli("report", "out").stderr
    assert "out is incomplete" in cli("diff", "out", "out", status=3).stderr
    assert "lost or gained rows" in cli("merge", "out", status=3).stderr
    cli("resume", "out", status=1)
    write(Path("out/cases.yaml"), "cases:\n")
    assert "cases.yaml: damaged" in cli("resume", "out", status=2).stderr


def test_a_search_for_cases_leaves_out_earlier_runs():
    sizes_file([3])
    assert [len(conformance.run(".", kernel("plain"))) for _ in range(2)] == [1, 1]


def test_a_result_that_is_no_array_is_no_refusal():
    Path("package").mkdir()
    write(Path("package/__init__.py"), "")
    write(Path("package/other.py"), "NOTHING = None")
    write(Path("package/mine.py"), "from .other import NOTHING\ndef f(**op): return NOTHING")
    table = conformance.run(None, "package/mine.py:f", names=["verify_stride_zero"])
    assert table.status.tolist() == ["accepted_invalid"]


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("results.jsonl", '"pass"', '"fail"'),
        ("findings.json", "[]", "[{}]"),
        ("run.json", "rows", ""),
    ],
)
def test_a_damaged_file_is_named(file, old, new):
    conformance.run(sizes_file([3]), kernel("plain"), out="out")
    write(Path("out", file), Path("out", file).read_text().replace(old, new))
    assert re.search(rf"{file}(:1)?: damaged", cli("report", "out", status=2).stderr)


def test_a_run_does_not_write_over_a_users_file():
    write(Path("summary.md"), "mine")
    done = cli("run", sizes_file([3]), "-b", kernel("plain"), "--out", ".", status=2)
    assert "holds summary.md, which a run would write" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"timout": 3}, "did you mean 'timeout'"),
        ({"timeout": "3"}, "must be above zero"),
        ({"strict": "very"}, "wrong type"),
        ({"tolerate": "nans"}, "did you mean 'nan'"),
        ({"shard": (1, 2)}, "takes I/N"),
        ({"backends": [print]}, "such as 'jax' or 'kernels.py:pool'"),
        ({"cases": [{"name": "a"}]}, "a path or an imported case, not a dict"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(conformance.InputError, match=message):
        conformance.run(**{"backends": kernel("plain")} | arguments)


def test_shards_of_an_edited_kernel_do_not_merge():
    for n in (1, 2):
        write(Path("mine.py"), f"def f(**op): return [{n}]")
        conformance.run(sizes_file([3]), "mine.py:f", out=f"s{n}", shard=f"{n}/2", shrink_time=0)
    assert "f was edited between the shards" in cli("merge", "s1", "s2", status=2).stderr


def test_a_command_may_leave_a_server_running():
    write(
        Path("tool.py"),
        "import subprocess, sys, numpy as np\n"
        "subprocess.Popen(['sleep', '600'])\n"
        "x = np.load(sys.argv[2])\n"
        "if x.size == 4: sys.exit('not four')\n"
        "if x.size == 5: np.save(sys.argv[2], x * 0)\n"
        "np.save(sys.argv[1] + '/output0.npy', x[1:] + x[:-1])\n",
    )
    command = f"{COMMAND[0]} tool.py {{outputs}} {{inputs}}"
    write(Path("tool.yaml"), f"backend:\n  name: tool\n  format: stablehlo\n  command: {command}\n")
    conformance.run(sizes_file([3, 4, 5]), "tool.yaml", out="out", timeout=20, shrink_time=0)
    assert {row["case"]: row.get("detail", "").strip() for row in rows("out")} == {
        "n3": "",
        "n4": "RuntimeError: exit status 1: not four",
        "n5": "BadResultError: the command overwrote input0.npy",
    }


def test_a_second_backend_in_a_file_is_refused():
    text = "backend: {name: a, format: stablehlo, command: 'true'}\n"
    file = write(Path("two.yaml"), f"{text}---\n{text}")
    assert "two.yaml:3: a second `backend`" in cli("run", "-b", file, status=2).stderr


SPOILED_BATCHES = """\
#!{python}
import os, runpy, sys, time
import jax
jit = jax.jit
def spoiled(function):
    if function.__name__ != "main":
        {deed}
    return jit(function)
jax.jit = spoiled
sys.argv = sys.argv[1:]
runpy.run_path(sys.argv[0], run_name="__main__")
"""


@pytest.mark.parametrize(
    ("deed", "status"),
    [
        ("raise ValueError('not together')", "error"),
        ("os._exit(7)", "crash"),
        ("time.sleep(600)", "timeout"),
        ("raise MemoryError", "pass"),
    ],
)
def test_a_failure_that_needs_a_batch_is_recorded(deed, status):
    python = write(Path("python"), SPOILED_BATCHES.format(python=COMMAND[0], deed=deed))
    python.chmod(0o755)
    timeout = 12 if status == "timeout" else 60
    table = conformance.run(sizes_file([3, 4]), "jax,python=./python", timeout=timeout)
    assert table.status.tolist() == [status, "pass"]
    assert (table.stage[0] == "batch") == (status != "pass")


def test_an_error_of_ours_costs_one_case_and_makes_the_run_incomplete(monkeypatch):
    judge = Oracle.judge

    def faulty(oracle, *arguments):
        return judge(oracle, *arguments) if oracle.layer.input_shape != (4,) else None + 1

    monkeypatch.setattr(Oracle, "judge", faulty)
    with pytest.warns(UserWarning, match="case 'n4': a fault of the harness.*TypeError"):
        table = conformance.run(sizes_file([3, 4, 5]), kernel("plain"), out="out")
    assert (table.case.tolist(), table.attrs["exit_status"]) == (["n3", "n5"], 3)
    cli("resume", "out", status=0)


def test_an_error_of_ours_in_triage_is_raised_and_the_reports_are_written(monkeypatch):
    monkeypatch.setattr("conformance.triage.faults.group", None)
    with pytest.raises(TypeError):
        conformance.run(sizes_file([18]), kernel("vectortail"), out="out")
    assert "Incomplete: 1 new failure" in Path("out/summary.md").read_text()


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("results", []),
        ("results", [{}]),
        ("cases", 3),
        ("title", None),
        ("shows", "often"),
        ("report", "../outside.md"),
    ],
)
def test_a_damaged_finding_is_named(key, value):
    shutil.copytree(TESTS / "stored/format_1/run", "run")
    (finding,) = read_json("run", "findings.json")
    write(Path("run/findings.json"), json.dumps([finding | {key: value}]))
    assert "findings.json: damaged" in cli("report", "run", status=2).stderr


def run_with_judges(backend, out, sizes=range(2, 700)):
    """So many cases that judge processes take most of them."""
    return [*COMMAND, "run", sizes_file(sizes), "-b", backend, "-j2", "--out", out]


def judges_of(process):
    children = psutil.Process(process.pid).children()
    return [child for child in children if "judge_process" in " ".join(child.cmdline())]


def test_judge_processes_give_the_rows_of_one_job():
    file = sizes_file([*range(100, 450), 9, 11, 13, 17, 18, 21, 23])
    for jobs in (1, 2):
        conformance.run(file, unruly("assorted"), jobs=jobs, out=f"j{jobs}", shrink_time=0)
    assert set(statuses("j2").values()) == {"pass", "crash", "unsupported", "error"}
    assert sorted(rows("j2"), key=json.dumps) == sorted(rows("j1"), key=json.dumps)


def test_a_killed_judge_costs_nothing():
    with subprocess.Popen(run_with_judges(kernel("plain"), "out")) as process:
        wait_for(lambda: judges_of(process))
        judges_of(process)[0].kill()
    assert process.returncode == 0
    assert sorted(row["shape"][0] for row in rows("out")) == list(range(2, 700))


def test_a_killed_parent_leaves_no_judge():
    sizes = [*range(100, 450), 14]
    with subprocess.Popen(run_with_judges(unruly("hangs_with_child"), "out", sizes)) as process:
        wait_for(Path("hanging").exists)
        assert judges_of(process)
        family = psutil.Process(process.pid).children(recursive=True)
        process.kill()
    wait_for(lambda: not alive(family), 10)


def test_fuzzed_shards_of_other_conditions_do_not_merge():
    for n, where in enumerate(["max", "add"], 1):
        conformance.fuzz(kernel("plain"), seed=1, count=4, where=where, shard=f"{n}/2", out=where)
    assert "not a shard of the same run" in cli("merge", "max", "add", status=2).stderr
    with pytest.warns(UserWarning, match="Shard 2/2 is missing"):
        conformance.merge("max")


def test_a_mistyped_baseline_leaves_an_earlier_comparison_alone():
    conformance.run(sizes_file([3]), kernel("plain"), out="old")
    conformance.run(sizes_file([3]), kernel("plain"), out="new", baseline="old")
    assert "no baseline at odl" in cli("report", "new", "--baseline", "odl", status=0).stderr
    assert Path(read_json("new", "run.json")["settings"]["baseline"]).name == "old"


def test_a_command_starts_without_the_libraries_that_are_slow_to_import():
    script = "import sys, conformance.api.execution; print(*sys.modules)"
    modules = subprocess.check_output([COMMAND[0], "-c", script], text=True).split()
    assert not {"ml_dtypes", "pandas"} & set(modules)
