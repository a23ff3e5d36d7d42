"""Runs the corpus in batches and with --stock, and compares every verdict.

Usage: python benchmarks/same_verdicts.py [BACKEND...]
"""

import sys
import tempfile
from pathlib import Path

from timing import CONFORMANCE, statuses, timed


def main(*backends: str) -> int:
    found = []
    with tempfile.TemporaryDirectory() as scratch:
        for options in ([], ["--stock"]):
            out = Path(scratch, str(len(found)))
            chosen = (f"-b{name}" for name in backends or ["all"])
            print(options, timed(*CONFORMANCE, "run", *chosen, *options, "--out", out))
            found.append(statuses(out))
    differing = sorted(found[0].items() ^ found[1].items())
    print(f"{len(found[0]):,} results; verdicts that differ: {differing}")
    return int(bool(differing))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
