"""Joining the shards of a run."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from conformance.api.concluding import check_baseline, conclude
from conformance.errors import InputError
from conformance.records.change import in_order
from conformance.records.finding import Finding
from conformance.records.folder import RunFolder
from conformance.records.info import BackendInfo, RunInfo
from conformance.records.settings import Shard
from conformance.report.overview import Overview
from conformance.spec.differences import tolerated_kinds
from conformance.triage.sameness import group_by_fault


def merge_shards(
    paths: Sequence[str | Path],
    out: str | Path | None,
    baseline: str | Path | None,
    parent: Path = Path("reports"),
) -> Overview:
    if not paths:
        raise InputError("there is no shard to merge")
    if baseline:
        check_baseline(baseline, out)
    shards = {shard: shard.info() for shard in map(RunFolder, paths)}
    _check_one_run(shards)
    info = _merged_info(shards)
    findings = _merged_findings(list(shards), info)
    with RunFolder.create(out, parent) as folder:
        for shard in shards:
            folder.cases.add(shard.cases.read().values())
            for row in shard.rows():
                folder.add_row(row)
        for finding in findings:
            _copy_files(finding, list(shards), folder)
        folder.save_findings(findings)
        folder.save_info(info)
        _keep_comparisons(list(shards), folder)
        return conclude(folder, baseline)


def _keep_comparisons(shards: list[RunFolder], folder: RunFolder) -> None:
    """What the shards found against their own baselines stands, unless another is given."""
    compared = [changes for shard in shards if (changes := shard.changes()) is not None]
    if compared:
        folder.save_changes(in_order(change for changes in compared for change in changes))
        carried = {(row.target, row.id): row for shard in shards for row in shard.carried_rows()}
        folder.save_carried_rows(list(carried.values()))


def _check_one_run(shards: dict[RunFolder, RunInfo]) -> None:
    def plan(info: RunInfo) -> object:
        return info.plan, info.settings.part.of, info.settings.fuzz_where

    def judging(info: RunInfo) -> object:
        settings = info.settings
        tolerated = tolerated_kinds(settings.tolerate)
        # The shards may have run on other machines, with the files in other folders.
        rules = {Path(file).name for file in settings.known_issues}, settings.shipped_issues
        return tolerated, settings.strict, settings.accept_known, rules

    (first_shard, first), *_ = shards.items()
    seen = set()
    for shard, info in shards.items():
        part = info.settings.part
        if plan(info) != plan(first) or info.merged:
            raise InputError(f"{shard.path} is not a shard of the same run as {first_shard.path}")
        if judging(info) != judging(first):
            options = "--tolerate, --strict, --accept-known or their known issues"
            raise InputError(f"{shard.path} and {first_shard.path} differ in {options}")
        if part in seen:
            raise InputError(f"shard {part} is repeated")
        seen.add(part)


def _merged_info(shards: dict[RunFolder, RunInfo]) -> RunInfo:
    infos = list(shards.values())
    entries = [entry for info in infos for entry in info.backends]
    merged = replace(
        infos[0],
        merged=True,
        backends=[
            _merged_backend([entry for entry in entries if entry.target == target])
            for target in dict.fromkeys(entry.target for entry in entries)
        ],
        interruption=" ".join(_gaps(shards)),
        harness_errors=[error for info in infos for error in info.harness_errors],
        cases=sum(info.cases for info in infos),
        rows=sum(info.rows for info in infos),
        seconds=sum(info.seconds for info in infos),
        stale=list(dict.fromkeys(stale for info in infos for stale in info.stale)),
        history=[],
    )
    return replace(merged, completed=not merged.gaps(merged.rows))


def _merged_backend(entries: list[BackendInfo]) -> BackendInfo:
    target = entries[0].target
    versions = sorted({entry.version for entry in entries if entry.version is not None})
    if len(versions) > 1:
        raise InputError(f"the shards ran {target} at {' and at '.join(versions)}")
    if len({entry.digest for entry in entries if entry.digest is not None}) > 1:
        raise InputError(f"{target} was edited between the shards")
    failure = next((entry.failure for entry in entries if entry.failure), "")
    return replace(entries[0], version=versions[0] if versions else None, failure=failure)


def _gaps(shards: dict[RunFolder, RunInfo]) -> list[str]:
    present = [info.settings.part for info in shards.values()]
    count = present[0].of
    planned = [Shard(number, count) for number in range(1, count + 1)]
    gaps = [f"Shard {part} is missing." for part in planned if part not in present]
    for shard, info in shards.items():
        if info.interruption:
            gaps.append(f"Shard {info.settings.part} did not finish.")
        elif shard.count_rows() != info.rows:
            gaps.append(f"Shard {info.settings.part} has lost or gained rows.")
    return gaps


def _merged_findings(shards: list[RunFolder], info: RunInfo) -> list[Finding]:
    by_shard = [shard.findings() for shard in shards]
    merged = []
    for entry in info.backends:
        sources = ([f for f in findings if f.target == entry.target] for findings in by_shard)
        for fault in group_by_fault(sources):
            fault.sort(key=lambda finding: finding.excused)
            cases = [name for finding in fault for name in finding.cases]
            merged.append(replace(fault[0], cases=cases))
    return sorted(merged, key=lambda finding: finding.standing)


def _copy_files(finding: Finding, shards: list[RunFolder], folder: RunFolder) -> None:
    files = Path("findings", finding.id)
    for shard in shards:
        if (shard.path / files).is_dir():
            shutil.copytree(shard.path / files, folder.path / files, dirs_exist_ok=True)
            return
