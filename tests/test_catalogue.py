"""The shipped rules say truly what each fault is."""

import runpy
from dataclasses import replace
from itertools import product
from pathlib import Path

import pytest
from helpers import ROOT, case, made_up_row, write

from conformance.errors import InputError
from conformance.records.fault_class import FaultClass
from conformance.spec.verdict import Status
from conformance.spec.window import Axis, Window
from conformance.spec.window_features import RARE_GEOMETRY
from conformance.suite.loader import load
from conformance.triage.rule_files import load_rules, shipped_rules

RULE = """
issues:
  - id: ours
    backend: jax
    when: nan
    symptom: {status: mismatch}
    reason: It loses NaN.
    example: {data: [nan], reducer: max, window_dimensions: [1]}
"""
NEEDED_STATUSES = {
    FaultClass.WRONG_ANSWER: {Status.MISMATCH},
    FaultClass.CRASH: {Status.CRASH, Status.TIMEOUT},
    FaultClass.REFUSAL: {Status.ERROR},
    FaultClass.LENIENCY: {Status.ACCEPTED_INVALID},
    FaultClass.INTENDED: set(Status),
}


def own_rule(more=""):
    write(Path("ours.yaml"), RULE + more)
    (rule,) = load_rules(["ours.yaml"], shipped=False)
    return rule


def test_a_users_rule_may_state_a_class_and_an_owner():
    assert (own_rule().fault_class, own_rule().owner) == (None, "")
    rule = own_rule("    class: wrong answer\n    owner: us/kernel\n")
    assert (rule.fault_class, rule.owner) == (FaultClass.WRONG_ANSWER, "us/kernel")


def test_an_unknown_class_is_refused_with_its_line():
    with pytest.raises(InputError, match=r"ours.yaml:\d+: .*'crsh'.*crash"):
        own_rule("    class: crsh\n")


def test_every_shipped_rule_has_an_owner_and_a_class_that_fits_its_symptom():
    for rule in shipped_rules():
        statuses = {status for pattern in rule.patterns for status in pattern.status}
        assert rule.owner.count("/") == 1, rule.id
        assert statuses & NEEDED_STATUSES[rule.fault_class], rule.id
        if rule.fault_class in (FaultClass.WRONG_ANSWER, FaultClass.CRASH):
            assert "invalid" not in rule.example.features, rule.id


@pytest.mark.parametrize(("versions", "is_counted"), [('"<0.12.2"', False), ('">=0.12.2"', True)])
def test_the_headline_counts_a_fault_only_if_a_current_release_has_it(versions, is_counted):
    headline = runpy.run_path(ROOT / "docs/write_faults.py")["headline"]
    rule = own_rule(f"    class: crash\n    versions: {versions}\n")
    refusal = replace(rule, fault_class=FaultClass.REFUSAL)
    assert headline([rule, refusal]) == f"0 wrong answers and {int(is_counted)} crashes"


def test_an_empty_window_is_one_in_which_counting_finds_no_element():
    sizes, factors, edges = range(4), (1, 2, 3), (-2, 0, 1, 3)
    for numbers in product(sizes, factors, factors, factors, factors, edges, edges):
        axis = Axis(*numbers)
        elements = {axis.low + n * axis.base_dilation for n in range(axis.size)}
        starts = range(0, axis.windows * axis.stride, axis.stride)
        is_empty = any(
            elements.isdisjoint(range(start, start + axis.span, axis.window_dilation))
            for start in starts
        )
        assert RARE_GEOMETRY["empty_window"](Window((axis,))) == is_empty, axis


@pytest.mark.parametrize(
    ("word", "with_it", "without_it"),
    [
        ("tiling", [Axis(8, 2, 2), Axis(5, 5)], [Axis(8, 2, 2), Axis(5, 2)]),
        ("lopsided_scan", [Axis(3, 3, low=2, high=1)], [Axis(3, 3, low=2)]),
        ("other_padding", [Axis(4, 3, 2, low=1, high=1)], [Axis(4, 3, 2, high=1)]),
        (
            "partly_same",
            [Axis(4, 3, low=1, high=1), Axis(4, 3)],
            [Axis(4, 3, low=1, high=1), Axis(4)],
        ),
        ("negative_same", [Axis(4, 1, 2, low=-1)], [Axis(4, 1, 2, high=-1)]),
        ("crowded_edges", [Axis(5, 7, 2, low=3, high=3)], [Axis(5, 5, 2, low=2, high=2)]),
        ("end_padded_unit_axis", [Axis(1, high=1)], [Axis(1, low=1, high=1)]),
        (
            "shifted_unit_axis",
            [Axis(1, low=1, high=-1), Axis(4)],
            [Axis(4), Axis(1, low=1, high=-1)],
        ),
        ("crop_between_elements", [Axis(4, 1, 1, 2, low=-1)], [Axis(4, 1, 1, 2, low=-2)]),
    ],
)
def test_a_word_for_geometry_tells_near_misses_apart(word, with_it, without_it):
    assert RARE_GEOMETRY[word](Window(tuple(with_it)))
    assert not RARE_GEOMETRY[word](Window(tuple(without_it)))


