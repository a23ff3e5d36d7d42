"""Does a fault still show on a changed case?"""

import time
from dataclasses import dataclass

from conformance.records.row import Row
from conformance.suite.case import Case
from conformance.triage.bench import Bench
from conformance.triage.symptoms import Symptom


class OutOfTimeError(Exception):
    """The time for shrinking is used up."""


@dataclass(frozen=True)
class Trials:
    bench: Bench
    symptom: Symptom
    deadline: float

    def fails(self, case: Case | None, refill: bool = True) -> bool | None:
        """None where the case tells nothing: it cannot be run, or it fails in another way.

        With `refill`, a case passes only if it also does on other data.
        """
        if time.monotonic() > self.deadline:
            raise OutOfTimeError
        if case is None or self.bench.lane.backend.limit_on(case.op):
            return None
        row = self.bench.row(case)
        if self._shows(case, row):
            return True
        if not row.status.works:
            return None
        return refill and any(self._shows(*tried) for tried in self.bench.refilled(case))

    def passes(self, case: Case | None) -> bool:
        return self.fails(case) is False

    def _shows(self, case: Case, row: Row) -> bool:
        return any(
            seen.manner == self.symptom.manner for seen in self.bench.new_symptoms(case, row)
        )
