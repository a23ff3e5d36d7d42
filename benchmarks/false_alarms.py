"""Judges the legal kernels on random cases. Any mismatch is a false alarm.

Usage: python benchmarks/false_alarms.py [CASES]
"""

import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from helpers import random_cases, verdicts
from kernels import LEGAL

from conformance.suite.op_fields import op_fields

CHUNK = 1000


def judge_chunk(seed: int) -> Counter[tuple[str, str]]:
    counts: Counter[tuple[str, str]] = Counter()
    for case in random_cases(seed, CHUNK):
        for name, verdict in verdicts(LEGAL, case).items():
            counts[name, verdict.status] += 1
            if verdict.status == "mismatch":
                print("FALSE ALARM", name, op_fields(case.op), case.data, case.seed, verdict)
    return counts


def main(cases: int = 100_000) -> int:
    with ProcessPoolExecutor() as pool:
        counts = sum(pool.map(judge_chunk, range(1000, 1000 + cases // CHUNK)), Counter())
    for name in LEGAL:
        print(name, {status: counts[name, status] for status in ("pass", "divergent", "mismatch")})
    return int(any(counts[name, "mismatch"] for name in LEGAL))


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
