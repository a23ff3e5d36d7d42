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
from conformance.backends.catalogue import ROUTES
from conformance.backends.choose import resolve
from conformance.runner.executor import Job
from conformance.runner.lane import Lane
from conformance.runner.local import LocalExecutor
from conformance.spec.conditions import Condition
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
        if Condition(limit).holds_for_op(op) and not others.limit_on(op)
    ]


def lifted(limit: str, backend: Backend) -> Backend:
    limits = {text: why for text, why in backend.route.limits.items() if text != limit}
    return replace(backend, route=replace(backend.route, limits=limits, batch=1))


def sample(cases: list[Case]) -> list[Case]:
    kinds: dict[object, list[Case]] = defaultdict(list)
    for case in cases:
        kind = tuple((x.dtype, x.accumulator, x.reducer) for x in case.layer.operands)
        kinds[kind].append(case)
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


def audit(executor: LocalExecutor, backend: Backend, corpus: list[Case]) -> Counter[str]:
    counts: Counter[str] = Counter()
    route = backend.route
    print(route.name)
    for limit in route.limits:
        cases = sample(only_under(limit, backend, corpus))
        endings, problems = attempt(executor, lifted(limit, backend), cases)
        verdict = "WRONG" if problems else "refused"
        counts[verdict] += 1
        counts += endings
        print(f"  {verdict:14}{endings['cases refused'] or '':>4}  {limit}", flush=True)
        for problem in problems:
            print(f"      {problem}")
    # A refusal matches an error of the framework's, so it cannot hide an answer.
    only_listed = {
        "inexpressible": route.generator.cannot_express,
        "not tried": route.not_tried,
        "by message": route.refusals,
    }
    for verdict, limits in only_listed.items():
        counts[verdict] += len(limits)
        for limit in limits:
            print(f"  {verdict:18}  {limit}")
    return counts


def main(names: list[str]) -> int:
    corpus, counts = Query().cases(), Counter[str]()
    executor = LocalExecutor(slots=1, timeout=60, memory_gib=None)
    try:
        for name in names or ROUTES:
            counts += audit(executor, resolve(name), corpus)
    finally:
        executor.close()
    print(dict(counts))
    return int(counts["WRONG"] > 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
