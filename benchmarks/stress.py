"""Kills workers, judges, fork servers and the parent at random moments, and resumes the run.

Usage: python benchmarks/stress.py [SEED]
"""

import contextlib
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from random import Random

import psutil
from timing import CONFORMANCE, statuses, timed

RUN = ["run", "--tag", "geometry", "--tag", "degenerate"]


def harass(process: psutil.Popen, rng: Random) -> tuple[int, set[psutil.Process]]:
    """Returns the number of children killed, and every child that was seen."""
    kills, seen = 0, set()
    deadline = time.monotonic() + rng.uniform(3, 14)
    while process.poll() is None and time.monotonic() < deadline:
        time.sleep(rng.uniform(0.2, 1.5))
        with contextlib.suppress(psutil.NoSuchProcess, IndexError):
            family = process.children(recursive=True)
            seen.update(family)
            rng.choice(family).kill()
            kills += 1
    with contextlib.suppress(psutil.NoSuchProcess):
        seen.update(process.children(recursive=True))
        process.kill()
    process.wait()
    return kills, seen


def main(scratch: Path, seed: str = "1") -> int:
    rng, calm, rough = Random(int(seed)), scratch / "calm", scratch / "rough"
    timed(*CONFORMANCE, *RUN, "--out", calm)
    arguments, kills, orphans, rounds = [*RUN, "--out", rough], 0, 0, 0
    while rounds < 6 and not (rounds and json.loads((rough / "run.json").read_text())["completed"]):
        process = psutil.Popen([*CONFORMANCE, *arguments], stdout=subprocess.DEVNULL)
        while process.poll() is None and not (rough / "run.json").exists():
            time.sleep(0.1)  # before that, there is nothing to resume
        killed, seen = harass(process, rng)
        time.sleep(1)
        orphans += sum(p.is_running() and p.status() != psutil.STATUS_ZOMBIE for p in seen)
        arguments, kills, rounds = ["resume", rough], kills + killed, rounds + 1
    last = timed(*CONFORMANCE, "resume", rough)
    lines = len((rough / "results.jsonl").read_text().splitlines())
    same = statuses(rough) == statuses(calm) and lines == len(statuses(calm))
    print(f"{rounds} rounds, {kills} children killed, {orphans} orphans, exit {last.status}")
    print(f"{lines:,} rows; the same as in a calm run: {same}")
    return int(not same or orphans or last.status)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(main(Path(folder), *sys.argv[1:]))
