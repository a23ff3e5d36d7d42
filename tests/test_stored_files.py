"""Files as each released format version stores them. They are never written again."""

import shutil
from pathlib import Path

import pytest
from helpers import TESTS, cli, read_json, statuses, write

import conformance

VERDICTS = {"finite": "pass", "nan": "mismatch", "pair": "pass", "zero_stride": "pass"}


@pytest.fixture(autouse=True, params=["format_1", "format_2"])
def _stored(request, _scratch_folder):
    shutil.copytree(TESTS / "stored" / request.param, ".", dirs_exist_ok=True)
    shutil.copy(TESTS / "kernels.py", ".")


@pytest.mark.parametrize("file", ["cases.yaml", "run/cases.yaml"])
def test_cases_keep_their_identity_and_rules_still_apply(file):
    conformance.run(file, "kernels.py:dropsnan", known_issues="known.yaml", out="again")
    assert statuses("again") == VERDICTS
    assert conformance.results("again").attrs["exit_status"] == 0
    assert conformance.diff("run", "again").empty


def test_a_run_opens_whole():
    assert "Wrong NaN handling" in cli("report", "run", status=0).stdout
    table = conformance.results("run")
    assert dict(zip(table.case, table.status, strict=True)) == VERDICTS
    (finding,) = read_json("run", "findings.json")
    assert "**Expected:** nan" in Path("run", finding["report"]).read_text()


def test_a_run_resumes():
    results = Path("run/results.jsonl")
    write(results, results.read_text().splitlines(keepends=True)[0])
    cli("resume", "run", status=1)
    assert statuses("run") == VERDICTS
