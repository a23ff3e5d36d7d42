"""Which calls came before a failure in its process. A kernel may keep state between calls."""

from collections import defaultdict


class History:
    def __init__(self) -> None:
        self._calls: dict[str, list[str]] = defaultdict(list)  # the names of cases, by process
        self._failures: dict[str, tuple[str, int]] = {}  # each one's process, and its place there
        self._is_closed = False

    def add(self, name: str, process: str, failed: bool) -> None:
        if process and not self._is_closed:
            if failed:
                self._failures[name] = process, len(self._calls[process])
            self._calls[process].append(name)

    def close(self) -> None:
        """The run's own cases are done. Those that triage makes up have no names to go by."""
        self._is_closed = True

    def before(self, name: str) -> list[str]:
        """Nothing for a case that shared its compile, or that ran before a resume."""
        process, place = self._failures.get(name, ("", 0))
        return self._calls[process][:place]
