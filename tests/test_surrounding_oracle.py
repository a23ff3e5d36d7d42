"""The oracle for steps, derivatives and placements, against code that shares nothing with it."""

from dataclasses import replace
from functools import cache

import loop_reference
import numpy as np
import pytest
from helpers import ROOT, case
from surrounding_kernels import LEGAL, can_run, is_small, random_layers, verdicts
from surrounding_mistakes import WHERE_TO_CATCH

import conformance
from conformance.backends.choose import resolve
from conformance.spec.conditions import Condition
from conformance.spec.derivative import Derivative
from conformance.spec.dtypes import identical
from conformance.spec.judge import Oracle
from conformance.suite.loader import load


@cache
def corpus(stem):
    cases = load([ROOT / f"cases/{stem}.yaml"])
    return [sample for sample in cases if can_run(sample.op) and is_small(sample.op, 20_000)]


def tiny_layers(seed, number, wanted):
    return random_layers(seed, number, lambda layer: wanted(layer) and is_small(layer, 600))


def test_steps_give_what_loops_give():
    seen = set()
    for sample in tiny_layers(1, 600, lambda layer: layer.steps and not layer.derivative):
        layer = sample.op
        inputs = [loop_reference.after_steps(layer, *x) for x in enumerate(sample.inputs())]
        pairs = zip(sample.oracle().reference, Oracle(layer.core, inputs).reference, strict=True)
        assert all(identical(*pair).all() for pair in pairs), sample.name
        seen.update(step.key for step in layer.steps)
    assert len(seen) == 7


def test_derivatives_are_what_loops_give():
    seen = set()
    for sample in tiny_layers(2, 2500, lambda layer: layer.derivative):
        layer, inputs = sample.op, sample.inputs()
        results = zip(
            sample.oracle().reference, sample.directions(), layer.result_types, strict=True
        )
        for reference, direction, (dtype, _) in results:
            with np.errstate(all="ignore"):
                right, size = loop_reference.derivative(layer, inputs, direction)
                rounded = right.astype(float).astype(dtype.numpy)
                error = np.abs(reference.astype(float) - right)
                one_rounding = float(dtype.limits.eps) * size + float(
                    dtype.limits.smallest_subnormal
                )
            assert reference.shape == right.shape
            is_close = np.isfinite(right) & (error <= one_rounding)
            assert (identical(reference, rounded) | is_close).all(), sample.name
        seen.add((layer.derivative, layer.reducer_names[0]))
    assert len(seen) == 12


def test_a_vjp_is_the_adjoint_of_its_jvp():
    def is_wanted(layer):
        return layer.derivative == "vjp" and layer.input_types[0].dtype.name == "float64"

    rng, seen = np.random.default_rng(3), set()
    for sample in tiny_layers(3, 300, lambda x: is_wanted(x) and x.operands[0].dtype.inexact):
        layer, inputs = sample.op, sample.inputs()
        cotangent = rng.normal(size=layer.window.output_shape)
        tangent = rng.normal(size=layer.input_shape)
        (pulled,) = Oracle(layer, inputs, [cotangent]).reference
        (pushed,) = Oracle(replace(layer, derivative=Derivative.JVP), inputs, [tangent]).reference
        assert np.sum(pulled * tangent) == pytest.approx(np.sum(cotangent * pushed), abs=1e-11)
        if pulled.any():
            seen.add((layer.reducer_names[0], bool(layer.steps)))
    assert len(seen) == 8


def test_the_reference_passes_on_the_interpreter():
    backend = resolve("stablehlo")

    def is_wanted(layer):
        return (layer.steps or layer.derivative) and not backend.limit_on(layer)

    by_layer = {sample.op: sample for sample in tiny_layers(4, 1700, is_wanted)}
    table = conformance.run(list(by_layer.values())[:300], "stablehlo")
    works = table.status.isin(["pass", "divergent"])
    is_known_abort = (table.status == "crash") & table.known_issue.notna()
    assert table.case[~works & ~is_known_abort].tolist() == []
    assert works.sum() >= 275


