"""What the tests share."""

import json
import subprocess
import sys
import time
from itertools import islice
from pathlib import Path

import msgspec
import psutil

from conformance.generators.function_source import CALL
from conformance.records.row import Row
from conformance.spec.conditions import first_reason
from conformance.spec.judge import Oracle
from conformance.suite.document import Node
from conformance.suite.fuzzer import stream
from conformance.suite.loader import from_fields
from conformance.suite.op_fields import full_fields

TESTS = Path(__file__).parent
ROOT = TESTS.parent
COMMAND = [sys.executable, "-m", "conformance"]


def case(data=None, window=None, reducer="add", name="case", **fields):
    if data is not None:
        fields["data"] = data
    if window is not None:
        fields["window_dimensions"] = window
    return from_fields(Node({"reducer": reducer, **fields}, "test"), name)


def made_up_row(status, **fields):
    names = {"case": "c", "id": "1", "backend": "b", "target": "b", "version": "", "route": ""}
    rest = {"status": status, "known_issue": None, "invalid": None, "features": ""}
    return msgspec.convert(names | rest | full_fields(case([1], [1]).op) | fields, Row)


def kernel(name, file="kernels.py"):
    return f"{TESTS / file}:{name}"


def mine(name):
    """A test kernel under the name `mine`, as if it had been edited between two runs."""
    source = f"import sys\nsys.path.append({str(TESTS)!r})\nfrom kernels import {name} as mine\n"
    return f"{write(Path(f'as_{name}.py'), source)}:mine"


def function_can_run(op):
    return not first_reason(CALL.cannot_express, op)


def random_cases(seed, count):
    return islice(
        (sample for sample in stream(seed, function_can_run) if not sample.invalid), count
    )


def call(function, sample, inputs):
    layer = sample.layer
    names = tuple(operand.reducer.name for operand in layer.operands)
    return function(
        inputs=inputs,
        inits=[x.init_array.astype(x.accumulator.numpy) for x in layer.operands],
        reducer=names[0] if layer.joint or len(names) == 1 else names,
        **layer.attributes._asdict(),
    )


def verdicts(functions, sample):
    """Each function's verdict on a case, computed in this process."""
    inputs = sample.inputs()
    oracle = Oracle(sample.op, inputs)
    return {
        name: oracle.judge(call(function, sample, inputs)) for name, function in functions.items()
    }


def cli(*arguments, cwd=None, status=None):
    done = subprocess.run([*COMMAND, *map(str, arguments)], cwd=cwd, capture_output=True, text=True)
    assert "Traceback" not in done.stderr, done.stderr
    assert status is None or done.returncode == status, done.stdout + done.stderr
    return done


def rows(folder):
    return [json.loads(line) for line in Path(folder, "results.jsonl").read_text().splitlines()]


def statuses(folder):
    return {row["case"]: row["status"] for row in rows(folder)}


def read_json(folder, name):
    return json.loads(Path(folder, name).read_text())


def faults(folder):
    """A run's findings, but for its divergences."""
    return [f for f in read_json(folder, "findings.json") if f["status"] != "divergent"]


def write(path, text):
    path.write_text(text, encoding="utf-8")
    return path


def wait_for(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)


def alive(processes):
    def running(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return list(filter(running, processes))
