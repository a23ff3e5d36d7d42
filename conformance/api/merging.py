"""Joining the shards of a run."""

import shutil
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from conformance.api.execution import conclude
from conformance.api.settings import Settings
from conformance.errors import InputError
from conformance.report.overview import Overview
from conformance.runner.folder import RunFolder
from conformance.triage.findings import Finding
from conformance.triage.symptoms import gist_of


def merge_shards(
    paths: Sequence[str | Path],
    out: str | Path | None,
    baseline: str | Path | None,
    parent: Path = Path("reports"),
) -> Overview:
    if not paths:
        raise InputError("there is no shard to merge")
    shards = list(map(RunFolder, paths))
    info = _merged_info(shards)
    with RunFolder.create(out, parent) as folder:
        findings: dict[tuple[str, str], Finding] = {}
        for shard in shards:
            folder.add_cases(shard.cases().values())
            for row in shard.rows():
                folder.add_row(row)
            earlier = findings.copy()
            for finding in shard.read_list("findings.json") or ():
                gist = gist_of(finding["happened"]) if finding["status"] == "error" else ""
                key = finding["target"], finding["known_issue"] or finding["title"] + gist
                if key in findings and key not in earlier:  # its own shard told them apart
                    key = finding["target"], finding["id"]
                if findings.setdefault(key, finding) is finding:
                    own = Path("findings", finding["id"])
                    if (shard.path / own).is_dir():
                        shutil.copytree(shard.path / own, folder.path / own, dirs_exist_ok=True)
                else:
                    findings[key]["cases"] += finding["cases"]
        folder.write_json(
            "findings.json", sorted(findings.values(), key=lambda f: bool(f["known_issue"]))
        )
        folder.write_json("run.json", info)
        return conclude(folder, baseline)


def _merged_info(shards: list[RunFolder]) -> dict[str, Any]:
    infos = [shard.info for shard in shards]
    parts = [Settings(**info["settings"]).part for info in infos]
    first, count = infos[0], parts[0][1]
    backends = {backend["target"]: dict(backend) for backend in first["backends"]}
    for shard, info, part in zip(shards, infos, parts, strict=True):
        if (info["plan"], part[1]) != (first["plan"], count) or info["merged"]:
            raise InputError(f"{shard.path} is not a shard of the same run as {shards[0].path}")
        for own in info["backends"]:
            merged = backends[own["target"]]
            if len({merged["version"], own["version"]} - {None}) > 1:
                raise InputError(
                    f"the shards ran {own['target']} at {merged['version']} and at {own['version']}"
                )
            if len({merged.get("digest"), own.get("digest")} - {None}) > 1:
                raise InputError(f"{own['target']} was edited between the shards")
            merged |= {
                key: own[key] for key in ("version", "failure") if not merged[key] and own[key]
            }
    seen = Counter(index for index, _ in parts)
    if repeated := [index for index, times in seen.items() if times > 1]:
        raise InputError(f"shard {repeated[0]}/{count} is repeated")
    problems = [f"Shard {n}/{count} is missing." for n in range(1, count + 1) if n not in seen]
    problems += [
        f"Shard {n}/{count} did not finish."
        for (n, _), info in zip(parts, infos, strict=True)
        if info["interruption"]
    ]
    problems += [
        f"Shard {n}/{count} has lost or gained rows."
        for (n, _), shard, info in zip(parts, shards, infos, strict=True)
        if not info["interruption"] and sum(1 for _ in shard.rows()) != info["rows"]
    ]
    return first | {
        "merged": True,
        "backends": list(backends.values()),
        "completed": not problems and all(info["completed"] for info in infos),
        "interruption": " ".join(problems),
        "cases": sum(info["cases"] for info in infos),
        "rows": sum(info["rows"] for info in infos),
        "seconds": sum(info["seconds"] for info in infos),
        "stale": list({str(stale): stale for info in infos for stale in info["stale"]}.values()),
        "history": [],
    }
