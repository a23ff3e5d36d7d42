"""One run from start to finish: execute, triage, compare with the baseline, report."""

import hashlib
import math
import os
import platform
import sys
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

from conformance.api.engine import Engine
from conformance.api.settings import Settings
from conformance.api.sources import Query
from conformance.errors import InputError
from conformance.report.overview import Overview
from conformance.runner.folder import FORMAT_VERSION, RunFolder
from conformance.runner.rows import Row, failed
from conformance.runner.schedule import Lane
from conformance.suite.case import Case
from conformance.triage.diff import compare
from conformance.triage.findings import Finding

_HISTORY = 60


class Progress:
    """Is told how a run is going, and by default says nothing."""

    def begin(self, folder: Path, total: int | None) -> None: ...

    def advance(self, row: Row) -> None: ...

    def phase(self, text: str) -> None: ...


def start(
    settings: Settings,
    query: Query | None,
    out: str | Path | None,
    progress: Progress,
    parent: Path = Path("reports"),
) -> Overview:
    """Run the query's cases, if there is a query, and then any fuzzed ones."""
    settings = replace(settings, audit=bool(query and query.whole_corpus))
    if settings.baseline:
        _ = RunFolder(settings.baseline).info  # a wrong path is better known now
    with Engine(settings) as engine:  # the frameworks import while the cases load
        cases = query.cases() if query else []
        with RunFolder.create(out, parent) as folder:
            own = list(filter(engine.in_shard, cases))
            folder.add_cases(own)
            return _carry_out(engine, folder, own, _new_info(engine, cases), progress)


def resume(path: str | Path, progress: Progress) -> Overview:
    with RunFolder(path) as folder:
        info = folder.info
        if info["merged"]:
            raise InputError(f"{path} was merged from shards; resume those, and merge again")
        folder.reopen()
        with Engine(Settings(**info["settings"])) as engine:
            engine.scheduler.wait_until_started()
            for lane, before in zip(engine.lanes, info["backends"], strict=True):
                if change := _change(lane, before):
                    raise InputError(f"cannot resume {path}: {before['target']} {change}")
            cases = list(folder.cases().values())[: info["cases"]]  # fuzzed ones are drawn again
            if len(cases) < info["cases"]:
                raise InputError(f"{folder.path / 'cases.yaml'}: damaged: cases are missing")
            return _carry_out(engine, folder, cases, info, progress)


def _change(lane: Lane, before: dict[str, Any]) -> str:
    """How a backend differs from the one whose rows the run holds."""
    if before["version"] is None:  # it never started, so it has no rows
        return ""
    if lane.version not in (None, before["version"]):
        return f"was {before['version']} and is now {lane.version}"
    edited = before.get("digest", lane.backend.digest) != lane.backend.digest
    return "has been edited; start a new run" * edited


def _new_info(engine: Engine, cases: Sequence[Case]) -> dict[str, Any]:
    settings = engine.settings
    work = [[lane.backend.label for lane in engine.lanes], sorted(case.id for case in cases)]
    plan = str([*work, settings.fuzz_seed, settings.fuzz_count])
    return {
        "format_version": FORMAT_VERSION,
        "conformance": version("reduce-window-conformance"),
        "started": datetime.now(UTC).isoformat(timespec="seconds"),
        "seconds": 0,
        "machine": {
            "platform": platform.platform(),
            "python": platform.python_version(),
            "cores": os.cpu_count(),
        },
        "settings": asdict(settings),
        "plan": hashlib.sha256(plan.encode()).hexdigest()[:16],  # the same for each shard of a run
        "cases": sum(map(engine.in_shard, cases)),
        "merged": False,
        "stale": [],
        "history": [],
    }


def _carry_out(
    engine: Engine, folder: RunFolder, cases: list[Case], info: dict[str, Any], progress: Progress
) -> Overview:
    began, earlier, settings = time.monotonic(), info["seconds"], engine.settings

    def save(interruption: str) -> None:
        before = {backend["target"]: backend["version"] for backend in info.get("backends", ())}
        info["backends"] = [
            {
                "backend": lane.backend.name,
                "target": lane.backend.label,
                "version": before.get(lane.backend.label) if lane.version is None else lane.version,
                "digest": lane.backend.digest,
                "failure": lane.failure,
            }
            for lane in engine.lanes
        ]
        info["completed"] = not interruption and not any(lane.failure for lane in engine.lanes)
        info["interruption"] = interruption
        info["rows"] = sum(map(len, done.values()))
        info["seconds"] = round(earlier + time.monotonic() - began, 1)
        folder.write_json("run.json", info)

    done: dict[str, set[str]] = defaultdict(set)
    for row in folder.rows():
        done[row["target"]].add(row["case"])
    unfinished = "The run has not finished. `conformance resume` continues it."

    def cases_for(lane: Lane) -> Iterator[list[Case]]:
        save(unfinished)  # now with this backend's version
        names = done[lane.backend.label]
        yield [case for case in cases if case.name not in names]
        for drawn in engine.fuzzed(lane, names, deadline):
            folder.add_cases(drawn)
            yield drawn

    def record(row: Row) -> None:
        folder.add_row(row)
        done[row["target"]].add(row["case"])
        progress.advance(row)

    save(unfinished)
    total = (len(cases) + (settings.fuzz_count or 0) // settings.part[1]) * len(engine.lanes)
    progress.begin(
        folder.path, None if settings.fuzz_time else total - sum(map(len, done.values()))
    )
    interruption = ""
    findings: list[Finding] = []
    try:
        engine.probe()
        deadline = time.monotonic() + (settings.fuzz_time or math.inf) - earlier
        engine.execute(cases_for, record)
        progress.phase("Confirming, shrinking and grouping failures")
        findings, stale = engine.findings(folder.path, _failing(folder))
        info["stale"] = [
            {"rule": rule.id, "target": lane.backend.label, "version": lane.version}
            for lane, rule in stale
        ]
    except KeyboardInterrupt:
        interruption = "The run was interrupted. `conformance resume` continues it."
    except OSError as error:
        raise OSError(f"{error}; once that is mended: conformance resume {folder.path}") from None
    engine.scheduler.close()
    folder.write_json("findings.json", findings)
    save(interruption)
    progress.phase("Writing reports")
    return conclude(folder, settings.baseline)


def _failing(folder: RunFolder) -> list[tuple[Case, Row]]:
    rows = []
    for row in filter(failed, folder.rows()):
        row.pop("outputs", None)
        rows.append({sys.intern(key): value for key, value in row.items()})  # JSON repeats its keys
    cases = folder.cases({row["case"] for row in rows})
    return [(cases[row["case"]], row) for row in rows]


def conclude(folder: RunFolder, baseline: str | Path | None) -> Overview:
    """Compare with the baseline, if there is one, and write the reports."""
    info = folder.info
    if baseline and not info["interruption"]:
        old = Overview(RunFolder(baseline))
        point = {"started": old.info["started"], **old.totals}
        folder.write_json("run.json", info | {"history": [*old.info["history"], point][-_HISTORY:]})
        # What this run did not try is reported as incomplete or as partial, not as regressed.
        broken = {backend["target"] for backend in info["backends"] if backend["failure"]}
        old_rows = (row for row in old.folder.rows() if row["target"] not in broken)
        changes = compare(old_rows, (row for row in folder.rows() if row["target"] not in broken))
        if info["settings"]["partial"] or (info["settings"]["shard"] and not info["merged"]):
            changes = [change for change in changes if change["after"] != "missing"]
        folder.write_json("changes.json", changes)
    from conformance.report.files import write_reports  # pandas is slow to import

    return write_reports(folder)
