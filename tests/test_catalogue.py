"""The shipped rules say truly what each fault is."""

from pathlib import Path

import pytest
from helpers import write

from conformance.errors import InputError
from conformance.records.fault_class import FaultClass
from conformance.spec.verdict import Status
from conformance.triage.rule_files import load_rules, shipped_rules

RULE = """
issues:
  - id: ours
    backend: tflite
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
