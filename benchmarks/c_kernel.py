"""Times the default run on the example kernel in C: as it is, and with each planted fault."""

import json
import sys
import tempfile
from pathlib import Path

from timing import CONFORMANCE, KERNELS, timed

sys.path.insert(0, str(KERNELS.parent))

from test_c_kernel import TITLES, built


def main() -> None:
    for fault in ("NONE", *TITLES):
        with tempfile.TemporaryDirectory() as scratch:
            out = Path(scratch, "out")
            timing = timed(*CONFORMANCE, "run", "-b", built(scratch, fault), "--out", out)
            print(f"{fault}: {timing}", flush=True)
            for finding in json.loads((out / "findings.json").read_text()):
                print(f"    {len(finding['cases'])} cases: {finding['title']}")


if __name__ == "__main__":
    main()
