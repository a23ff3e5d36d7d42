"""The example kernel in C, as it is and with each of its planted faults."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import ROOT, case, read_json, write

import conformance
from conformance.suite.loader import load

TITLES = {
    "CHANNEL_TAIL": "Part of the result is never written; needs more than 16 channels, "
    "and a number of channels that is not a multiple of 16",
    "ROW_TILE": "Wrong values; needs padding, and more than 24 output rows",
    "COLUMN_TILE": "Wrong values; needs more than 56 output columns",
    "BATCH_OFFSET": "Wrong values; needs more than 4 images in the batch",
    "ROUNDING": "Wrong rounding; needs mean, and negative values",
    "NARROW_SUM": "Sum overflows 16 bits; needs mean",
    "STALE_TABLE": "Wrong values from state kept between calls; "
    "needs an earlier call that differs only in padding",
    "OVERREAD": "Read past the end of the input; "
    "needs a number of channels that is not a multiple of 16",
    "OVERWRITE": "The function wrote past the end of an array; "
    "needs a number of channels that is not a multiple of 16",
}
RARE = ("NARROW_SUM", "STALE_TABLE")  # the others show in the first few cases


def built(folder, fault, *flags):
    shutil.copytree(ROOT / "examples/c_kernel", folder, dirs_exist_ok=True)
    command = ["cc", "-O2", "-shared", "-fPIC", f"-DFAULT={fault}", *flags, "pool.c"]
    subprocess.run([*command, "-o", "libpool.so"], cwd=folder, check=True)
    return Path(folder, "backend.yaml")


def test_the_default_run_passes_the_kernel_and_its_cases_catch_each_fault():
    table = conformance.run(None, built("right", "NONE"), out="right/out")
    assert (table.attrs["exit_status"], read_json("right/out", "findings.json")) == (0, [])
    fitted = table[table.case.str.startswith("fitted")]
    assert fitted.status.tolist() == ["pass"] * 1500

    cases = [case for case in load([Path("right/out/cases.yaml")]) if case.is_fuzzed]
    for fault, title in TITLES.items():
        some = cases if fault in RARE else cases[:300]
        conformance.run(some, built(fault, fault), out=f"{fault}/out", shrink_time=300, jobs=1)
        findings = read_json(f"{fault}/out", "findings.json")
        assert [finding["title"][: len(title)] for finding in findings] == [title]
        script = [sys.executable, "-B", Path(fault, "out", findings[0]["repro"])]
        assert subprocess.run(script, capture_output=True).returncode, fault
        built(fault, "NONE")
        assert not subprocess.run(script).returncode, fault


@pytest.mark.parametrize(("fault", "access"), [("OVERREAD", "READ"), ("OVERWRITE", "WRITE")])
def test_a_sanitizers_report_keeps_the_line_at_fault(fault, access):
    backend = built("sanitized", fault, "-g", "-fsanitize=address")
    runtime = subprocess.check_output(["cc", "-print-file-name=libasan.so"], text=True).strip()
    environment = f"  env: {{LD_PRELOAD: {runtime}, ASAN_OPTIONS: detect_leaks=0}}\n"
    write(backend, backend.read_text() + environment)
    pool = {"layout": "NHWC", "window": 1, "stride": 1}
    sample = case("count", None, "max", dtype="i8", shape=[1, 1, 1, 15], pool=pool)
    (row,) = conformance.run([sample], backend, shrink_time=0, out="out").itertuples()
    assert row.status == "crash"
    assert f"{access} of size" in row.stderr
    (finding,) = read_json("out", "findings.json")
    assert "heap-buffer-overflow" in finding["happened"] and "pool.c:" in finding["happened"]
