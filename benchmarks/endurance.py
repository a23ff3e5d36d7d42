"""Runs many cases on the default backends, and shows how each kind of process grows.

Usage: python benchmarks/endurance.py [PROGRAMS]
"""

import contextlib
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from dataclasses import replace
from itertools import islice
from pathlib import Path

import psutil
from timing import CONFORMANCE, small_cases, statuses, write_cases

from conformance.backends.catalogue import DEFAULT

PATTERNS = ("scattered", "random", "negative", "ties", "count")
PERIODS = 5


def kind_of(process: psutil.Process, parent: psutil.Process) -> str:
    if process is parent:
        return "parent"
    if "judge_process" in " ".join(process.cmdline()):
        return "judge"
    role = "server" if process.ppid() == parent.pid else "worker"
    return f"{process.cmdline()[-1]} {role}"


def watch(parent: psutil.Popen) -> dict[str, list[tuple[float, psutil.Process, int]]]:
    """For each kind of process, samples of (time, process, MiB resident)."""
    samples, began = defaultdict(list), time.monotonic()
    while parent.poll() is None:
        with contextlib.suppress(psutil.Error, IndexError):
            for process in (parent, *parent.children(recursive=True)):
                kind = kind_of(process, parent)
                resident = process.memory_info().rss >> 20
                samples[kind].append((time.monotonic() - began, process, resident))
        time.sleep(1)
    return samples


def main(scratch: Path, programs: str = "20000") -> int:
    cases = [
        replace(case, name=f"{case.name}-{pattern}", data=(pattern,))
        for case in islice(small_cases(1), int(programs))
        for pattern in PATTERNS
    ]
    command = [*CONFORMANCE, "run", write_cases(scratch / "cases.yaml", cases), "--out", "run"]
    parent = psutil.Popen(command, cwd=scratch, stdout=subprocess.PIPE, text=True)
    samples = watch(parent)
    seconds, rows = samples["parent"][-1][0], len(statuses(scratch / "run"))
    print(parent.stdout.read()[-4000:])
    print(f"{len(cases):,} cases, {rows:,} rows, {seconds:.0f} s, exit {parent.returncode}")
    left = 0
    for kind, series in sorted(samples.items()):
        peaks = [0] * PERIODS
        for at, _, resident in series:
            period = min(PERIODS - 1, int(at / seconds * PERIODS))
            peaks[period] = max(peaks[period], resident)
        processes = {process.pid: process for _, process, _ in series}.values()
        left += sum(process.is_running() for process in processes)
        print(f"{kind}: {len(processes)} processes; peak MiB in each fifth of the run: {peaks}")
    print(f"{left} processes left")
    return int(bool(left) or rows != len(DEFAULT) * len(cases))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(main(Path(folder), *sys.argv[1:]))
