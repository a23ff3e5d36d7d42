"""Does each planted fault give one finding, and do two in one kernel stay apart?

Usage: python benchmarks/finding_quality.py single [SEED [KERNEL...]]
       python benchmarks/finding_quality.py pairs [SEED [COUNT]]
"""

import sys
from functools import cache
from random import Random

from timing import KERNELS

from conformance.suite.describe import describe
from conformance.triage.rule_files import shipped_cases
from conformance.triage.titles import trigger_in_words

sys.path.insert(0, str(KERNELS.parent))

from planted import PLANTED, both, causes

CASES = 1500


def single(seed: str = "1", *names: str) -> None:
    counts = []
    for name in names or PLANTED:
        kernel = PLANTED[name]
        faults = kernel.faults(kernel.draw(int(seed), CASES))
        if not faults:  # the random cases missed it
            faults = kernel.faults(case for case in shipped_cases().values() if not case.invalid)
        counts.append(len(faults))
        print(f"{name}: {len(faults)}", flush=True)
        for fault in faults:
            print(
                f"    {len(fault.cases)} x {describe(fault.case.layer)}: {trigger_in_words(fault)}"
            )
    print(f"One finding for {counts.count(1)} of {len(counts)} kernels")


def pairs(seed: str = "1", count: str = "40") -> None:
    """Two faults are merged unless each is behind most of the failures of some finding."""
    cases = cache(lambda draw: list(draw(int(seed), CASES)))
    failing = cache(lambda name: {c for c, _ in PLANTED[name].failing(cases(PLANTED[name].draw))})
    rng, merged, misplaced, failures = Random(seed), 0, 0, 0
    for _ in range(int(count)):
        while True:
            names = rng.sample(sorted(PLANTED), 2)
            kernels = [PLANTED[name] for name in names]
            if kernels[0].draw == kernels[1].draw:  # they take the same kind of layer
                one, other = map(failing, names)
                if one - other and other - one:  # each fails some case by itself
                    break
        faults = both(*kernels).faults(sorted(one | other, key=lambda case: case.name))
        counts = [causes(fault, *kernels) for fault in faults]
        is_merged = {a > b for a, b in counts if a != b} != {True, False}
        merged += is_merged
        misplaced += sum(map(min, counts))
        failures += len(one | other)
        print(f"{' + '.join(names)}: {counts}{' MERGED' if is_merged else ''}", flush=True)
    print(f"Merged: {merged} of {count} pairs")
    print(f"Listed under the other fault: {misplaced:,} of {failures:,} failures")


if __name__ == "__main__":
    {"single": single, "pairs": pairs}[sys.argv[1]](*sys.argv[2:])
