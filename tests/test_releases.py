import math
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from helpers import ROOT, cli, kernel, read_json, rows, write
from helpers import made_up_row as row
from hypothesis import given
from hypothesis import strategies as st

import conformance
from conformance.api.nightly import read_matrix
from conformance.errors import InputError
from conformance.records.folder import RunFolder
from conformance.records.info import BackendInfo, Machine, RunInfo
from conformance.records.settings import Settings
from conformance.triage.bisection import first_bad

HOLES = """\
cases:
  - name: holes
    shape: [64, 128]
    reducer: max
    window_dimensions: [2, 1]
    window_strides: [2, 1]
    base_dilations: [1, 2]
"""
# MHLO's verifier accepts it, as a shipped rule says.
LENIENT = """\
cases:
  - name: lenient
    data: [1, 2]
    reducer: add
    window_dimensions: [2]
    window_strides: []
    invalid: C6
"""


def stored_run(name, made_up_rows):
    backends = [BackendInfo(backend="b", target=made_up_rows[0].target, version="", failure="")]
    with RunFolder.create(name) as folder:
        for made_up in made_up_rows:
            folder.add_row(made_up)
        facts = {"conformance": "", "started": "", "plan": "", "cases": 1, "interruption": ""}
        machine = Machine("", "", 1)
        folder.save_info(
            RunInfo(**facts, machine=machine, settings=Settings(), backends=backends, rows=1)
        )
    return name


EXCUSED = {"known_issue": "k", "excused": True}


@pytest.mark.parametrize(
    ("old", "new", "changes"),
    [
        (row("pass"), row("pass", case="renamed", target="b==2"), []),
        (row("pass"), row("crash", **EXCUSED), ["regressed"]),
        (row("pass"), row("unsupported"), ["regressed"]),
        (row("pass"), row("pass", id="2"), ["added", "removed"]),
        (row("pass", fuzz=True), row("pass", id="2", fuzz=True), []),
        (row("pass"), row("divergent"), ["changed"]),
        (row("error"), row("pass"), ["fixed"]),
        (row("error"), row("unsupported"), ["changed"]),
        (row("crash", signal="SIGSEGV"), row("crash", signal="SIGFPE"), ["changed"]),
        (row("error", **EXCUSED), row("error"), ["changed"]),
        (row("error", **EXCUSED), row("error", known_issue="k"), ["changed"]),
        (row("error"), row("error", **EXCUSED), []),
    ],
)
def test_diff(old, new, changes):
    table = conformance.diff(stored_run("old", [old]), stored_run("new", [new]))
    assert table.change.tolist() == changes


@given(st.data(), st.integers(1, 200))
def test_bisect_is_right_and_logarithmic(data, count):
    culprit = data.draw(st.integers(0, count - 1))
    broken = data.draw(st.sets(st.integers(0, count - 1), max_size=3)) - {culprit}
    tried = []

    def is_bad(version):
        tried.append(version)
        return None if int(version) in broken else int(version) >= culprit

    assert first_bad([str(n) for n in range(count)], is_bad).first_bad == str(culprit)
    if count - 1 not in broken:
        assert len(tried) <= math.log2(count) + 2 + len(broken)


def test_bisect_finds_a_fault_that_came_and_went():
    assert first_bad(list("abcdefg"), lambda version: version in "cd").first_bad == "c"


def test_the_shipped_matrix():
    cells = read_matrix(ROOT / "nightly.yaml").cells
    for framework, count in {"jax": 3, "tensorflow": 2, "tvm": 2, "iree": 2}.items():
        assert f"{framework}==latest" in cells
        assert sum(cell.startswith(f"{framework}==") for cell in cells) > count


def test_real_releases():
    file = write(Path("holes.yaml"), HOLES)
    cli("run", file, "-b", "jax==0.10.1", "--out", "old", status=0)
    assert [(r["backend"], r["version"], r["status"]) for r in rows("old")] == [
        ("jax", "0.10.1", "pass")
    ]

    # A release that will not install comes between, and the regression must not be lost.
    missing = cli("run", file, "-b", "jax==0.10.1.9", "--out", "gap", "--baseline", "old", status=3)
    assert "jax==0.10.1.9" in missing.stderr
    options = "--out", "new", "--baseline", "gap", "--accept-known", "--shrink-time=0"
    assert "1 regression" in cli("run", file, "-b", "jax==0.10.2", *options, status=1).stdout
    assert "holes: pass -> mismatch (value)" in cli("diff", "old", "new", status=1).stdout
    assert "1 regressed" in Path("new/summary.md").read_text()
    assert conformance.diff("new", "old").change.tolist() == ["fixed"]

    done = cli("bisect", file, "-b", "jax", "--versions", "0.10.1,0.10.1.9,0.10.2", status=0)
    assert done.stdout.splitlines()[-1] == "first bad: 0.10.2"
    assert "0.10.1.9: skipped" in done.stdout


