"""How long the fuzzer takes to hit faults that it is told nothing about.

Usage: python benchmarks/rediscovery.py [BACKEND...]
"""

import contextlib
import sys
import time

from conformance.api.settings import Settings

from conformance.api.engine import Engine
from conformance.runner.rows import Row
from conformance.runner.schedule import Lane
from conformance.triage.known import KnownIssues, load_rules

SECONDS = 120
FAULTS = {
    "jax": ["xla-crop-aborts", "xla-large-base-dilation"],
    "tflite": ["tflite-nan-dropped"],
    "tflite-stablehlo": [
        "tflite-nan-dropped",
        "tflite-empty-dilation-segfault",
        "tflite-cropped-to-nothing",
    ],
    "tflite-converter": ["converter-one-axis-padding"],
    "tvm": ["tvm-infinity-clamped", "tvm-nan-dropped"],
    "iree": ["iree-leftover-elements", "iree-scan-drops-init"],
}


def hunt(backend: str, seed: int) -> dict[str, float | None]:
    """The rules only recognise a fault once it is hit; the fuzzer runs without them."""
    began = time.monotonic()
    times: dict[str, float | None] = dict.fromkeys(FAULTS[backend])
    rules = [rule for rule in load_rules() if rule.id in times]
    cases = {}
    with Engine(Settings(backends=[backend], shipped_issues=False, fuzz_seed=seed)) as engine:

        def draw(lane: Lane):
            for drawn in engine.fuzzed(lane, (), began + SECONDS):
                cases.update((case.name, case) for case in drawn)
                yield drawn

        def watch(row: Row) -> None:
            known = KnownIssues(rules, engine.lanes[0].backend, row["version"])
            for rule in known.explain(cases[row["case"]], row)[0]:
                times[rule.id] = times[rule.id] or round(time.monotonic() - began, 1)
            if all(times.values()):
                raise EOFError

        with contextlib.suppress(EOFError):
            engine.execute(draw, watch)
    return times


if __name__ == "__main__":
    for name in sys.argv[1:] or FAULTS:
        for seed in (1, 2, 3):
            print(name, f"seed {seed}", hunt(name, seed))
