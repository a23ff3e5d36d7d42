"""Triage of a well-behaved kernel in this process, which is many times quicker than a run."""

from functools import cache
from itertools import islice
from pathlib import Path

import numpy as np
from helpers import function_can_run

from conformance.backends.backend import Backend
from conformance.backends.user.routes import function_route
from conformance.backends.worker_side import main_of
from conformance.generators.program import Unsupported
from conformance.runner.attempt import Attempt, Ending
from conformance.runner.executor import Job
from conformance.runner.lane import Lane
from conformance.suite.fuzzer import stream
from conformance.triage.bench import Bench
from conformance.triage.faults import find_faults
from conformance.triage.known import KnownIssues


class InProcess:
    def __init__(self, kernel):
        self.kernel = kernel

    def execute(self, backend, jobs):
        for job in jobs:
            program = backend.program(job.cases[0].op)
            yield from ((case.name, self.attempt(program, case)) for case in job.cases)

    def attempt(self, program, case):
        if isinstance(program, Unsupported):
            return Attempt(Ending.UNSUPPORTED)
        try:
            results = main_of(program.source)(self.kernel, *case.arguments())
        except NotImplementedError:
            return Attempt(Ending.UNSUPPORTED)
        except Exception as error:
            return Attempt(Ending.RAISED, detail=repr(error))
        results = results if isinstance(results, list) else [results]
        return Attempt(Ending.RAN, outputs=list(map(np.asarray, results)))


def lane_of(kernel, **signature):
    return Lane(Backend(function_route(Path("mine.py"), "mine", **signature)), InProcess(kernel))


def results_of(kernel, cases, **signature):
    return list(lane_of(kernel, **signature).run([Job([case]) for case in cases], ()))


def faults_of(kernel, cases, **signature):
    lane = lane_of(kernel, **signature)
    failing = [result for result in results_of(kernel, cases, **signature) if result.row.failed]
    bench = Bench(lane, KnownIssues([], lane.backend, ""), ())
    faults, _ = find_faults(bench, failing, lambda _: [], audit=False, seconds=600)
    return faults


@cache
def fuzzed(seed, count, longest_window=300):
    """The test kernels take a step in Python for each element of a window."""
    valid = (case for case in stream(seed, function_can_run) if not case.invalid)
    quick = (case for case in valid if case.layer.window.size <= longest_window)
    return list(islice(quick, count))
