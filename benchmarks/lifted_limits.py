"""Lifts each backend's limits in turn, and checks that the framework really refuses those cases.

A limit is wrong if a case under it passes, gives a wrong answer, crashes or meets an internal
error. It is also wrong if no corpus case shows the refusal. A case that a known issue stops with an
error shows nothing either way, and is counted apart. Exits 1 if any limit is wrong.

Usage: python benchmarks/lifted_limits.py [BACKEND...]
"""

import sys
from collections import Counter, defaultdict
from dataclasses import replace

from conformance.api.sources import Query
from conformance.backends.backend import Backend
from conformance.backends.catalogue import COMMANDS, COSTLY, FUNCTION, INEXPRESSIBLE, ROUTES
from conformance.backends.choose import resolve
from conformance.runner.executor import Job, LocalExecutor
from conformance.runner.lane import Lane
from conformance.spec.conditions import Condition
from conformance.spec.features import op_features
from conformance.spec.op import Op
from conformance.suite.case import Case
from conformance.triage.known import KnownIssues
from conformance.triage.rule_files import load_rules

OPS_OF_A_KIND = 12  # a kind is the operands' types, accumulators and reducers
# How the frameworks say that they lack something. Any other error is a fault.
REFUSALS = (
    # JAX
    "must have a number dtype",
    "does not accept dtype",
    # TFLite's interpreter
    "unsupported kernel data type",
    "is currently not supported by",
    "is unsupported by op",
    "Didn't find op for builtin opcode",
    "<= kMaxReduceWindowRank",
    "IsConstantTensor(window_dimensions_tensor) was not true",  # for rank 0, it has no bytes
    "'stablehlo.reduce_window' and cannot be empty",
    # TFLite's converter
    "Unsupported TensorFlow type",
    "is neither a custom op nor a flex op",
    # TVM
    "OpNotImplemented",
    "unknown dtype",
)


def only_under(limit: str, backend: Backend, cases: list[Case]) -> list[Case]:
    """One case for each op that this limit alone excludes."""
    others = lifted(limit, backend)
    by_op: dict[Op, Case] = {case.op: case for case in cases}
    return [
        case
        for op, case in by_op.items()
        if Condition(limit).holds(op, op_features(op)) and not others.limit_on(op)
    ]


def lifted(limit: str, backend: Backend) -> Backend:
    limits = {condition: why for condition, why in backend.limits.items() if condition != limit}
    return replace(backend, limits=limits, batch=1)


def sample(cases: list[Case]) -> list[Case]:
    kinds: dict[object, list[Case]] = defaultdict(list)
    for case in cases:
        kinds[case.op.dtypes, case.op.accumulators, case.op.reducers].append(case)
    return [case for kind in kinds.values() for case in kind[:: 1 + len(kind) // OPS_OF_A_KIND]]


def attempt(
    executor: LocalExecutor, backend: Backend, cases: list[Case]
) -> tuple[Counter[str], list[str]]:
    """How many cases ended in each way, and a line for each one that speaks against the limit."""
    version = executor.start(backend)
    known = KnownIssues(load_rules(), backend, version)
    endings: Counter[str] = Counter()
    problems = []
    for case in cases:
        ((_, row),) = Lane(backend, executor, version).run([Job([case])], tolerated=())
        is_error = row.status == "error"
        explicit = is_error and any(text in row.detail for text in REFUSALS)
        if explicit or row.status == "unsupported":
            endings["cases refused"] += 1
        elif is_error and known.mark(case, row).known_issue:
            endings["cases stopped by a known issue"] += 1
        else:
            problems.append(f"{case.name}: {row.status} {row.detail[:150]!r}")
    if not endings["cases refused"]:
        problems.append("no corpus case under this limit alone was refused")
    return endings, problems


def audit(executor: LocalExecutor, name: str, backend: Backend, corpus: list[Case]) -> Counter[str]:
    counts: Counter[str] = Counter()
    print(name)
    for limit, why in backend.limits.items():
        endings: Counter[str] = Counter()
        problems: list[str] = []
        if any(group.get(limit) == why for group in INEXPRESSIBLE):
            verdict = "inexpressible"
        elif any(group.get(limit) == why for group in COSTLY):
            verdict = "costly"
        elif not backend.built_in:
            verdict, problems = "WRONG", ["a user's kernel has only the limits of its format"]
        else:
            cases = sample(only_under(limit, backend, corpus))
            endings, problems = attempt(executor, lifted(limit, backend), cases)
            verdict = "WRONG" if problems else "refused"
        counts[verdict] += 1
        counts += endings
        print(f"  {verdict:14}{endings['cases refused'] or '':>4}  {limit}", flush=True)
        for problem in problems:
            print(f"      {problem}")
    # Each of these matches an error of the framework's, so it cannot hide an answer.
    for text in backend.refusals:
        counts["by message"] += 1
        print(f"  {'by message':18}  {text}")
    return counts


def main(names: list[str]) -> int:
    backends = {name: resolve(name) for name in ROUTES} | {"function": FUNCTION}
    backends |= {f"command:{form}": backend for form, backend in COMMANDS.items()}
    corpus, counts = Query().cases(), Counter[str]()
    executor = LocalExecutor(slots=1, timeout=60, memory_gib=None)
    try:
        for name in names or backends:
            counts += audit(executor, name, backends[name], corpus)
    finally:
        executor.close()
    print(dict(counts))
    return int(counts["WRONG"] > 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
