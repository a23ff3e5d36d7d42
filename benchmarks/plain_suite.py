"""What a user would write instead of the harness: one test, and one compile, for each case.

It uses the harness's own programs and judge, so that both sides do the same work and can be held
to the same verdicts. versus_pytest.py runs it.
"""

import importlib
import os

import pytest

from conformance.backends.choose import resolve
from conformance.suite.loader import load

BACKENDS = {name: resolve(name) for name in os.environ["BENCHMARK_BACKENDS"].split()}
CASES = load([os.environ["BENCHMARK_CASES"]])


@pytest.mark.parametrize("name", BACKENDS)
@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_case(case, name):
    backend = BACKENDS[name]
    runtime = importlib.import_module(f"conformance.backends.{backend.route.runtime}")
    arguments = case.arguments()
    try:
        outputs = runtime.load(backend.program(case.op).source, arguments)(arguments)
    except Exception as error:
        if any(refusal in str(error) for refusal in backend.route.refusals):
            pytest.skip("the framework does not support it")
        raise
    assert case.oracle().judge(outputs).status != "mismatch"