SPLIT = "sharded: {axis: 0, devices: 4}"
STRIDED, REVERSE = "slice: [[0, 4, 2]]", "reverse: 0"
GAP = "pad: {padding: [[0, 1]], interior: [1]}"


@pytest.mark.parametrize(
    ("word", "shared", "with_it", "without_it"),
    [
        ("identity_window", "window_dimensions: [2]", "data: [-inf, -inf]", "data: [-inf, 1]"),
        ("identity_window", "window_dimensions: [1]", "data: [-inf, 1]", "data: [inf, 1]"),
        ("identity_window", "window_dimensions: [1], data: [-inf]", "init: -inf", "init: 0"),
        ("identity_window", "window_dimensions: []", "data: -inf", "data: 1"),
        (
            "identity_window",
            "window_dimensions: [2], data: [1, 2]",
            "padding: [[2, 0]]",
            "padding: [[1, 0]]",
        ),
        (
            "extreme",
            "window_dimensions: [1], dtype: u64",
            f"data: [{2**63}]",
            f"data: [{2**63 - 1}]",
        ),
        (
            "empty_pad",
            "window_dimensions: [1], shape: [2]",
            "before: [pad: [[0, -2]]]",
            "before: [pad: [[1, -2]]]",
        ),
        (
            "reversed_gaps",
            "window_dimensions: [1], shape: [4]",
            f"before: [{STRIDED}, {REVERSE}]",
            f"before: [{REVERSE}, {STRIDED}]",
        ),
        (
            "reversed_gaps",
            "window_dimensions: [1, 1], shape: [4, 4]",
            f"before: [slice: [[0, 4, 1], [0, 1, 1]], {REVERSE}]",
            f"before: [slice: [[0, 4, 2], [0, 2, 1]], {REVERSE}]",
        ),
        (
            "reversed_gaps",
            "window_dimensions: [1], shape: [4], derivative: vjp",
            f"before: [{REVERSE}, {GAP}]",
            f"before: [{GAP}, {REVERSE}]",
        ),
        (
            "idle_slice_stride",
            "window_dimensions: [1], shape: [4]",
            "before: [slice: [[0, 2, 2]]]",
            "before: [slice: [[0, 3, 2]]]",
        ),
        (
            "dynamic_empty_step",
            "window_dimensions: [1], dynamic: [0]",
            f"shape: [2], before: [slice: [[1, 2, 1]], {GAP}]",
            f"shape: [4], before: [slice: [[1, 4, 1]], {GAP}]",
        ),
        (
            "sharded_half_overlap",
            f"shape: [16], window_strides: [2], {SPLIT}",
            "window_dimensions: [4]",
            "window_dimensions: [3]",
        ),
        (
            "sharded_holes",
            f"shape: [4, 4], window_dimensions: [2, 2], {SPLIT}",
            "base_dilations: [2, 1]",
            "base_dilations: [1, 2]",
        ),
        (
            "twin_operands",
            "shape: [2], window_dimensions: [2], init: 0",
            "dtype: [f32, f32]",
            "dtype: [f32, i32]",
        ),
        (
            "idle_devices",
            f"shape: [8], {SPLIT}",
            "window_dimensions: [7]",
            "window_dimensions: [6]",
        ),
        (
            "sharded_unit_slice",
            f"window_dimensions: [1], shape: [4], {SPLIT}",
            "before: [slice: [[3, 4, 3]]]",
            "before: [slice: [[2, 4, 3]]]",
        ),
    ],
)
def test_a_word_for_a_layer_tells_near_misses_apart(word, shared, with_it, without_it):
    cases = f"""
    - {{name: with, reducer: max, {shared}, {with_it}}}
    - {{name: without, reducer: max, {shared}, {without_it}}}
    """
    write(Path("near.yaml"), cases)
    assert [word in each.features for each in load(["near.yaml"])] == [True, False]


def test_the_widths_name_a_failure_whose_rule_has_since_been_narrowed(capsys, monkeypatch):
    main = runpy.run_path(ROOT / "benchmarks/rule_widths.py")["main"]
    row = made_up_row("crash", backend="jax", version="0.10.2", known_issue="xla-crop-aborts")
    monkeypatch.setitem(main.__globals__, "results_in", lambda _: [(case([1], [1]), row)])
    assert main([]) == 1
    assert "1 failures are not covered." in capsys.readouterr().out
