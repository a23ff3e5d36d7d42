"""The nightly matrix: the corpus and a date-seeded fuzz on many releases."""

import re
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from conformance.api import execution
from conformance.api.recording import Progress
from conformance.api.sources import Query
from conformance.backends.choose import expanded, resolve
from conformance.backends.paths import users_path
from conformance.errors import InputError, unknown
from conformance.records.folder import RunFolder
from conformance.records.settings import Settings
from conformance.report.overview import Overview
from conformance.suite import document
from conformance.suite.document import Node


@dataclass(frozen=True)
class Matrix:
    cells: dict[str, list[str]]  # such as jax==0.10.1, with its backends
    fuzz_count: int
    cases: list[Path] | None  # in place of the corpus
    known_issues: list[str]

    def backends(self, cells: Sequence[str] = ()) -> list[str]:
        """Those of the given cells, or of all."""
        for cell in cells:
            if cell not in self.cells:
                raise InputError(unknown("cell", cell, self.cells))
        return [spec for cell in cells or self.cells for spec in self.cells[cell]]


def _specs(node: Node, folder: Path, release: Node | None) -> list[str]:
    """What `-b` would be given. Paths count from the matrix's folder."""
    settings = f",folder={folder.absolute()}"
    specs = [spec + settings for spec in expanded(node.text("a backend").strip())]
    _check_specs(node, specs, settings)
    if release:
        specs = [f"{spec},release={release.text('a release').strip()}" for spec in specs]
        _check_specs(release, specs, settings)
    return specs


def _check_specs(blamed: Node, specs: list[str], our_settings: str) -> None:
    try:
        for spec in specs:
            resolve(spec)
    except InputError as error:
        raise blamed.error(str(error).replace(our_settings, "")) from None


def _backend_nodes(node: Node) -> list[Node]:
    """Between brackets, YAML cuts `a.py:f,takes=pool` at its comma. The pieces are joined again."""
    nodes: list[Node] = []
    for item in node.one_or_more("backends"):
        text = item.text("a backend")
        if nodes and re.match(r"[\w.]+=(?!=)", text):
            nodes[-1] = nodes[-1].holding(f"{nodes[-1].value},{text}")
        else:
            nodes.append(item)
    return nodes


def read_matrix(path: Path) -> Matrix:
    fields = document.read_one(path, "matrix", ["fuzz_count", "cases", "known_issues"])
    cells = {}
    for name, entry in fields["matrix"].fields("matrix").items():
        nodes = entry.fields(name, ("backends", "releases"))
        if "backends" not in nodes:
            raise entry.error(f"{name} needs `backends`")
        releases: Sequence[Node | None] = [None]
        if "releases" in nodes:
            releases = nodes["releases"].one_or_more("releases")
        backends = _backend_nodes(nodes["backends"])
        for release in releases:
            specs = [spec for node in backends for spec in _specs(node, path.parent, release)]
            chosen = resolve(specs[0]).choice.release
            cells[f"{name}=={chosen.text}" if release and chosen else name] = specs
    if not cells:
        raise fields["matrix"].error("the matrix is empty")
    count = fields.get("fuzz_count", Node("1000", str(path)))
    if not count.text("fuzz_count").isdecimal() or not int(count.value):
        raise count.error("fuzz_count must be a whole number above zero")

    def paths(key: str) -> list[Path]:
        nodes = fields[key].one_or_more(key) if key in fields else []
        return [path.parent / users_path(node.text("a path")) for node in nodes]

    return Matrix(
        cells, int(count.value), paths("cases") or None, list(map(str, paths("known_issues")))
    )


def last_night(history: Path) -> str | None:
    """The newest run that came to its end. It carries the rows of the cells that it lacks."""
    finished = []
    for file in history.glob("*/run.json"):
        info = RunFolder(file.parent).info()
        if not info.interruption and not info.is_lone_shard:
            finished.append((info.started, str(file.parent)))
    if not finished:
        warnings.warn(f"{history} holds no finished night, so nothing is compared", stacklevel=1)
        return None
    return max(finished)[1]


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
    targets = {resolve(spec).target for spec in backends}
    in_matrix = dict.fromkeys(resolve(spec).target for spec in matrix.backends())
    settings = replace(
        settings,
        backends=backends,
        other_cells=[target for target in in_matrix if target not in targets],
        known_issues=[*settings.known_issues, *matrix.known_issues],
        baseline=last_night(history),
        fuzz_seed=int(f"{datetime.now(UTC):%Y%m%d}") if seed is None else seed,
        fuzz_count=matrix.fuzz_count,
    )
    return execution.start(settings, Query(matrix.cases), out, progress, history)
