import math
import shutil
import subprocess
import sys
from itertools import islice
from pathlib import Path

import pytest
from helpers import TESTS, case, cli, kernel, made_up_row, read_json, rows, write

import conformance
from conformance.backends.choose import resolve
from conformance.errors import InputError
from conformance.suite.fuzzer import stream
from conformance.suite.loader import load
from conformance.triage.known import KnownIssues
from conformance.triage.rule_files import load_rules


def fuzzed(name, file="kernels.py", count=1500, **options):
    conformance.fuzz(kernel(name, file), seed=1, count=count, out="out", **options)
    return read_json("out", "findings.json")


def minimal(finding):
    return load([Path("out", finding["minimal"])])[0]


@pytest.mark.parametrize(
    ("name", "needs"),
    [
        ("ignoreswindowdilation", "window dilation"),
        ("swapspadding", "padding"),
        ("padswithzero", "padding"),
        ("repeatsintoholes", "base dilation"),
        ("dropsnan", "NaN"),
        ("zerosareequal", "negative zero"),
        ("dropsinit", "an init other than the identity"),
        ("unsignedassigned", "uint32"),
        ("sumsinhalf", "float32"),
    ],
)
def test_one_fault_gives_a_small_finding(name, needs):
    findings = fuzzed(name)
    assert 1 <= len(findings) <= 2
    assert any(needs in finding["trigger"] for finding in findings)
    assert all(math.prod(minimal(finding).layer.input_shape) <= 4 for finding in findings)
    failing = {row["case"] for row in rows("out") if row["status"] == "mismatch"}
    assert {name for finding in findings for name in finding["cases"]} == failing

    rules = [Path("out", finding["rule"]) for finding in findings]
    for rule in rules:
        write(rule, rule.read_text().replace("reason:", "reason: Planted."))
    again = conformance.run("out/cases.yaml", kernel(name), names=failing, known_issues=rules)
    assert again.known_issue.notna().mean() > 0.8  # a case may also show a symptom that no rule has


def test_a_size_threshold_is_found_exactly():
    (finding,) = fuzzed("holeswhenlarge")
    assert minimal(finding).layer.input_shape == (4096,)
    assert finding["trigger"] == "base dilation, and 4,096 elements or more"


def test_two_faults_stay_apart():
    triggers = [finding["trigger"] for finding in fuzzed("two_faults", "unruly.py")]
    assert sum("NaN" in trigger for trigger in triggers) == 1
    assert "window dilation" in triggers


def test_a_fault_does_not_hide_behind_one_whose_trigger_it_meets():
    cases = [
        case("count", [5], shape=[5]),
        case("count", [6], name="b", shape=[9], window_strides=[3]),
    ]
    conformance.run(cases, kernel("overlapping_faults", "unruly.py"), out="out")
    assert {f["trigger"]: f["cases"] for f in read_json("out", "findings.json")} == {
        "a window of 5 elements or more": ["case"],
        "a stride": ["b"],
    }


def test_a_trigger_names_no_reducer_type_or_sign_that_is_not_needed():
    sample = case([-9, -9, -5], [2], "max", dtype="i32", window_dilations=[2])
    conformance.run([sample], kernel("ignoreswindowdilation"), out="out")
    assert [f["trigger"] for f in read_json("out", "findings.json")] == ["window dilation"]


def test_the_fuzzer_keeps_to_what_a_function_supports():
    findings = fuzzed("narrow", "unruly.py", count=200)
    assert [finding["trigger"] for finding in findings] == ["padding, and rank 2 or more"]
    assert 10 <= sum(row["status"] == "unsupported" for row in rows("out")) <= 50


def test_a_probe_that_hangs_is_a_result():
    table = conformance.fuzz(
        kernel("hangs_on_scalars", "unruly.py"), seed=1, count=3, timeout=2, shrink_time=0
    )
    assert table.status[table.case.str.startswith("probe")].tolist() == ["timeout"]
    assert len(table) == 4


def test_a_reproducer_tells_a_saturated_sum_from_a_wrong_one():
    source = "import numpy as np\ndef mine(**op): return [np.array([%d], 'i1')]\n"
    write(Path("mine.py"), source % 5)
    sample = case([100, 100, -100, -90], [4], dtype="i8")
    conformance.run([sample], "mine.py:mine", out="out", shrink_time=0)
    (finding,) = read_json("out", "findings.json")
    for result, status in ((5, 1), (-1, 0), (10, 0), (100, 1)):
        write(Path("mine.py"), source % result)
        shutil.rmtree("__pycache__", ignore_errors=True)
        assert subprocess.run([sys.executable, Path("out", finding["repro"])]).returncode == status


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
    assert [finding["shows"] for finding in read_json("out", "findings.json")] == [shows]


def test_a_finding_is_ready_to_file():
    source = f"import sys\nsys.path.append({str(TESTS)!r})\nfrom kernels import %s as mine\n"
    write(Path("mine.py"), source % "dropsnan")
    backend, where = "mine.py:mine", "nan, max, f32"
    conformance.run(None, [backend, kernel("plain")], where=where, out="out")
    (finding,) = read_json("out", "findings.json")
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


def test_faults_of_other_types_and_reducers_stay_apart():
    conformance.run(None, kernel("faults_by_type", "unruly.py"), where="padding", out="out")
    triggers = {finding["trigger"] for finding in read_json("out", "findings.json")}
    assert triggers >= {"float32, max, and padding", "int8, add, and padding"}


@pytest.mark.parametrize("name", ["exits_quietly", "refuses_all"])
def test_a_reproducer_fails_for_a_quiet_exit_and_for_an_unrelated_refusal(name):
    conformance.run(
        None, kernel(name, "unruly.py"), names=["verify_stride_zero"], out="out", shrink_time=0
    )
    (finding,) = read_json("out", "findings.json")
    assert subprocess.run([sys.executable, Path("out", finding["repro"])]).returncode == 1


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
    rule = Path("out", read_json("out", "findings.json")[0]["rule"])
    assert "rank_8" in rule.read_text()
    write(rule, rule.read_text().replace("reason:", "reason: Planted."))
    assert conformance.run([high], kernel("dropsnan"), known_issues=rule).excused.all()
