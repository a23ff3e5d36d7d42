import math
import subprocess
import sys
import warnings
from itertools import islice
from pathlib import Path

import pytest
from helpers import TESTS, case, cli, faults, kernel, made_up_row, read_json, rows, write

import conformance
from conformance.backends.choose import resolve
from conformance.errors import InputError
from conformance.suite.fuzzer import stream
from conformance.suite.loader import load
from conformance.triage.known import KnownIssues
from conformance.triage.rule_files import load_rules

SATURATES_AND_MIXES_ZEROS = """\
import numpy as np

def mine(inputs, reducer, **op):
    return [np.array([127], "i1") if reducer == "add" else np.zeros(1, "f4")]
"""


def fuzzed(name, file="kernels.py", count=1500, **options):
    conformance.fuzz(kernel(name, file), seed=1, count=count, out="out", **options)
    return faults("out")


def minimal(finding):
    return load([Path("out", finding["minimal"])])[0]


def with_reason(finding):
    rule = Path("out", finding["rule"])
    return write(rule, rule.read_text().replace("reason:", "reason: Planted."))


@pytest.mark.parametrize("name", ["padswithzero", "maxstartsatlowestfinite"])
def test_a_proposed_rule_covers_its_cases_and_little_else(name):
    (finding,) = fuzzed(name, count=400)
    failing = {row["case"] for row in rows("out") if row["status"] == "mismatch"}
    assert set(finding["cases"]) == failing
    with warnings.catch_warnings(action="error"):  # such as one of a rule that is too wide
        again = conformance.run("out/cases.yaml", kernel(name), known_issues=with_reason(finding))
    assert set(again[again.excused].case) == failing


def test_a_proposed_rule_does_not_excuse_another_wrong_answer():
    sample = case(["-inf", "-inf"], [2], "max")
    conformance.run([sample], kernel("maxstartsatlowestfinite") + ",name=mine", out="out")
    write(Path("k.py"), "import numpy as np\ndef mine(**op): return [np.array([42], 'f4')]\n")
    rule = with_reason(*faults("out"))
    table = conformance.run([sample], "k.py:mine", known_issues=rule, shrink_time=0)
    assert (table.known_issue.isna().all(), table.attrs["exit_status"]) == (True, 1)


def test_a_rule_that_mostly_holds_for_passing_cases_gets_a_warning():
    cases = [case("count", [2], "max", f"fine_{n}", shape=[n]) for n in range(2, 20)]
    cases += [case([1, "nan"], [2], "max", f"wrong_{n}") for n in range(2)]
    rule = write(Path("rule.yaml"), RULE)
    with pytest.warns(UserWarning, match="'nan' may hide other faults: on two_faults, 90% of"):
        conformance.run(cases, kernel("two_faults", "unruly.py"), known_issues=rule)


@pytest.mark.parametrize("strict", [False, True])
def test_divergences_give_one_finding_for_each_reason(strict):
    cases = [case([100] * n, [n], name=f"sum_{n}", dtype="i8") for n in (4, 2, 3)]
    cases.append(case([-0.0, 0.0], [2], "min", "zeros"))
    write(Path("k.py"), SATURATES_AND_MIXES_ZEROS)
    conformance.run(cases, "k.py:mine", out="out", tolerate="zero_sign", strict=strict)
    sums, zeros = findings = read_json("out", "findings.json")
    assert (sums["cases"], zeros["cases"]) == (["sum_2", "sum_3", "sum_4"], ["zeros"])
    assert zeros["title"] == "Divergent: a tolerated mismatch of kind zero_sign"
    assert {(f["status"], f["excused"], f["rule"]) for f in findings} == {
        ("divergent", not strict, None)
    }


def test_what_a_function_cannot_do_without_is_not_called_the_cause():
    assert [f["trigger"] for f in fuzzed("narrow", "unruly.py", count=100)] == ["padding"]
    assert "unsupported" not in {row["status"] for row in rows("out")}


def test_a_case_that_hangs_when_it_is_offered_is_a_result():
    backend = kernel("hangs_on_scalars", "unruly.py")
    table = conformance.fuzz(backend, seed=1, count=1, where="rank_0", timeout=1, shrink_time=0)
    assert table.status.tolist() == ["timeout"]


def test_a_crash_is_shrunk():
    (finding,) = fuzzed("crashes_on_cropping", "unruly.py", count=200)
    assert (finding["status"], finding["trigger"]) == ("crash", "negative padding")
    assert math.prod(minimal(finding).layer.input_shape) <= 2


def test_a_backend_that_fails_everything_gives_few_findings():
    assert len(fuzzed("refuses_all", "unruly.py", count=300, shrink_time=2)) <= 5


@pytest.mark.parametrize(
    ("name", "shows"), [("wrong_when_warm", "in company"), ("wrong_every_other_time", "sometimes")]
)
def test_unsteady_failures_are_named_as_that(name, shows):
    conformance.run(None, kernel(name, "unruly.py"), tags=["published"], out="out", jobs=1)
    assert [finding["shows"] for finding in faults("out")] == [shows]


