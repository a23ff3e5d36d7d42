"""Fuzzes each wrong kernel, and shows how many findings it gives and how small they are.

Usage: python benchmarks/finding_quality.py [SEED [KERNEL...]]
"""

import json
import math
import sys
import tempfile
import time
from pathlib import Path

from timing import KERNELS

import conformance
from conformance.suite.loader import load

sys.path.insert(0, str(KERNELS.parent))

from kernels import WRONG


def main(seed: str = "1", *names: str) -> None:
    for name in names or WRONG:
        with tempfile.TemporaryDirectory() as scratch:
            began = time.perf_counter()
            conformance.fuzz(f"{KERNELS}:{name}", seed=int(seed), count=2000, out=scratch)
            findings = json.loads(Path(scratch, "findings.json").read_text())
            print(f"{name}: {len(findings)} findings in {time.perf_counter() - began:.1f} s")
            for finding in findings:
                (case,) = load([Path(scratch, finding["minimal"])])
                print(f"    {math.prod(case.layer.input_shape)} elements: {finding['title']}")


if __name__ == "__main__":
    main(*sys.argv[1:])
