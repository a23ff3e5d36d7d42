import csv
import json
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
import pytest
from helpers import ROOT, cli, kernel, made_up_row, mine, rows, write

from conformance.report.csv_file import to_csv
from conformance.report.render import with_code_spans
from conformance.suite.writer import to_yaml

NAMES = [
    "<script>alert(1)</script>",
    "=1+1",
    "a|b`*c*\n# d",
    "[/bold]\x1b[2J",
    "größe/../窓",
    "a\x85\u2028b",
]
DERIVED = ["mismatches.csv", "junit.xml", "summary.md", "report.html"]


@pytest.fixture
def run():
    fields = {"data": ["1", "nan"], "reducer": "max", "window_dimensions": ["2"]}
    write(
        Path("c.yaml"),
        to_yaml({"cases": [{"name": name, "seed": n, **fields} for n, name in enumerate(NAMES)]}),
    )
    cli("run", "c.yaml", "-b", mine("plain"), "--out", "base", status=0)
    options = "--out", "out", "--baseline", "base"
    return cli("run", "c.yaml", "-b", mine("dropsnan"), *options, status=1)


def test_names_stay_text_in_every_output(run):
    assert [row["case"] for row in rows("out")] == NAMES
    table = pd.read_csv("out/mismatches.csv", dtype=str, keep_default_na=False)
    assert set(table.case) == {*NAMES, "'=1+1"} - {"=1+1"}
    assert table[["index", "expected", "actual"]].iloc[0].tolist() == ["[0]", "nan", "1.0"]
    tests = ElementTree.parse("out/junit.xml").findall(".//testcase[failure]")
    assert [test.get("name") for test in tests] == [
        name.replace("\x1b", "\ufffd") for name in NAMES
    ]
    for name in ("report.html", "summary.md"):
        text = Path("out", name).read_text()
        assert "<script>alert" not in text
        assert "&lt;script&gt;alert(1)" in text
    assert r"a\|b\`\*c\* # d" in Path("out/summary.md").read_text()
    assert (
        "\x1b" not in run.stdout + cli("diff", "base", "out").stdout + cli("cases", "c.yaml").stdout
    )
    cli("emit", "c.yaml", "--out", "emitted", status=0)
    assert len(list(Path("emitted").glob("*/case.yaml"))) == len(NAMES)
    cli("run", "out/cases.yaml", "-b", kernel("plain"), "--out", "again", status=0)
    assert [row["case"] for row in rows("again")] == NAMES


def test_a_warning_spells_out_control_codes(run):
    warned = cli("report", "out", "--baseline", "none\x1b[2J", status=0).stderr
    assert r"no baseline at none\x1b[2J" in warned


def test_a_zero_byte_hides_no_formula_from_the_csv_file():
    text = to_csv([made_up_row("crash", case="\0=1+1", stderr="\0@SUM(A1)")])
    (row,) = csv.DictReader(text.splitlines())
    assert (row["case"], row["stderr"]) == ("'=1+1", "'@SUM(A1)")


def test_reports_can_be_rebuilt_from_the_folder(run):
    before = [Path("out", name).read_bytes() for name in DERIVED]
    for file in ("c.yaml", *(f"out/{name}" for name in DERIVED)):
        Path(file).unlink()
    Path("out").rename("moved")
    cli("report", "moved", status=0)
    assert [Path("moved", name).read_bytes() for name in DERIVED] == before


def test_the_pytest_plugin(pytester):
    pytester.makefile(
        ".yaml", other="not: cases", published=(ROOT / "cases/published.yaml").read_text()
    )
    pytester.makefile(
        ".yaml",
        mine="defaults: {reducer: max, window_dimensions: [2]}\ncases:\n"
        "- {name: nan, data: [nan, 1, nan]}\n- {name: half, data: [1, 2], dtype: f16}\n",
    )
    options = (
        "-p",
        "conformance.pytest_plugin",
        "--backend=tflite",
        "--accept-known",
        f"--backend={kernel('dropsnan')}",
    )
    result = pytester.runpytest_subprocess(*options)
    result.assert_outcomes(passed=13, failed=1, xfailed=1, skipped=1)
    result.stdout.fnmatch_lines(["mismatch: at [[]0[]]: 1.0, where the spec gives nan"])
    pytester.runpytest_subprocess(
        *options[:2], options[4], "-k", "iree_max", "-n2"
    ).assert_outcomes(passed=2)


def test_the_pytest_plugin_takes_every_file_that_run_takes(pytester):
    fields = {"data": [1, 2], "reducer": "max", "window_dimensions": [2]}
    text = json.dumps({"version": 1, "cases": [{"name": "one", **fields}]})
    write(Path("json_style.yaml"), text)
    write(Path("named.json"), text)
    Path("wide.yml").write_text(text, encoding="utf-16")
    write(Path("template.yaml"), "{{ not: yaml")
    options = "-pconformance.pytest_plugin", f"--backend={kernel('plain')}"
    pytester.runpytest_subprocess(*options).assert_outcomes(passed=2)
    pytester.runpytest_subprocess(*options, "named.json").assert_outcomes(passed=1)
    write(Path("typo.yaml"), text.replace("cases", "Case"))
    Path("broken.yaml").write_text(text[:-1], encoding="utf-16")
    pytester.runpytest_subprocess(*options).assert_outcomes(errors=2)


def test_code_in_a_reason_is_marked_up_and_stays_text():
    assert with_code_spans("Use `a < b`, not <b>`") == "Use <code>a &lt; b</code>, not &lt;b&gt;`"


def test_cases_are_listed_in_the_words_of_a_case_file():
    listed = cli("cases", "-k", "sharded_layer[steps]", status=0).stdout
    assert "before [{reverse: [0]}, {pad: {padding: [[1, 2], [0, 0]], value: 1.0}}]" in listed
    assert "sharded {axis: 0, devices: 2}" in listed
