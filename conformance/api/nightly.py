"""The nightly matrix: the corpus and a date-seeded fuzz on many releases."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from conformance.api import execution
from conformance.api.recording import Progress
from conformance.api.sources import Query
from conformance.backends.catalogue import ROUTES
from conformance.errors import InputError, unknown
from conformance.records.folder import RunFolder
from conformance.records.settings import Settings
from conformance.report.overview import Overview
from conformance.suite import document


@dataclass(frozen=True)
class Matrix:
    cells: dict[str, list[str]]  # such as jax==0.10.1, with its backends
    fuzz_count: int

    def backends(self, cells: Sequence[str] = ()) -> list[str]:
        """Those of the given cells, or of all."""
        for cell in cells:
            if cell not in self.cells:
                raise InputError(unknown("cell", cell, self.cells))
        return [spec for cell in cells or self.cells for spec in self.cells[cell]]


def read_matrix(path: Path) -> Matrix:
    fields = document.read_one(path, "matrix", ["fuzz_count"])
    cells = {}
    for framework, entry in fields["matrix"].fields("matrix").items():
        nodes = entry.fields(framework, ("backends", "releases"))
        if len(nodes) < 2:
            raise entry.error(f"{framework} needs `backends` and `releases`")
        names = [node.word("backend", ROUTES) for node in nodes["backends"].one_or_more("backends")]
        for node in nodes["releases"].one_or_more("releases"):
            release = node.text("a release").strip().lower()
            cells[f"{framework}=={release}"] = [f"{name}=={release}" for name in names]
    if not cells:
        raise fields["matrix"].error("the matrix is empty")
    count = fields.get("fuzz_count", document.Node("1000", str(path)))
    if not count.text("fuzz_count").isdecimal() or not int(count.value):
        raise count.error("fuzz_count must be a whole number above zero")
    return Matrix(cells, int(count.value))


def last_night(history: Path) -> str | None:
    """The newest run that came to its end. It carries the rows of the cells that it lacks."""
    finished = []
    for file in history.glob("*/run.json"):
        info = RunFolder(file.parent).info()
        if not info.interruption and not info.is_lone_shard:
            finished.append((info.started, str(file.parent)))
    return max(finished)[1] if finished else None


def run_matrix(
    settings: Settings,
    matrix: Matrix,
    cells: Sequence[str],
    seed: int | None,
    history: Path,
    out: Path | None,
    progress: Progress,
) -> Overview:
    """Run the given cells, or all of them, against the last night in `history`."""
    backends = matrix.backends(cells)
    settings = replace(
        settings,
        backends=backends,
        other_cells=[spec for spec in matrix.backends() if spec not in backends],
        baseline=last_night(history),
        fuzz_seed=int(f"{datetime.now(UTC):%Y%m%d}") if seed is None else seed,
        fuzz_count=matrix.fuzz_count,
    )
    return execution.start(settings, Query(), out, progress, history)
