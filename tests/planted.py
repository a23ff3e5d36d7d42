"""Every wrong test kernel as a backend in this process, where triage is many times quicker."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import islice
from pathlib import Path

import kernels
import layer_kernels
import numpy as np
import surrounding_kernels
import surrounding_mistakes
from helpers import call, function_can_run

from conformance.backends.backend import Backend
from conformance.backends.user.routes import function_route
from conformance.generators.function_source import CALL
from conformance.generators.program import Generator
from conformance.runner.attempt import Attempt, Ending
from conformance.runner.executor import Job
from conformance.runner.lane import Lane
from conformance.spec.layer import Layer
from conformance.suite.fuzzer import stream
from conformance.triage.bench import Bench
from conformance.triage.faults import find_faults
from conformance.triage.known import KnownIssues


@dataclass(frozen=True)
class Planted:
    """An executor for one kernel. `compute` is given a case, and the shape it was compiled for."""

    compute: Callable
    takes: Callable  # a layer
    draw: Callable  # cases that suit it, from a seed and a count

    def execute(self, _backend, jobs):
        return ((case.name, self.attempt(case)) for job in jobs for case in job.cases)

    def attempt(self, case):
        if not isinstance(case.op, Layer) or not self.takes(case.op):
            return Attempt(Ending.UNSUPPORTED)
        first, *others = (self._at_size(size, case.op.input_shape) for size in case.at_each_size())
        return replace(first, at_other_sizes=tuple(others))

    def _at_size(self, case, compiled_for):
        try:
            with np.errstate(all="ignore"):
                outputs = self.compute(case, compiled_for)
        except FloatingPointError as error:  # the one error that a wrong kernel raises on purpose
            return Attempt(Ending.RAISED, detail=str(error))
        return Attempt(Ending.RAN, outputs=list(map(np.asarray, outputs)))

    @property
    def lane(self):
        route = function_route(Path("planted.py"), "planted")
        return Lane(Backend(replace(route, generator=Generator(CALL.write))), self)

    def failing(self, cases):
        results = self.lane.run([Job([case]) for case in cases], tolerated=())
        return [result for result in results if result.row.failed]

    def faults(self, cases):
        lane = self.lane
        bench = Bench(lane, KnownIssues([], lane.backend, ""), tolerated=())
        return find_faults(bench, self.failing(cases), lambda _: [], audit=False, seconds=600)[0]


@cache
def bare_ops(seed, count):
    return list(
        islice((case for case in stream(seed, function_can_run) if not case.invalid), count)
    )


def bare(kernel):
    return Planted(lambda case, _: call(kernel, case, case.inputs()), function_can_run, bare_ops)


def pool(kernel):
    def compute(case, _):
        return [kernel(case.op, layer_kernels.gather(case.op, *case.inputs()))]

    def takes(layer):
        is_pool = layer.reducer_names in (("max",), ("mean",)) and not layer.has_custom_init
        operand = layer.operands[0]
        is_real = operand.dtype.family in ("float", "integer")
        return is_pool and is_real and operand.accumulator == operand.dtype and layer.input_size

    return Planted(compute, takes, layer_kernels.random_layers)


def surrounded(kernel):
    def compute(case, compiled_for):
        return kernel(case.op, case.inputs(), case.directions(), compiled_for)

    takes = partial(_is_small_and_runs, most=20_000)
    return Planted(compute, takes, surrounding_kernels.random_layers)


def _is_small_and_runs(layer, most):
    return surrounding_kernels.can_run(layer) and surrounding_kernels.is_small(layer, most)


PLANTED = {
    **{name: bare(kernel) for name, kernel in kernels.WRONG.items()},
    **{name: pool(kernel) for name, kernel in layer_kernels.WRONG.items()},
    **{name: surrounded(kernel) for name, kernel in surrounding_mistakes.WRONG.items()},
}


def both(first, second):
    """A kernel with two faults. Where both would strike, the first one does."""

    def compute(case, compiled_for):
        outputs = first.compute(case, compiled_for)
        if case.oracle().judge(list(map(np.asarray, outputs))).status.is_failure:
            return outputs
        return second.compute(case, compiled_for)

    return replace(first, compute=compute)


def causes(fault, first, second):
    """How many of the fault's failures only the first kernel has, and only the second."""
    found = Counter()
    for failure in fault.failures:
        strikes = tuple(bool(kernel.failing([failure.case])) for kernel in (first, second))
        found[strikes] += 1
    return found[True, False], found[False, True]
