"""How many cases the fuzzer needs to hit each known wrong answer and crash, told nothing of them.

Usage: python benchmarks/rediscovery.py [--seed N]... [--budget CASES] [--stock] [BACKEND...]

Each fault is hunted on the first backend whose installed release has it. The exit status is 1 if
one is not found within the budget, or if a backend does not start.

A fault may vanish when its program is compiled among others, as xla-long-scan-crashes does.
`--stock` compiles each case alone, which tells that apart from a case that was never drawn.
"""

import argparse
import sys
import time
from collections.abc import Iterator

from conformance.api.engine import Engine
from conformance.api.fuzzing import Fuzzing
from conformance.backends.catalogue import ROUTES
from conformance.records.row import Row
from conformance.records.settings import Settings
from conformance.runner.lane import Lane
from conformance.runner.rows import blamed_case, failing_size
from conformance.suite.case import Case
from conformance.triage.rule import Rule
from conformance.triage.rule_files import load_rules
from conformance.triage.symptoms import symptoms

RULES = load_rules()
Sighting = tuple[int, float]  # the case's place in the stream, and seconds since the start


def is_wrong_answer_or_crash(rule: Rule) -> bool:
    return any({"mismatch", "crash"} & set(pattern.status) for pattern in rule.patterns)


def faults_shown(rules: list[Rule], backend: str, case: Case, row: Row) -> Iterator[Rule]:
    """A symptom that two rules could explain is evidence of neither."""
    case = failing_size(blamed_case(case, row), row)
    for symptom in symptoms(row):
        fitting = [
            r for r in rules if r.expects(symptom) and r.holds(backend, case, symptom.operand)
        ]
        if len(fitting) == 1:
            yield fitting[0]


def hunt(settings: Settings, wanted: list[Rule]) -> dict[Rule, Sighting | None]:
    """The rules only recognise a fault once it is hit; the fuzzer runs without them."""
    began = time.monotonic()
    (backend,) = settings.backends
    with Engine(settings) as engine:
        engine.scheduler.wait_until_started()
        (lane,) = engine.lanes
        rules = [rule for rule in RULES if rule.applies(lane.backend, lane.version or "")]
        found: dict[Rule, Sighting | None] = {rule: None for rule in wanted if rule in rules}
        drawn: dict[str, tuple[int, Case]] = {}

        def draw(lane: Lane) -> Iterator[list[Case]]:
            for cases in Fuzzing(engine, seconds_spent=0).cases(lane):
                if all(found.values()):
                    return
                for case in cases:
                    drawn[case.name] = len(drawn) + 1, case
                yield cases

        def watch(row: Row) -> None:
            place, case = drawn[row.case]
            for rule in found.keys() & faults_shown(rules, backend, case, row):
                sighting = place, time.monotonic() - began
                # Batches finish out of order.
                found[rule] = min(found[rule] or sighting, sighting)

        engine.execute(draw, watch)
        if lane.failure:
            sys.exit(f"{backend}: {lane.failure}")
    return found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("backends", nargs="*", default=list(ROUTES))
    parser.add_argument("--seed", type=int, action="append")
    parser.add_argument("--budget", type=int, default=30_000, help="cases for each backend")
    parser.add_argument("--jobs", type=int, help="workers at a time; by default one for each core")
    parser.add_argument("--stock", action="store_true", help="one case to a compile")
    options = parser.parse_args()
    missed = 0
    for seed in options.seed or [1]:
        left = list(filter(is_wrong_answer_or_crash, RULES))
        for backend in options.backends:
            wanted = [rule for rule in left if backend in rule.backends]
            if not wanted:
                continue
            settings = Settings(
                backends=[backend],
                jobs=options.jobs,
                stock=options.stock,
                shipped_issues=False,
                fuzz_seed=seed,
                fuzz_count=options.budget,
            )
            for rule, sighting in hunt(settings, wanted).items():
                left.remove(rule)
                result = "NOT FOUND"
                if sighting:
                    result = f"case {sighting[0]:,} after {sighting[1]:.0f} s"
                else:
                    missed += 1
                print(f"seed {seed}  {backend:18} {rule.id:34} {result}", flush=True)
        print("Not hunted, on another backend or release:", ", ".join(r.id for r in left) or "none")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
