"""Runs the corpus in batches and with --stock, and compares every verdict.

Usage: python benchmarks/same_verdicts.py [OPTIONS OF `conformance run`; by default -b all]
"""

import sys
import tempfile
from pathlib import Path

from timing import CONFORMANCE, statuses, timed


def main(*chosen: str) -> int:
    found = []
    with tempfile.TemporaryDirectory() as scratch:
        for options in ([], ["--stock"]):
            out = Path(scratch, str(len(found)))
            timing = timed(*CONFORMANCE, "run", *(chosen or ["-ball"]), *options, "--out", out)
            print("stock:" if options else "in batches:", timing)
            found.append(statuses(out))
    differing = sorted(found[0].items() ^ found[1].items())
    print(f"{len(found[0]):,} results; verdicts that differ: {differing}")
    return int(bool(differing))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
