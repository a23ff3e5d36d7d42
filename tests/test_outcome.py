"""The exit status, the closing line, the page, summary.md, JUnit and pytest all agree."""

import html
from pathlib import Path
from xml.etree import ElementTree

import pytest
from helpers import ROOT, case, cli, kernel, mine, read_json, rows, write

import conformance

CASES = """\
defaults: {reducer: max, window_dimensions: [3]}
cases:
  - {name: finite, data: [1, 2, 3]}
  - {name: nan, data: [5, nan, 1]}
"""
RULE = """\
issues:
  - id: ours
    backend: [mine, tflite]
    when: nan
    symptom: {status: mismatch, kind: nan}
    reason: Drops NaN.
    example: {data: [5, nan, 1], reducer: max, window_dimensions: [3]}
"""
REFUSES = "def mine(**op): raise NotImplementedError\n"


@pytest.fixture(autouse=True)
def _files(_scratch_folder):
    write(Path("c.yaml"), CASES)
    write(Path("rule.yaml"), RULE)
    write(Path("refuses.py"), REFUSES)


def headline(*arguments, status):
    """Run, and check that everything tells the same story."""
    done = cli("run", *arguments, "--out", "out", "--shrink-time=0", status=status)
    line = done.stdout.splitlines()[-2]
    page = Path("out/report.html").read_text()
    assert f"<h1>{html.escape(line)}</h1>" in page
    assert ('id="summary" class="good"' in page) == (status == 0)
    assert f"**{line}**" in Path("out/summary.md").read_text().replace("\\", "")
    junit = ElementTree.parse("out/junit.xml")
    assert bool(junit.findall(".//failure")) == (status == 1)
    assert junit.findall(".//error") or status != 3
    assert not junit.findall(".//error") or status != 0
    return line


def test_a_regression_fails_although_a_rule_excuses_it():
    conformance.run("c.yaml", mine("plain"), out="base")
    options = "-b", mine("dropsnan"), "--known-issues=rule.yaml", "--baseline=base"
    assert headline("c.yaml", *options, status=1) == "Complete: 1 regression, 1 under known issues"


def test_a_kernel_that_starts_to_refuse_everything_has_regressed():
    conformance.run("c.yaml", mine("plain"), out="base")
    line = headline("c.yaml", "-b", "refuses.py:mine", "--baseline=base", status=1)
    assert line.startswith("Complete: 2 regressions")


def test_a_kernel_that_takes_no_case_is_not_green():
    line = headline("c.yaml", "-b", "refuses.py:mine", "-b", kernel("plain"), status=3)
    assert line == "Incomplete: no new failures; every case was unsupported on mine"


def test_a_framework_may_take_no_case_unless_none_does():
    write(Path("c.yaml"), CASES.replace("reducer: max", "reducer: logaddexp"))
    cli("run", "c.yaml", "-b", "litert", "-b", kernel("plain"), status=0)
    assert headline("c.yaml", "-b", "litert", status=3).startswith("Incomplete")


def test_what_the_user_took_out_or_edited_fails_nothing():
    conformance.run("c.yaml", [kernel("plain"), kernel("tree")], out="base")
    write(Path("c.yaml"), CASES.replace("[1, 2, 3]", "[1, 2, 4]"))
    headline("c.yaml", "-b", kernel("plain"), "--baseline=base", status=0)
    assert sorted(conformance.diff("base", "out").change) == ["added", *["removed"] * 3]
    cli("diff", "base", "out", status=0)


def test_a_backend_is_compared_with_the_last_run_in_which_it_started():
    write(Path("broken.py"), "import absent_module")
    cli("run", "c.yaml", "-b", mine("plain"), "--out=0", status=0)
    for night in (1, 2):
        cli("run", "c.yaml", "-b", "broken.py:mine", f"--out={night}", f"--baseline={night - 1}")
        assert read_json(str(night), "changes.json") == []
    options = "-b", mine("dropsnan"), "--known-issues=rule.yaml", "--baseline=2"
    assert "1 regression" in headline("c.yaml", *options, status=1)


def test_a_shipped_rule_explains_the_users_case_and_does_not_excuse_it():
    line = headline("c.yaml", "-b", "litert", status=1)
    assert line == "Complete: 1 failure of your cases from known faults"
    assert [row["known_issue"] for row in rows("out")] == [None, "tflite-nan-dropped"]
    cli("run", "c.yaml", "-b", "litert", "--accept-known", status=0)
    cli("run", "c.yaml", "-b", "tflite", "--known-issues=rule.yaml", status=0)


def test_shipped_rules_excuse_our_cases_wherever_they_are_read_from():
    first = conformance.run(ROOT / "cases/values.yaml", "litert", where="nan", out="corpus")
    fuzzed = conformance.fuzz("litert", seed=1, count=1500, out="fuzzed")
    for table in (first, fuzzed):
        again = conformance.run(table.attrs["folder"] / "cases.yaml", "litert")
        assert table.excused.sum() == again.excused.sum() > 0
        assert table.attrs["exit_status"] == again.attrs["exit_status"] == 0
    namesake = first[first.excused].case.iloc[0]
    write(Path("c.yaml"), CASES.replace("name: nan", f"tags: fuzz, name: '{namesake}'"))
    cli("run", "c.yaml", "-b", "litert", status=1)


