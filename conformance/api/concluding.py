"""The end of a run: comparing it with its baseline, and writing its reports."""

import warnings
from pathlib import Path

from conformance.records.folder import RunFolder
from conformance.report.overview import Overview
from conformance.triage.diff import Comparison

_RUNS_IN_THE_TREND = 60


def conclude(folder: RunFolder, baseline: str | Path | None) -> Overview:
    from conformance.report.files import write_reports  # pandas is slow to import

    if baseline:
        _compare(folder, RunFolder(baseline))
    return write_reports(folder)


def _compare(folder: RunFolder, baseline: RunFolder) -> None:
    before, info = Overview(baseline), folder.info()
    info.history = [*before.info.history, before.totals][-_RUNS_IN_THE_TREND:]
    folder.save_info(info)
    comparison = Comparison(baseline, folder)
    folder.save_carried_rows(comparison.rows_to_carry())
    folder.save_changes(comparison.changes())
    if comparison.shares_no_backend:
        warnings.warn(f"the baseline {baseline.path} has no row of these backends", stacklevel=1)
    if before.info.interruption:
        warnings.warn(f"the baseline {baseline.path} did not finish", stacklevel=1)
