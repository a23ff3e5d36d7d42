"""Times a fuzz of a cheap backend on one job, and on all cores.

Usage: python benchmarks/cores.py [CASES]
"""

import os
import random
import sys
import tempfile
from pathlib import Path

from timing import CONFORMANCE, statuses, timed


def main(scratch: Path, count: str = "20000") -> int:
    seed, cores = random.randrange(10**6), len(os.sched_getaffinity(0))
    fuzz = [*CONFORMANCE, "fuzz", "-b", "litert-stablehlo", "--seed", seed, "--count", count]
    one = timed(*fuzz, "--jobs", 1, "--out", scratch / "one")
    many = timed(*fuzz, "--jobs", cores, "--out", scratch / "many")
    same = statuses(scratch / "one") == statuses(scratch / "many")
    print(f"Seed {seed}. One job: {one}. {cores} jobs: {many}.")
    print(f"Ratio {one.seconds / many.seconds:.2f}; the same verdicts: {same}")
    return int(not same)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(main(Path(folder), *sys.argv[1:]))
