"""Comparing runs and releases."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from packaging.version import InvalidVersion, Version

from conformance.api.engine import Engine
from conformance.api.settings import Settings
from conformance.api.sources import Query, Sources
from conformance.backends.choose import resolve
from conformance.errors import InputError, StartError, unknown
from conformance.report.overview import problems_of
from conformance.runner.folder import RunFolder
from conformance.runner.rows import Row, failed
from conformance.triage.bisection import Bisection, first_bad
from conformance.triage.diff import Change, compare

if TYPE_CHECKING:
    import pandas as pd

_STRANGERS = "the runs share no backend; --old-backend and --new-backend choose a pair"


def changes(
    old: str | Path, new: str | Path, old_backend: str | None = None, new_backend: str | None = None
) -> tuple[list[Change], list[str]]:
    """What changed; and why either run is incomplete, which is also given as a warning."""
    gaps: list[str] = []
    names: list[set[str]] = []

    def rows(path: str | Path, target: str | None) -> Iterator[Row]:
        folder = RunFolder(path)
        info, count = folder.info, 0
        backends = {backend["target"]: backend for backend in info["backends"]}
        if target and target not in backends:
            raise InputError(f"{path}: {unknown('backend', target, backends)}")
        names.append({backend["backend"] for backend in backends.values()})
        for row in folder.rows():
            count += 1
            if target in (None, row["target"]):
                yield row
        info["backends"] = [backends[target]] if target else info["backends"]
        gaps.extend(f"{path} is incomplete: {problem}" for problem in problems_of(info, count))

    chosen = old_backend or new_backend, new_backend or old_backend
    found = compare(rows(old, chosen[0]), rows(new, chosen[1]), pair_any=any(chosen))
    strangers = not any(chosen) and not names[0] & names[1]
    for note in gaps + [_STRANGERS] * strangers:
        warnings.warn(note, stacklevel=3)
    return found, gaps


def diff(
    old: str | Path, new: str | Path, old_backend: str | None = None, new_backend: str | None = None
) -> "pd.DataFrame":
    """What changed between two runs, or between one backend of each."""
    import pandas as pd  # slow to import, and the command does not need it

    found, _ = changes(old, new, old_backend, new_backend)
    return pd.DataFrame(found, columns=list(Change.__annotations__))


def bisect(
    cases: Sources,
    backend: str,
    versions: Iterable[str],
    *,
    names: Sequence[str] = (),
    timeout: float = Settings.timeout,
    tell: Callable[[str], None] = lambda _: None,
) -> Bisection:
    """The first release on which one of the cases fails, whether or not the fault is known."""
    chosen, base = Query(cases, names).cases(), resolve(backend)
    if not base.built_in or base.release or base.python:
        raise InputError(f"bisect needs a built-in backend without a release, not {backend}")
    if all(base.limit_on(case.op) for case in chosen):
        raise InputError(f"{backend} cannot run this: {base.limit_on(chosen[0].op)}")
    try:
        ordered = sorted({version.strip() for version in versions}, key=Version)
    except InvalidVersion as error:
        raise InputError(f"--versions: {error}") from None

    def is_bad(release: str) -> bool | None:
        name, comma, options = base.name.partition(",")
        rows: list[Row] = []
        spec = f"{name}=={release}{comma}{options}"
        with Engine(Settings(backends=[spec], timeout=timeout, stock=True)) as engine:
            engine.execute(lambda _: iter([chosen]), rows.append)
        if failure := engine.lanes[0].failure:
            tell(f"{release}: skipped: {' '.join(failure.split())}")
            return None
        bad = list(filter(failed, rows))
        tell(f"{release}: " + (f"bad ({bad[0]['status']} on {bad[0]['case']})" if bad else "good"))
        return bool(bad)

    result = first_bad(ordered, is_bad)
    if not result.first_bad and not result.last_good:
        raise StartError("none of the releases could be installed and started")
    return result
