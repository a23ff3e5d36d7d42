"""Races the harness against a plain pytest-xdist suite on freshly drawn cases.

Usage: python benchmarks/versus_pytest.py [bare | layers [CASES [BACKEND...]]]
"""

import os
import random
import sys
import tempfile
from itertools import islice
from pathlib import Path
from xml.etree import ElementTree

from timing import CONFORMANCE, small_cases, statuses, timed, write_cases

from conformance.spec.verdict import Status


def race(kind: str, count: int, backends: list[str], scratch: Path) -> bool:
    seed = random.randrange(10**6)
    file = write_cases(scratch / "cases.yaml", list(islice(small_cases(seed, kind), count)))
    ours = timed(
        *CONFORMANCE, "run", file, *(f"-b{name}" for name in backends), "--out", scratch / "run"
    )
    theirs = timed(
        *(sys.executable, "-m", "pytest", Path(__file__).with_name("plain_suite.py")),
        *("-n", len(os.sched_getaffinity(0)), "-q", "--tb=no", f"--junitxml={scratch}/junit.xml"),
        env={**os.environ, "BENCHMARK_CASES": str(file), "BENCHMARK_BACKENDS": " ".join(backends)},
    )
    tests = ElementTree.parse(scratch / "junit.xml").iter("testcase")
    plain = {test.attrib["name"]: any(child.tag != "skipped" for child in test) for test in tests}
    harness = {
        f"test_case[{case}-{backend}]": Status(status).is_failure
        for (case, backend), status in statuses(scratch / "run").items()
    }
    differing = sorted(plain.items() ^ harness.items())
    print(f"{count:,} cases ({kind}) on {', '.join(backends)} (seed {seed})")
    print(f"  harness {ours}\n  pytest  {theirs}\n  ratio   {theirs.seconds / ours.seconds:.2f}")
    print(f"  {sum(harness.values())} failures; verdicts that differ: {differing}")
    return not differing


def main(kind: str = "bare", count: str = "1500", *backends: str) -> int:
    with tempfile.TemporaryDirectory() as scratch:
        names = list(backends) or ["jax", "tflite", "tvm"]
        return int(not race(kind, int(count), names, Path(scratch)))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
