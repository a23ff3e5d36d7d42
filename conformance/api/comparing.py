"""Comparing two runs."""

import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from conformance.errors import ExitStatus, InputError, unknown
from conformance.records.change import Change, Transition
from conformance.records.folder import RunFolder
from conformance.triage.diff import Comparison

if TYPE_CHECKING:
    import pandas as pd

_STRANGERS = "the runs share no backend; --old-backend and --new-backend choose a pair"


@dataclass(frozen=True)
class Changes:
    changes: list[Change]
    gaps: list[str]  # why the comparison is incomplete

    @property
    def exit_status(self) -> ExitStatus:
        if any(change.change == Transition.REGRESSED for change in self.changes):
            return ExitStatus.FAILED
        return ExitStatus.INCOMPLETE if self.gaps else ExitStatus.GREEN


def compare_runs(
    old: str | Path, new: str | Path, old_backend: str | None = None, new_backend: str | None = None
) -> Changes:
    """Each gap is also given as a warning."""
    old_run, new_run = RunFolder(old), RunFolder(new)
    old_target, new_target = old_backend or new_backend, new_backend or old_backend
    gaps = _gaps(old_run, old_target) + _gaps(new_run, new_target)
    pair = (old_target, new_target) if old_target and new_target else None
    comparison = Comparison(old_run, new_run, pair)
    if comparison.shares_no_backend:
        gaps.append(_STRANGERS)
    for gap in gaps:
        warnings.warn(gap, stacklevel=3)
    return Changes(comparison.changes(), gaps)


def _gaps(folder: RunFolder, target: str | None) -> list[str]:
    info = folder.info()
    if target:
        targets = [entry.target for entry in info.backends]
        if target not in targets:
            raise InputError(f"{folder.path}: {unknown('backend', target, targets)}")
        info.backends = [entry for entry in info.backends if entry.target == target]
    return [f"{folder.path} is incomplete: {gap}" for gap in info.gaps(folder.count_rows())]


def diff(
    old: str | Path, new: str | Path, old_backend: str | None = None, new_backend: str | None = None
) -> "pd.DataFrame":
    """What changed between two runs, or between one backend of each."""
    import pandas as pd  # slow to import, and the command does not need it

    changes = compare_runs(old, new, old_backend, new_backend).changes
    return pd.DataFrame(msgspec.to_builtins(changes), columns=list(Change.__struct_fields__))
