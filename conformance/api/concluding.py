"""The end of a run: comparing it with its baseline, and writing its reports."""

import warnings
from dataclasses import replace
from pathlib import Path

from conformance.errors import InputError
from conformance.records.folder import RunFolder
from conformance.report.files import write_reports
from conformance.report.overview import Overview
from conformance.triage.diff import Comparison

_RUNS_IN_THE_TREND = 60


def _is_yet_to_come(baseline: str | Path) -> bool:
    """As on a first night. A folder that holds other things is more likely a mistake."""
    path = Path(baseline)
    return not path.exists() or (path.is_dir() and not any(path.iterdir()))


def check_baseline(path: str | Path, out: str | Path | None) -> None:
    """A baseline that is damaged is better known before the run, and could hide a regression."""
    if out and Path(out).resolve() == Path(path).resolve():
        raise InputError(f"{out} cannot be its own baseline")
    if _is_yet_to_come(path):
        return
    baseline = RunFolder(path)
    info, rows = baseline.info(), sum(1 for _ in baseline.rows())
    if rows < info.rows and not info.interruption:
        raise InputError(f"the baseline {path} has lost rows; `conformance resume` mends it")


def conclude(folder: RunFolder, baseline: str | Path | None) -> Overview:
    if baseline and _is_yet_to_come(baseline):
        _note_missing(folder, baseline)
    elif baseline:
        _compare(folder, RunFolder(baseline))
    return write_reports(folder)


def _note_missing(folder: RunFolder, baseline: str | Path) -> None:
    """With a baseline among its settings and no changes, a run's outcome says so too."""
    if folder.changes() is None:  # an earlier comparison stands, with the baseline that it had
        info = folder.info()
        info.settings = replace(info.settings, baseline=str(Path(baseline).absolute()))
        folder.save_info(info)
    warnings.warn(f"there is no baseline at {baseline}, so nothing was compared", stacklevel=1)


def _compare(folder: RunFolder, baseline: RunFolder) -> None:
    before, info = Overview(baseline), folder.info()
    info.history = [*before.info.history, before.totals][-_RUNS_IN_THE_TREND:]
    comparison = Comparison(baseline, folder)
    info.baseline = comparison.baseline()
    folder.save_info(info)
    folder.save_carried_rows(comparison.rows_to_carry())
    folder.save_changes(comparison.changes())
    if comparison.shares_no_backend:
        warnings.warn(f"the baseline {baseline.path} has no row of these backends", stacklevel=1)
    if before.info.interruption:
        warnings.warn(f"the baseline {baseline.path} did not finish", stacklevel=1)