def test_legal_kernels_raise_no_false_alarm():
    seen = set()
    shipped = [sample for stem in WHERE_TO_CATCH for sample in corpus(stem)]
    for sample in [*shipped, *random_layers(seed=5, number=1000)]:
        for name, verdict in verdicts(LEGAL, sample).items():
            assert verdict.status != "mismatch", (name, sample.name, verdict)
            if verdict.status == "divergent":
                seen.add(name)
    assert seen >= set(LEGAL) - {"in_order"}


@pytest.mark.parametrize("pattern", ["with_nan", "with_inf", "extremes", "subnormals"])
def test_ties_raise_no_false_alarm_in_special_directions(pattern):
    def picks(layer):
        return layer.derivative and layer.reducer_names[0] in ("max", "min")

    for sample in tiny_layers(6, 150, picks):
        for name, verdict in verdicts(LEGAL, replace(sample, direction=(pattern,))).items():
            assert verdict.status != "mismatch", (name, sample.name, verdict)


@pytest.mark.parametrize(
    ("derivative", "direction", "result", "status"),
    [
        ("jvp", [3e38, 3e38, 0], [np.inf, 3e38], "divergent"),
        ("jvp", [3e38, 3e38, 0], [-np.inf, 3e38], "mismatch"),
        ("jvp", [3e38, 3e38, 0], [np.nan, 3e38], "mismatch"),
        ("jvp", [1e38, 1e38, 0], [np.inf, 1e38], "mismatch"),
        ("jvp", [np.inf, -np.inf, 0], [np.nan, -np.inf], "divergent"),
        ("jvp", [2, 4, 9], [3, 6.5], "divergent"),
        ("jvp", [2, 4, 9], [6, 4], "mismatch"),
        ("vjp", [2, 8], [1, 5, 4], "divergent"),
        ("vjp", [2, 8], [2, 10, 8], "mismatch"),
    ],
)
def test_what_a_share_among_ties_may_be(derivative, direction, result, status):
    keys = {"derivative": derivative, Derivative(derivative).direction: direction}
    sample = case([1, 1, 1], [2], "max", **keys)
    assert sample.oracle().judge([np.array(result, "f4")]).status == status


@pytest.mark.parametrize("reducer", ["add", "mean"])
def test_a_gradient_is_summed_in_the_range_of_the_type_that_a_convert_gave(reducer):
    keys = {"dtype": "f16", "before": [{"convert": "f64"}], "derivative": "vjp"}
    keys |= {"padding": [[4, 4]], "cotangent": [1e308] * 2 + [-1.7e308] * 3}
    keys |= {"count_include_pad": True} if reducer == "mean" else {}
    oracle = case([1], [5], reducer, **keys).oracle()
    assert oracle.reference[0].tolist() == [-np.inf]
    assert oracle.judge([np.float16([-np.inf])]).status == "pass"


def test_a_nan_that_goes_to_padding_leaves_the_other_ties_open():
    keys = {"derivative": "vjp", "cotangent": ["nan", 5], "padding": [[2, 0]]}
    sample = case(["-inf", "-inf"], [2], "max", window_strides=[2], **keys)
    assert sample.oracle().judge([np.array([0, 5], "f4")]).status == "divergent"


@pytest.mark.parametrize(
    ("stem", "mistake"), [(stem, kind) for stem, kinds in WHERE_TO_CATCH.items() for kind in kinds]
)
def test_the_corpus_catches_a_mistake(stem, mistake):
    def is_caught(condition):
        cases = (sample for sample in corpus(stem) if Condition(condition).holds_for_op(sample.op))
        return any(verdicts({"": mistake()}, sample)[""].status == "mismatch" for sample in cases)

    assert [where for where in WHERE_TO_CATCH[stem][mistake] if not is_caught(where)] == []
