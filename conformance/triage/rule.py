"""A known issue: the rule for one fault."""

import re
from dataclasses import dataclass
from functools import lru_cache

from packaging.specifiers import SpecifierSet
from packaging.version import InvalidVersion, Version

from conformance.backends.backend import Backend
from conformance.records.fault_class import FaultClass
from conformance.spec.conditions import Condition
from conformance.spec.derivative import Derivative
from conformance.spec.features import DATA_WORDS, op_features
from conformance.spec.op import Op
from conformance.spec.verdict import Status
from conformance.suite.case import Case
from conformance.triage.symptoms import Symptom


@dataclass(frozen=True)
class SymptomPattern:
    """For each field of a symptom, the values that it may have. An empty list allows any."""

    status: list[Status]
    kind: list[str]
    expected: list[str]
    actual: list[str]
    stage: list[str]
    signal: list[str]
    message: list[str]  # parts of it

    def matches(self, symptom: Symptom) -> bool:
        return (
            symptom.status in self.status
            and (not self.kind or symptom.kind in self.kind or symptom.broad_kind in self.kind)
            and (not self.expected or symptom.expected in self.expected)
            and (not self.actual or symptom.actual in self.actual)
            and (not self.stage or symptom.stage in self.stage)
            and (not self.signal or symptom.signal in self.signal)
            and (not self.message or any(part in symptom.message for part in self.message))
        )


@dataclass(frozen=True)
class When:
    condition: Condition
    spans_operands: bool  # it is about several operands, so the wrong one alone cannot meet it

    def holds(self, case: Case, wrong_operand: int | None) -> bool:
        if wrong_operand is not None and not self.spans_operands and case.has_separate_operands:
            case = case.only([wrong_operand])
        if self._holds_on_its_data(case.op, case):
            return True
        # A fault of the bare op also strikes the transposed window in a sum's gradient.
        layer = case.layer
        is_a_sum = layer.derivative == Derivative.VJP and layer.operands[0].reducer.name == "add"
        return is_a_sum and self._holds_on_its_data(layer.transposed_sum, case)

    def _holds_on_its_data(self, op: Op, case: Case) -> bool:
        """The data is generated only if the answer depends on it."""
        if self.condition.is_about_data and self.condition.may_hold_for_op(op):
            return self.condition.holds(op, op_features(op) | case.features & DATA_WORDS)
        return self.condition.holds_for_op(op)


@dataclass(frozen=True, eq=False)
class Rule:
    id: str
    backends: dict[str, SpecifierSet]
    when: dict[str, list[When]]  # by backend; any one of them
    patterns: list[SymptomPattern]
    reason: str
    example: Case
    fault_class: FaultClass | None
    owner: str  # the project that has the faulty code, such as openxla/xla
    upstream: str
    workaround: str
    shipped: bool

    @property
    def title(self) -> str:
        """The first sentence of the reason."""
        return re.split(r"(?<=\.)\s", self.reason)[0].removesuffix(".")

    def concerns(self, backend: Backend) -> bool:
        # A user's function that happens to be called `tvm` does not have TVM's faults.
        return backend.family in self.backends and (backend.built_in or not self.shipped)

    def applies(self, backend: Backend, version: str) -> bool:
        return self.concerns(backend) and _in_range(version, self.backends[backend.family])

    def fixed_in(self, backend: str) -> str | None:
        """The first release without the fault, if there is one."""
        return next((end.version for end in self.backends[backend] if end.operator == "<"), None)

    def holds(self, backend: str, case: Case, wrong_operand: int | None = None) -> bool:
        return any(when.holds(case, wrong_operand) for when in self.when[backend])

    def expects(self, symptom: Symptom) -> bool:
        return any(pattern.matches(symptom) for pattern in self.patterns)


@lru_cache(maxsize=1024)
def _in_range(version: str, versions: SpecifierSet) -> bool:
    try:
        return not versions or versions.contains(Version(version), prereleases=True)
    except InvalidVersion:
        return False
