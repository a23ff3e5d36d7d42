"""One run from start to end."""

import warnings
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from conformance.api.concluding import check_baseline, conclude
from conformance.api.engine import Engine
from conformance.api.fuzzing import Fuzzing
from conformance.api.investigating import investigate, known_faults
from conformance.api.recording import Progress, Recorder, new_info
from conformance.api.sharding import in_shard
from conformance.api.sources import Query
from conformance.errors import InputError, describe_harness_error
from conformance.records.checked import Check
from conformance.records.folder import RunFolder
from conformance.records.info import BackendInfo, RunInfo
from conformance.records.settings import Settings
from conformance.report.overview import Overview
from conformance.runner.lane import Lane
from conformance.suite.case import Case


def start(
    settings: Settings,
    query: Query | None,
    out: str | Path | None,
    progress: Progress,
    parent: Path = Path("reports"),
    check: Check | None = None,
) -> Overview:
    """Run the query's cases, if there is a query, and then any fuzzed ones."""
    is_default_run = bool(query and query.whole_corpus)
    settings = replace(settings, audit=is_default_run, fitted=is_default_run)
    if settings.baseline:
        check_baseline(settings.baseline, out)
    with Engine(settings) as engine:  # the frameworks import while the cases load
        all_cases = query.cases() if query else []
        cases = in_shard(all_cases, settings.part)
        with RunFolder.create(out, parent) as folder:
            folder.cases.add(cases)
            info = new_info(engine, all_cases, len(cases))
            info.check = check
            return _run(engine, folder, info, cases, progress)


def resume(path: str | Path, progress: Progress) -> Overview:
    with RunFolder(path) as folder:
        info = folder.info()
        if info.merged:
            raise InputError(f"{path} was merged from shards; resume those, and merge again")
        folder.reopen()
        with Engine(info.settings) as engine:
            engine.scheduler.wait_until_started()
            for lane, before in zip(engine.lanes, info.backends, strict=False):
                _refuse_if_changed(path, lane, before)
            cases = list(folder.cases.read().values())[: info.cases]  # fuzzed ones are drawn again
            if len(cases) < info.cases:
                raise InputError(f"{folder.cases.file}: damaged: cases are missing")
            return _run(engine, folder, info, cases, progress)


def _run(
    engine: Engine, folder: RunFolder, info: RunInfo, cases: list[Case], progress: Progress
) -> Overview:
    recorder = Recorder(folder, info, engine.lanes, progress)
    try:
        _execute(engine, recorder, cases)
        if info.check:
            info.check.known_faults = known_faults(engine, folder)
        progress.phase("Confirming, shrinking and grouping failures")
        found = investigate(engine, folder, recorder.notable)
        folder.save_findings(found.findings)
        info.stale, interruption = found.stale, ""
        for warning in found.warnings:
            warnings.warn(warning, stacklevel=1)
    except KeyboardInterrupt:
        interruption = "The run was interrupted. `conformance resume` continues it."
    except OSError as error:
        raise OSError(f"{error}; once that is mended: conformance resume {folder.path}") from None
    except Exception as error:  # it is raised all the same, once the rows have their reports
        recorder.save(f"The run was stopped by {describe_harness_error(error)}")
        conclude(folder, engine.settings.baseline)
        raise
    engine.scheduler.close()
    recorder.save(interruption)
    progress.phase("Writing reports")
    return conclude(folder, engine.settings.baseline)


def _execute(engine: Engine, recorder: Recorder, cases: list[Case]) -> None:
    fuzzing = Fuzzing(engine, seconds_spent=recorder.info.seconds)

    def cases_for(lane: Lane) -> Iterator[list[Case]]:
        recorder.save()  # now with this backend's version
        yield recorder.still_to_run(lane, cases)
        for drawn in fuzzing.cases(lane):
            recorder.add_cases(drawn)
            yield recorder.still_to_run(lane, drawn)

    engine.execute(cases_for, recorder.add)


def _refuse_if_changed(path: str | Path, lane: Lane, before: BackendInfo) -> None:
    """One run must not hold the rows of two builds of a backend."""
    if before.version is None:  # it never started, so it has no rows
        return
    refusal = f"cannot resume {path}: {before.target}"
    if lane.version not in (None, before.version):
        raise InputError(f"{refusal} was {before.version} and is now {lane.version}")
    if before.digest not in (None, lane.backend.choice.digest):
        raise InputError(f"{refusal} has been edited; start a new run")
