"""What the corpus catches, and that nothing legal is blamed."""

import pytest
from helpers import call, function_can_run, random_cases, verdicts
from kernels import LEGAL, WRONG

from conformance.api.sources import Query
from conformance.spec.constraints import CONSTRAINTS
from conformance.spec.features import COUNTED
from conformance.spec.judge import Oracle

CORPUS = Query().cases()
RUNNABLE = [case for case in CORPUS if not case.invalid and function_can_run(case.op)]


def test_the_corpus_covers_every_feature_and_constraint():
    assert len(CORPUS) >= 2000
    assert set().union(*(case.features for case in CORPUS)) >= COUNTED
    assert {case.invalid for case in CORPUS} == {None, *CONSTRAINTS}


def fails(kernel, case, inputs, oracle):
    try:
        outputs = call(kernel, case, inputs)
    except FloatingPointError:  # the one error that a wrong kernel raises on purpose
        return True
    return oracle.judge(outputs).status == "mismatch"


def uncaught(kernels, cases):
    """The names of the kernels that fail none of the cases."""
    for case in cases:
        inputs = case.inputs()
        oracle = Oracle(case.op, inputs)
        kernels = {n: k for n, k in kernels.items() if not fails(k, case, inputs, oracle)}
        if not kernels:
            break
    return list(kernels)


def test_the_corpus_catches_every_wrong_kernel():
    assert len(WRONG) >= 25
    # The kernels take a step in Python for each element of a window, so short ones go first.
    assert uncaught(WRONG, sorted(RUNNABLE, key=lambda case: case.op.window.size)) == []


def test_the_fuzzer_catches_faults_in_rare_cells():
    names = [
        "countstruesinabyte",
        "halfignoresinit",
        "complexproductignoresinit",
        "payloadin16bits",
        "raisesonnankey",
        "highrankignoresfirststride",
    ]
    kernels = {name: WRONG[name] for name in names}
    assert uncaught(kernels, random_cases(seed=1, count=30_000)) == []


@pytest.mark.parametrize("source", ["corpus", "random"])
def test_legal_kernels_raise_no_failure(source):
    seen = set()
    for case in RUNNABLE if source == "corpus" else random_cases(seed=1, count=2000):
        for name, verdict in verdicts(LEGAL, case).items():
            assert verdict.status != "mismatch", (name, case.name, verdict)
            seen.add((name, verdict.status))
    assert {(name, "divergent") for name in ("initonce", "lanes", "flushing", "saturating")} <= seen
