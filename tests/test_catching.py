"""What the corpus catches, and that nothing legal is blamed."""

import pytest
from helpers import function_can_run, random_cases, verdicts
from kernels import LEGAL, WRONG

from conformance.api.sources import Query
from conformance.spec.constraints import CONSTRAINTS
from conformance.spec.features import COUNTED

CORPUS = Query().cases()
RUNNABLE = [own for own in CORPUS if not own.invalid and function_can_run(own.op)]


def test_the_corpus_covers_every_feature_and_constraint():
    assert len(CORPUS) >= 2000
    assert set().union(*(own.features for own in CORPUS)) >= COUNTED
    assert {own.invalid for own in CORPUS} == {None, *CONSTRAINTS}


def test_the_corpus_catches_every_wrong_kernel():
    assert len(WRONG) >= 25
    uncaught = dict(WRONG)
    for own in RUNNABLE:
        for name, verdict in verdicts(uncaught, own).items():
            if verdict.status == "mismatch":
                del uncaught[name]
    assert not uncaught


@pytest.mark.parametrize("source", ["corpus", "random"])
def test_legal_kernels_raise_no_failure(source):
    seen = set()
    for own in RUNNABLE if source == "corpus" else random_cases(seed=1, count=2000):
        for name, verdict in verdicts(LEGAL, own).items():
            assert verdict.status != "mismatch", (name, own.name, verdict)
            seen.add((name, verdict.status))
    assert {(name, "divergent") for name in ("initonce", "lanes", "flushing", "saturating")} <= seen