def test_release_environments_use_pips_index(tmp_path, monkeypatch):
    asked = []

    class EmptyIndex(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

    with HTTPServer(("127.0.0.1", 0), EmptyIndex) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}/private"
        config = write(tmp_path / "pip.conf", f"[global]\nindex-url = {address}\n")
        monkeypatch.setenv("PIP_CONFIG_FILE", str(config))
        monkeypatch.delenv("PIP_INDEX_URL", raising=False)
        monkeypatch.setenv("CONFORMANCE_CACHE", str(tmp_path / "cache"))
        cli("run", write(Path("holes.yaml"), HOLES), "-b", "jax==0.10.1", status=3)
        server.shutdown()
    assert "/private/jax/" in asked


def test_the_nightly_run():
    write(Path("holes.yaml"), HOLES)
    write(Path("lenient.yaml"), LENIENT)
    matrix = (
        "fuzz_count: 4\ncases: [holes.yaml, lenient.yaml]\n"
        "matrix:\n  jax: {backends: [mhlo], releases: [%s]}\n"
    )
    write(Path("nightly.yaml"), matrix % "0.10.2, 0.10.1.9")
    night = "nightly", "--seed=5", "--accept-known", "--shrink-time=0"
    first = cli(*night, "--out", "reports/nightly/1", status=3)
    assert "nothing is compared" in first.stderr
    assert "did not start" in Path("reports/nightly/1/report.html").read_text()
    assert len(rows("reports/nightly/1")) == 2 + 4

    write(Path("nightly.yaml"), matrix % "0.10.2")
    for n in (1, 2):
        cli(*night, "--shard", f"{n}/2", "--out", f"shard{n}", status=0)
    cli("nightly", "shard1", "shard2", "--out", "merged", status=0)
    assert read_json("merged", "changes.json") == []
    assert len(read_json("merged", "run.json")["history"]) == 1

    results = Path("reports/nightly/1/results.jsonl")
    write(results, results.read_text().replace('"status": "accepted_invalid"', '"status": "pass"'))
    cli("nightly", "shard1", "shard2", "--out", "regressed", status=1)

    # The workflow keeps only the last night. On this one, the cell will not install.
    write(Path("nightly.yaml"), matrix % "0.10.1.9")
    cli(*night, "--out", "kept/last", status=3)
    cli("nightly", "shard1", "shard2", "--history", "kept", "--out", "after_the_gap", status=1)
    assert read_json("after_the_gap", "changes.json") == read_json("regressed", "changes.json")

    write(Path("nightly.yaml"), matrix % "0.10.2")
    for _ in range(2):
        done = cli(*night, "--no-known-issues", "--history=bare", status=1)
    assert "0 regressed" in done.stdout


def test_a_first_night_says_that_nothing_was_compared():
    file = write(Path("holes.yaml"), HOLES)
    Path("empty").mkdir()
    for baseline in ("absent", "empty"):
        with pytest.warns(
            UserWarning, match=f"no baseline at .*{baseline}, so nothing was compared"
        ):
            table = conformance.run(file, kernel("plain"), baseline=baseline)
        assert table.attrs["exit_status"] == 0
        assert "nothing was compared" in (table.attrs["folder"] / "summary.md").read_text()
        assert not (table.attrs["folder"] / "changes.json").exists()
    with pytest.raises(InputError, match="is not a run's folder"):
        conformance.run(file, kernel("plain"), baseline="reports")


def test_diff_refuses_a_folder_that_is_no_run():
    conformance.run(None, kernel("plain"), tags=["published"], out="out")
    assert "is not a run's folder" in cli("diff", "out", ".", status=2).stderr


def test_diff_says_when_the_runs_share_no_backend():
    for name in ("plain", "tree"):
        conformance.run(None, kernel(name), tags=["published"], out=name)
    assert "share no backend" in cli("diff", "plain", "tree", status=3).stderr
    assert not cli(
        "diff", "plain", "tree", "--old-backend=plain", "--new-backend=tree", status=0
    ).stderr