def test_a_finding_is_ready_to_file():
    source = f"import sys\nsys.path.append({str(TESTS)!r})\nfrom kernels import %s as mine\n"
    write(Path("mine.py"), source % "dropsnan")
    backend, where = "mine.py:mine", "nan, max, f32"
    conformance.run(None, [backend, kernel("plain")], where=where, out="out")
    (finding,) = faults("out")
    report = Path("out", finding["report"]).read_text()
    assert "**Expected:** nan" in report
    assert "| plain |  | pass |" in report
    cli("run", Path("out", finding["minimal"]), "-b", backend, status=1)

    rule = Path("out", finding["rule"])
    assert "given it a reason" in cli("run", "-b", backend, "--known-issues", rule, status=2).stderr
    write(rule, rule.read_text().replace("reason:", "reason: Drops NaN."))
    cli("resume", "out", status=1)  # which keeps the reason
    cli("run", "--where", where, "-b", backend, "--known-issues", rule, status=0)

    script = Path("out", finding["repro"])
    assert "import conformance" not in script.read_text()
    assert subprocess.run([sys.executable, script]).returncode
    write(Path("mine.py"), source % "plain")
    assert not subprocess.run([sys.executable, "-B", script]).returncode
    assert "mine has been edited" in cli("resume", "out", status=2).stderr
    assert (
        "STALE"
        in cli("run", "--tag", "published", "-b", backend, "--known-issues", rule, status=0).stdout
    )


RULE = """\
issues:
  - id: nan
    backend: two_faults
    when: max
    symptom: {status: mismatch, kind: nan}
    reason: Drops NaN.
    example: {data: [1, nan], reducer: max, window_dimensions: [2]}
"""
CASES = """\
defaults: {reducer: max, window_dimensions: [2]}
cases:
  - {name: covered, data: [1, nan]}
  - {name: other_symptom, data: [1, nan, 2], window_dilations: [2]}
"""


def test_a_rule_covers_only_its_own_symptom_and_versions():
    def covered(rule):
        files = write(Path("c.yaml"), CASES), write(Path("rule.yaml"), rule)
        table = conformance.run(files[0], kernel("two_faults", "unruly.py"), known_issues=files[1])
        assert set(table.status) == {"mismatch"}
        return table[table.known_issue.notna()].case.tolist()

    assert covered(RULE) == ["covered"]
    with pytest.warns(UserWarning, match="two_faults states no version"):
        assert covered(RULE + '    versions: ">=2"') == []
    with pytest.raises(InputError, match=r"rule.yaml:7: the example does not meet"):
        covered(RULE.replace("when: max", "when: min"))


def test_a_seed_and_a_count_fix_the_cases():
    assert [sample.name for sample in islice(stream(7), 300)][-1] == "fuzz7-4e69e10ef993"
    first = conformance.fuzz(kernel("swapspadding"), seed=7, count=60, out="out", shrink_time=0)
    again = conformance.fuzz(kernel("swapspadding"), seed=7, count=60, jobs=1, shrink_time=0)
    assert len(first) == 60
    assert set(first.case) == set(again.case)
    name = first[first.status == "mismatch"].case.iloc[0]
    cli(
        "run",
        "out/cases.yaml",
        "-k",
        name,
        "-b",
        kernel("swapspadding"),
        "--out",
        "replay",
        status=1,
    )
    assert rows("replay") == [row for row in rows("out") if row["case"] == name]


def test_a_rule_looks_at_the_wrong_operand():
    sample = case([[1, "nan"], [1, "nan"]], [2], ["add", "max"])
    known = KnownIssues(load_rules(), resolve("tvm"), "0.27.0")
    failures = [
        made_up_row("mismatch", differences=[["nan", "nan", "finite", operand]])
        for operand in (0, 1)
    ]
    assert [known.mark(sample, failure).known_issue for failure in failures] == [
        None,
        "tvm-nan-dropped",
    ]


@pytest.mark.parametrize("when", ["mixed_floats", "Several_Operands", "f32, f16"])
def test_a_rule_about_several_operands_matches(when):
    example = "{dtype: [f32, f16], data: [[1, nan], [1, 2]], reducer: max, window_dimensions: [2]}"
    rule = RULE.replace("when: max", f"when: {when}").partition("example:")[0]
    file = write(Path("rule.yaml"), f"{rule}example: {example}\n")
    mixed = case([[3, "nan"], [1, 2]], [2], "max", dtype=["f32", "f16"])
    table = conformance.run([mixed], kernel("two_faults", "unruly.py"), known_issues=file)
    assert table.known_issue.tolist() == ["nan"]


def test_a_rule_for_value_covers_init_and_infinity():
    rule = RULE.replace("two_faults", "[dropsinit, maxstartsatlowestfinite]")
    file = write(Path("rule.yaml"), rule.replace("kind: nan", "kind: value"))
    cases = [case([1, 2], [2], "max", init=9), case(["-inf"], [1], "max", name="infinite")]
    backends = [kernel("dropsinit"), kernel("maxstartsatlowestfinite")]
    table = conformance.run(cases, backends, known_issues=file)
    assert set(table[table.excused].kind) == {"init", "infinity"}
    assert table.attrs["exit_status"] == 0


def test_a_proposed_rule_for_a_high_rank_loads():
    high = case("with_nan", [1] * 7 + [2], "max", shape=[1] * 7 + [20])
    conformance.run([high], kernel("dropsnan"), out="out", shrink_time=0)
    rule = Path("out", faults("out")[0]["rule"])
    assert "rank_8" in rule.read_text()
    write(rule, rule.read_text().replace("reason:", "reason: Planted."))
    assert conformance.run([high], kernel("dropsnan"), known_issues=rule).excused.all()
