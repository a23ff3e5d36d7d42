"""The failures of each backend, run by run."""

from dataclasses import dataclass
from itertools import pairwise

from conformance.records.info import BackendTotals, Totals
from conformance.report.overview import Overview

_RUNS = 20


@dataclass(frozen=True)
class Point:
    x: float  # from 0 for the oldest run to 1 for this one
    started: str
    totals: BackendTotals | None  # None if the run did not have the backend

    @property
    def is_whole(self) -> bool:
        """Only then may its count be compared with another."""
        return self.totals is not None and self.totals.finished


@dataclass(frozen=True)
class Line:
    name: str
    points: list[Point]

    @property
    def most(self) -> int:
        return max([1, *(point.totals.failures for point in self.points if point.totals)])

    @property
    def has_unexcused(self) -> bool:
        return any(point.totals.new for point in self.points if point.totals)

    @property
    def segments(self) -> list[tuple[Point, Point]]:
        """A run that lacks the backend, or part of its results, leaves a gap and not a dip."""
        return [(a, b) for a, b in pairwise(self.points) if a.is_whole and b.is_whole]


def _as_one_backend(run: Totals) -> BackendTotals:
    return BackendTotals(
        target="", version="", finished=True, results=run.results, known=run.known, new=run.new
    )


def trend_lines(overview: Overview) -> list[Line]:
    runs = [*overview.info.history, overview.totals][-_RUNS:]
    if len(runs) < 2:
        return []

    def line(name: str, totals: list[BackendTotals | None]) -> Line:
        numbered = enumerate(zip(runs, totals, strict=True))
        points = [Point(n / (len(runs) - 1), run.started, each) for n, (run, each) in numbered]
        return Line(name, points)

    by_target = [{entry.target: entry for entry in run.backends} for run in runs]
    targets = dict.fromkeys(target for entries in reversed(by_target) for target in entries)
    lines = [line(target, [entries.get(target) for entries in by_target]) for target in targets]
    if not all(by_target):  # stored runs may have only their sums
        sums = [None if run.backends else _as_one_backend(run) for run in runs]
        lines.append(line("", sums))
    return lines
