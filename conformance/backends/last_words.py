"""The part of a process's output that is worth keeping if it dies."""

from __future__ import annotations

import re

_END_BYTES = 2000
_REPORT_BYTES = 1 << 16
_FRAMES_KEPT = 12
_SANITIZER = re.compile(rb"(?m)(==\d+==)?(ERROR|WARNING): \w+Sanitizer|^.*: runtime error: ")
_FRAME = re.compile(r"\s*#(\d+) ")


class LastWords:
    """A sanitizer's report, if there is one. Otherwise the start and the end of the output.

    The start is kept because a failed check is named before its stack.
    """

    def __init__(self) -> None:
        self._start, self._end, self._is_cut = b"", b"", False
        self._report = b""

    def add(self, chunk: bytes) -> None:
        if self._report:
            self._report += chunk[: _REPORT_BYTES - len(self._report)]
        elif b"Sanitizer" in chunk or b"runtime error" in chunk:
            recent = (self._end or self._start) + chunk
            if found := _SANITIZER.search(recent):
                self._report = recent[found.start() :][:_REPORT_BYTES]
        room = _END_BYTES - len(self._start)
        self._start += chunk[:room]
        end = self._end + chunk[room:]
        self._end, self._is_cut = end[-_END_BYTES:], self._is_cut or len(end) > _END_BYTES

    def __str__(self) -> str:
        if self._report:
            return _essentials(self._report.decode(errors="replace"))
        gap = b"\n[...]\n" if self._is_cut else b""
        return (self._start + gap + self._end).decode(errors="replace")


def _essentials(report: str) -> str:
    """Its summary first; then what comes before that, with only the top of each stack."""
    body, found, rest = report.partition("\nSUMMARY: ")
    lines = [rest.partition("\n")[0]] if found else []
    for line in body.splitlines():
        frame = _FRAME.match(line)
        if not frame or int(frame[1]) < _FRAMES_KEPT:
            lines.append(line)
    return "\n".join(lines)[: 2 * _END_BYTES]
