"""The real frameworks. A framework that is missing makes these runs incomplete, and so fails."""

import re
import subprocess
import sys
from collections import Counter
from itertools import islice
from pathlib import Path

import pandas as pd
from helpers import case, cli, read_json, rows
from reproducer_helpers import assert_is_plain, by_hand

import conformance
from conformance.backends.catalogue import ROUTES
from conformance.backends.choose import resolve
from conformance.spec.bounds.choice import ORDER
from conformance.spec.conditions import Condition
from conformance.suite.fuzzer import stream
from conformance.triage.rule_files import load_rules


def test_the_default_run():
    done = cli("run", "--out", "out", status=0)
    assert done.stderr == ""
    passes = Counter(row["backend"] for row in rows("out") if row["status"] == "pass")
    assert len(passes) == 5
    assert passes.pop("tflite-pool") >= 250 and min(passes.values()) >= 500
    table = pd.read_csv("out/mismatches.csv")
    assert table[table.status != "divergent"].known_issue.notna().all()
    assert {"tflite-nan-dropped", "tvm-infinity-clamped"} <= set(table.known_issue)
    assert read_json("out", "run.json")["stale"] == []


def test_every_backend_shows_its_known_faults_and_no_other():
    cli("run", "-b", "all", "--tag", "known", "--tag", "published", "--out", "out", status=0)
    published = {(r["backend"], r["status"]) for r in rows("out") if r["case"].startswith("iree_")}
    limited = {
        "tvm-tflite-stablehlo",
        "tvm-stablehlo",
        "tflite-pool",
        "litert-pool",
        "tvm-tflite-pool",
        "tflite-int8",
        "tvm-converter",
        "onnxruntime",
        "tvm-onnx",
    }
    assert {pair for pair in published if pair[0] not in limited} == {
        (name, "pass") for name in ROUTES.keys() - limited
    }

    versions = {b["backend"]: b["version"] for b in read_json("out", "run.json")["backends"]}
    expected = {
        (rule.id, name)
        for rule in load_rules()
        for name in ROUTES
        if rule.applies(resolve(name), versions[name])
        and not resolve(name).limit_on(rule.example.op)
    }
    findings = read_json("out", "findings.json")
    assert max(Path("out", finding["report"]).stat().st_size for finding in findings) <= 6000
    assert max(Path("out", finding["minimal"]).stat().st_size for finding in findings) <= 600
    faults = [finding for finding in findings if finding["status"] != "divergent"]
    assert {(fault["known_issue"], fault["backend"]) for fault in faults} == expected
    assert read_json("out", "run.json")["stale"] == []
    assert [fault["id"] for fault in faults if not fault["repro"]] == []
    for fault in faults:
        assert_is_plain(Path("out", fault["repro"]).read_text(), fault["backend"])

    for backend in ("litert", "tvm-tflite", "iree"):
        fault = next(f for f in faults if (f["backend"], f["status"]) == (backend, "mismatch"))
        assert "\nAssertionError" in by_hand(Path("out", fault["repro"])).stderr


REASONS = {
    "C1": "at least 1 input|inferred type",
    "C2": "compatible shapes",
    "C3": "promotable",
    "C4": "window-dimensions size|requires attribute 'window_dimensions'",
    "C5": "positive value",
    "C6": "window-strides",
    "C7": "positive stride",
    "C8": "base-dilation factors",
    "C9": "positive base dilation",
    "C10": "window-dilation factors",
    "C11": "positive window dilation",
    "C12": "padding-",
    "C13": "[Rr]eduction-region",
    "C14": "inferred type",
    "C16": "inferred type",
    "I1": "ranked tensor",
}


def test_the_verifiers_refuse_for_the_right_reason():
    table = conformance.run(None, ["mhlo", "stablehlo"], tags=["verifier"])
    table = table[table.case.str.startswith("verify_")]
    assert table.groupby("backend").size().tolist() == [35, 35]
    assert set(table.status) == {"pass"}
    refused = table[table.invalid.notna()]
    assert len(refused) == 2 * 31  # the file's 30, and unranked operands
    for row in refused.itertuples():
        assert re.search(REASONS[row.invalid], row.detail), (row.case, row.detail)


def test_the_reference_agrees_with_the_stablehlo_interpreter():
    where = "not accumulator, not derivative, not dynamic, not sharded, window_size < 40"
    drawn = stream(11, Condition(where).holds_for_op)
    cases = (
        sample
        for sample in drawn
        if not sample.features & {"large", "cropped_away", "empty_attribute"}
    )
    table = conformance.run(list(islice(cases, 1500)), "stablehlo", shipped_issues=False)
    # Adding in order, it overflows on some windows whose exact result is finite.
    divergent = table[table.status == "divergent"]
    assert divergent.actual.str.contains("inf|nan").all() and set(divergent.detail) == {ORDER}
    assert set(table.status) <= {"pass", "divergent", "unsupported"}
    assert (table.status == "pass").sum() > 1400


def test_the_tvm_importer_gives_tflites_numbers():
    backends = ["tflite", "tvm-tflite", "litert,delegates=off"]
    where = "not base_dilation, not padding, not nan, not accumulator, i32 or bool or u8"
    table = conformance.run(
        None, backends, tags=["types", "inits", "degenerate"], where=where, out="out"
    )
    ran = [row for row in rows("out") if row["status"] != "unsupported"]
    assert {row["reducer"] for row in ran} == {"add", "mul", "min", "max", "and", "or"}
    assert {row["status"] for row in ran} == {"pass"}  # for these types, one answer passes
    assert "SLICE > REDUCE_WINDOW > conformance's importer" in set(table.route)


def test_batches_give_the_verdicts_of_stock_settings():
    def verdicts(stock):
        table = conformance.run(
            None,
            ["jax", "tvm", "iree"],
            names=["degenerate*,max,count*"],
            stock=stock,
            shipped_issues=False,
            shrink_time=0,
        )
        return sorted(zip(table.case, table.backend, table.status, strict=True))

    batched = verdicts(stock=False)
    assert {"pass", "mismatch", "error"} <= {status for *_, status in batched}
    assert batched == verdicts(stock=True)


def test_the_parent_imports_no_framework():
    program = (
        "import sys, conformance; conformance.run(tags=['published'], backends=['jax', 'tvm'])\n"
        "print({'jax', 'jaxlib', 'tvm', 'tensorflow'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"


def test_a_batch_does_not_hide_a_crash_of_several_operands():
    (rule,) = (rule for rule in load_rules() if rule.id == "xla-long-scan-crashes")
    cases = [rule.example, case([1, 2], [2])]
    table = conformance.run(cases, "jax==0.10.2", shipped_issues=False, shrink_time=0)
    assert sorted(table.status) in (["crash", "pass"], ["error", "pass"])


def test_tvm_is_given_a_select_that_keeps_the_first_tied_pair():
    ties = case([[[7, 7], [7, 1]], [[5, 2], [3, 0]]], [2, 2], "select_ge")
    assert conformance.run([ties], "tvm").status.tolist() == ["pass"]
