"""Holding one backend's failures against the known issues."""

import warnings
from collections.abc import Iterable
from typing import NamedTuple

from msgspec.structs import replace

from conformance.backends.backend import Backend
from conformance.records.row import Row
from conformance.runner.rows import blamed_case, failing_size
from conformance.spec.verdict import Status
from conformance.suite.case import Case
from conformance.triage.rule import Rule
from conformance.triage.rule_files import shipped_case
from conformance.triage.symptoms import Symptom, symptoms


class Explanation(NamedTuple):
    rules: list[Rule]  # those that the row's symptoms fall under
    unexplained: list[Symptom]


class KnownIssues:
    """The rules for one backend at one version.

    A rule explains a failure. It also excuses it, unless the rule is a shipped one and the case is
    the user's own: that case then really does go wrong for the user.
    """

    def __init__(
        self, rules: Iterable[Rule], backend: Backend, version: str, accept_known: bool = False
    ) -> None:
        self._backend, self._accept_known = backend.family, accept_known
        self.rules = []
        for rule in rules:
            if rule.applies(backend, version):
                self.rules.append(rule)
            elif rule.concerns(backend) and not version:
                warn_cannot_apply(rule, f"it has `versions`, and {backend.name} states no version")

    def explain(self, case: Case, row: Row) -> Explanation:
        explanation, case = Explanation([], []), failing_size(case, row)
        for symptom in symptoms(row):
            rule = self._rule_for(case, symptom)
            if rule is None:
                explanation.unexplained.append(symptom)
            elif rule not in explanation.rules:
                explanation.rules.append(rule)
        return explanation

    def _rule_for(self, case: Case, symptom: Symptom) -> Rule | None:
        for rule in self.rules:
            if rule.expects(symptom) and rule.holds(self._backend, case, symptom.operand):
                return rule
        return None

    def mark(self, case: Case, row: Row) -> Row:
        """A failure is under a known issue only when every one of its symptoms is."""
        rules, unexplained = self.explain(blamed_case(case, row), row)
        if unexplained or not rules:
            return row
        needs_shipped_rule = any(rule.shipped for rule in rules)
        excused = not needs_shipped_rule or self._accept_known or _is_ours(case)
        return replace(row, known_issue=rules[0].id, excused=excused)

    def predicted(self, case: Case) -> set[Status]:
        """The statuses other than mismatch that the rules expect of a case."""
        return {
            status
            for rule in self.rules
            for pattern in rule.patterns
            for status in pattern.status
            if status != Status.MISMATCH and rule.holds(self._backend, case)
        }


def _is_ours(case: Case) -> bool:
    """Whether the fuzzer drew the case or the corpus has it, whichever file it was read from."""
    if case.is_fuzzed:
        return True
    namesake = shipped_case(case.name)
    return namesake is not None and namesake.id == case.id


def warn_cannot_apply(rule: Rule, cause: str) -> None:
    warnings.warn(f"the known issue {rule.id!r} cannot apply: {cause}", stacklevel=1)
