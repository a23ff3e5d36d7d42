"""Asking a user's backend whether it takes a case. Only running the case can tell."""

from conformance.runner.attempt import Ending
from conformance.runner.executor import Job
from conformance.runner.lane import Lane
from conformance.suite.case import Case

_TRUSTED_AFTER = 200  # cases in a row that it took


class Asker:
    def __init__(self, lane: Lane) -> None:
        self._executor = lane.executor
        # What these calls leave behind in a process must not change the cases that count.
        self._backend = lane.backend.variant("asking", may_overread=True)
        self._taken_in_a_row = 0

    def takes(self, case: Case) -> bool:
        """Failing is not declining. The failure is recorded when the case is run in earnest."""
        if self._taken_in_a_row >= _TRUSTED_AFTER:
            return True
        ((_, attempt),) = self._executor.execute(self._backend, [Job([case])])
        is_taken = attempt.ending != Ending.UNSUPPORTED
        self._taken_in_a_row = self._taken_in_a_row + 1 if is_taken else 0
        return is_taken
