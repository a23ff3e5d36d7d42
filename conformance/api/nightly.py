"""The nightly matrix: the corpus and a date-seeded fuzz on many releases."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from conformance.api import execution
from conformance.api.settings import Settings
from conformance.api.sources import Query
from conformance.backends.table import BACKENDS
from conformance.errors import InputError, unknown
from conformance.report.overview import Overview
from conformance.runner.folder import RunFolder
from conformance.suite import document


@dataclass(frozen=True)
class Matrix:
    cells: dict[str, list[str]]  # such as jax==0.10.1, with its backends
    fuzz_count: int

    def backends(self, cells: Sequence[str]) -> list[str]:
        for cell in cells:
            if cell not in self.cells:
                raise InputError(unknown("cell", cell, self.cells))
        return [spec for cell in cells or self.cells for spec in self.cells[cell]]


def read_matrix(path: Path) -> Matrix:
    fields = document.read(path, "matrix", ["fuzz_count"])[0]
    cells = {}
    for framework, entry in fields["matrix"].fields("matrix").items():
        nodes = entry.fields(framework, ("backends", "releases"))
        if len(nodes) < 2:
            raise entry.error(f"{framework} needs `backends` and `releases`")
        names = [
            node.word("backend", BACKENDS) for node in nodes["backends"].one_or_more("backends")
        ]
        for node in nodes["releases"].one_or_more("releases"):
            release = node.text("a release")
            cells[f"{framework}=={release}"] = [f"{name}=={release}" for name in names]
    count = fields.get("fuzz_count", document.Node("1000", str(path)))
    if not count.text("fuzz_count").isdecimal() or not int(count.value):
        raise count.error("fuzz_count must be a whole number above zero")
    return Matrix(cells, int(count.value))


def last_night(history: Path) -> str | None:
    """The newest run of the whole matrix that came to its end."""
    finished = []
    for file in history.glob("*/run.json"):
        info = RunFolder(file.parent).info
        whole = not info["settings"]["partial"] and (
            info["merged"] or not info["settings"]["shard"]
        )
        if whole and not info["interruption"]:
            finished.append((info["started"], str(file.parent)))
    return max(finished)[1] if finished else None


def run_matrix(
    settings: Settings,
    matrix: Matrix,
    cells: Sequence[str],
    seed: int | None,
    history: Path,
    out: Path | None,
    progress: execution.Progress,
) -> Overview:
    """Run the given cells, or all of them, against the last night in `history`."""
    settings = replace(
        settings,
        backends=matrix.backends(cells),
        partial=bool(cells),
        baseline=last_night(history),
        fuzz_seed=int(f"{datetime.now(UTC):%Y%m%d}") if seed is None else seed,
        fuzz_count=matrix.fuzz_count,
    )
    return execution.start(settings, Query(), out, progress, history)


def exit_status(overview: Overview) -> int:
    """New failures alone do not fail the night: what the fuzzer finds is no regression."""
    if overview.problems:
        return 3
    return int(bool(overview.change_counts["regressed"] or overview.info["stale"]))
