"""Judges the legal kernels on random cases. Any mismatch is a false alarm.

Usage: python benchmarks/false_alarms.py [CASES] [bare|layers|surroundings]
"""

import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

import helpers
import kernels
import layer_kernels
import surrounding_kernels as around

from conformance.suite.op_fields import op_fields

CHUNK = 1000
SUITES = {
    "bare": (helpers.random_cases, helpers.verdicts, kernels.LEGAL),
    "layers": (layer_kernels.random_layers, layer_kernels.verdicts, layer_kernels.LEGAL),
    "surroundings": (around.random_layers, around.verdicts, around.LEGAL),
}


def judge_chunk(suite: str, seed: int) -> Counter[tuple[str, str]]:
    draw, verdicts, legal = SUITES[suite]
    counts: Counter[tuple[str, str]] = Counter()
    for case in draw(seed, CHUNK):
        for name, verdict in verdicts(legal, case).items():
            counts[name, verdict.status] += 1
            if verdict.status == "mismatch":
                print("FALSE ALARM", name, op_fields(case.op), case.data, case.seed, verdict)
    return counts


def main(cases: str = "100000", *suites: str) -> int:
    seeds, alarms = range(1000, 1000 + int(cases) // CHUNK), 0
    for suite in suites or SUITES:
        with ProcessPoolExecutor() as pool:
            counts = sum(pool.map(partial(judge_chunk, suite), seeds), Counter())
        for name in SUITES[suite][2]:
            statuses = {
                status: counts[name, status] for status in ("pass", "divergent", "mismatch")
            }
            print(suite, name, statuses)
            alarms += statuses["mismatch"]
    return int(alarms > 0)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