def test_tolerate_and_strict():
    options = "c.yaml", "-b", mine("dropsnan")
    cli("run", *options, "--tolerate=infinity,init", status=1)
    done = cli("run", *options, "--tolerate=zero_sign,nan", "--known-issues=rule.yaml", status=0)
    assert "STALE" not in done.stdout
    line = headline(*options, "--tolerate=nan", "--strict", status=1)
    assert line == "Complete: 1 divergent result under --strict"


def test_shards_that_judge_differently_do_not_merge():
    conformance.run("c.yaml", kernel("plain"), out="s1", shard="1/2", tolerate="nan")
    conformance.run("c.yaml", kernel("plain"), out="s2", shard="2/2")
    assert "differ in --tolerate" in cli("merge", "s1", "s2", status=2).stderr


@pytest.mark.parametrize(
    ("options", "status"),
    [
        (["--backend=litert"], 1),
        (["--backend=litert", "--accept-known"], 0),
        (["--backend=litert", "--tolerate=nan"], 0),
        (["--backend=litert", "--tolerate=nan", "--strict"], 1),
        (["--backend=refuses.py:mine"], 3),
        (["--backend=refuses.py:absent"], 3),
    ],
)
def test_pytest_agrees_with_the_command(pytester, options, status):
    pytester.makefile(".yaml", c=CASES)
    pytester.makepyfile(refuses=REFUSES)
    line = cli("run", "c.yaml", *options, status=status).stdout.splitlines()[-2]
    for parallel in ([], ["-n1"]) if status == 3 else ([],):
        result = pytester.runpytest_subprocess("-pconformance.pytest_plugin", *options, *parallel)
        assert (result.ret, line in result.outlines) == (status, True)


def test_the_shortest_fuzz_still_runs_cases():
    assert len(conformance.fuzz("litert", seed=1, time=0.001)) > 0


def test_a_resume_that_cannot_start_the_backend_keeps_its_findings():
    write(Path("needed.py"), "")
    write(Path("k.py"), "import needed\ndef f(inputs, **op): return [inputs[0][:1]]\n")
    conformance.run("c.yaml", "k.py:f", out="out", shrink_time=0)
    findings = read_json("out", "findings.json")
    Path("needed.py").unlink()
    cli("resume", "out", status=3)
    assert read_json("out", "findings.json") == findings != []


def test_a_baseline_that_could_hide_a_regression_is_refused():
    conformance.run("c.yaml", mine("plain"), out="base")
    assert "its own baseline" in cli("report", "base", "--baseline=base", status=2).stderr
    results = Path("base/results.jsonl")
    for text, cause in ((results.read_text()[:-9], "has lost rows"), ("{}\n", "damaged")):
        write(results, text)
        done = cli("run", "c.yaml", "-b", mine("plain"), "--baseline=base", "--out=out", status=2)
        assert cause in done.stderr
    assert not Path("out").exists()


def test_a_merge_keeps_the_regressions_of_its_shards():
    conformance.run("c.yaml", mine("plain"), out="base")
    options = {"known_issues": "rule.yaml", "baseline": "base"}
    for n in (1, 2):
        conformance.run("c.yaml", mine("dropsnan"), out=f"s{n}", shard=f"{n}/2", **options)
    assert "1 regression" in cli("merge", "s1", "s2", status=1).stdout


def test_a_row_that_one_shard_carried_does_not_stand_for_a_case_that_another_ran():
    cases = [case("count", [n], "max", str(n), shape=[9]) for n in range(1, 7)]
    fragile = write(Path("fragile.py"), "from as_plain import mine\n")
    with pytest.warns(UserWarning, match="incomplete"):
        conformance.run(cases, "refuses.py:mine", out="before")
        conformance.run(cases, f"{fragile}:mine", out="one", shard="1/2", baseline="before")
        mine("plain")  # which writes the module that it lacked
        conformance.run(cases, f"{fragile}:mine", out="two", shard="2/2", baseline="before")
        conformance.merge(["one", "two"], out="merged")
        conformance.run(cases, "refuses.py:mine", out="after", baseline="merged")
    changes = {change["case"]: change["change"] for change in read_json("after", "changes.json")}
    assert changes
    assert changes == {row["case"]: "regressed" for row in rows("two")}


def test_a_users_layer_that_converts_to_the_wrong_shape_fails():
    pool = "{layout: NHWC, window: 3, stride: 1, padding: [0, 1]}"
    write(Path("c.yaml"), f"- {{name: mine, shape: [1, 5, 5, 2], reducer: max, pool: {pool}}}\n")
    headline("c.yaml", "-b", "tflite-converter", status=1)
    (row,) = rows("out")
    assert (row["kind"], row["known_issue"]) == ("shape", "converter-one-axis-padding")
