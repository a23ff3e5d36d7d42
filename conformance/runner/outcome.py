"""What came of one case on one backend, before and after judging."""

from dataclasses import dataclass, field

from conformance.backends.backend import Backend
from conformance.spec.dtypes import Array
from conformance.spec.judge import Oracle
from conformance.spec.verdict import Verdict
from conformance.suite.case import Case


@dataclass(frozen=True)
class Outcome:
    """`status` is ran, verified, refused (if invalid), unsupported, error, crash or timeout."""

    status: str
    route: str = ""
    outputs: list[Array] = field(default_factory=list)
    stage: str = ""
    detail: str = ""
    signal: str = ""
    stderr: str = ""
    on_valid_twin: bool = False  # the case is invalid, and this is what came of it once mended


@dataclass(frozen=True)
class Result:
    case: Case
    backend: Backend
    version: str
    outcome: Outcome
    verdict: Verdict

    @property
    def status(self) -> str:
        return self.verdict.status


def judge(case: Case, outcome: Outcome) -> Verdict:
    if outcome.status == "refused":
        return Verdict("pass", f"refused: {outcome.detail}")
    if outcome.status not in ("ran", "verified"):
        return Verdict(outcome.status, outcome.detail)
    if case.invalid:
        return Verdict("accepted_invalid", f"{outcome.status} although it breaks {case.invalid}")
    if outcome.status == "verified":
        return Verdict("pass", "verified, not run")
    return Oracle(case.op, case.inputs()).judge(outcome.outputs)
