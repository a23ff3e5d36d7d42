"""A standalone script that fails for as long as a fault shows."""

import base64
import inspect
import math
import re
import textwrap
import zlib
from collections.abc import Sequence
from itertools import islice

import numpy as np

from conformance.backends.backend import Backend
from conformance.backends.standalone import runtime_source, standalone, standalone_program
from conformance.generators.program import Program
from conformance.generators.python_text import python_array, python_dtype, python_number
from conformance.records.row import Death, Row
from conformance.runner.rows import failing_size
from conformance.spec.dtypes import Array, identical
from conformance.spec.judge import Part
from conformance.spec.verdict import Status
from conformance.suite.case import Case

_MAX_ANSWERS = 64
_WITH_ENVIRONMENT = """\
import os
import sys

ENV = {env!r}
if not ENV.items() <= os.environ.items():  # some are read only as a process starts
    os.execve(sys.executable, [sys.executable, *sys.argv], os.environ | ENV)

"""
_IN_A_CHILD = """\
reader, writer = os.pipe()
if not os.fork():
    try:
        {call}
        os.write(writer, b".")
    finally:
        os._exit(0)
os.close(writer)
assert os.read(reader, 1), "the call ended its process\""""


def _packed(data: bytes) -> str:
    lines = textwrap.wrap(base64.b64encode(zlib.compress(data)).decode(), 92)
    return "zlib.decompress(base64.b64decode(\n" + "".join(f'    "{x}"\n' for x in lines) + "))"


def _array(array: Array) -> str:
    if array.size <= 64:
        return python_array(array)
    dtype, shape = python_dtype(array), array.shape
    with np.errstate(over="ignore"):
        counted = np.arange(1, array.size + 1).astype(array.dtype)
    if identical(array.reshape(-1), counted).all():
        return f"np.arange(1, {array.size + 1}).astype({dtype}).reshape({shape})"
    return f"np.frombuffer({_packed(array.tobytes())}, {dtype}).reshape({shape}).copy()"


def _arguments(case: Case) -> str:
    return f"[{', '.join(map(_array, case.arguments()))}]"


def _program(source: str | bytes) -> str:
    if isinstance(source, bytes):
        return _packed(source)
    return f"r'''\n{source}'''"  # generated text holds no user's text and no such quote


def _part_test(part: Part) -> str:
    value = f"got[{part.operand}].{part.component}" if part.component else f"got[{part.operand}]"
    tests = []
    for ends in part.allowed.intervals(part.dtype):
        low, high = (python_number(end.item()) for end in ends)
        if low == "np.nan":
            tests.append(f"{value} != {value}")
        elif low == high and low.endswith("0.0") and not ends[0] and part.allowed.zero_sign:
            tests.append(f'str({value}) == "{low}"')
        else:
            tests.append(f"{value} == {low}" if low == high else f"{low} <= {value} <= {high}")
    return " or ".join(dict.fromkeys(tests))


def _checks(case: Case, row: Row) -> list[str]:
    layer = case.layer
    wanted = [(shape, dtype.name) for dtype, shape in layer.result_types]
    lines = [
        "types = [(result.shape, result.dtype.name) for result in results]",
        f"assert types == {wanted}, types",
    ]
    if row.index is None:
        return lines
    index = tuple(row.index)
    flat = int(np.ravel_multi_index(index, layer.result_shape)) if index else 0
    operand, tests, hole = row.operand, [], ""
    with np.errstate(all="ignore"):
        answers = case.oracle(row.as_int8).answers(operand, flat, divergent=True)
        for answer in islice(answers, _MAX_ANSWERS):
            parts = [_part_test(part) for part in answer]
            if all(parts):
                tests.append(" and ".join(f"({p})" for p in parts) if parts[1:] else parts[0])
            span = answer[0].allowed  # for integers, an interval only if it is saturation's
            integer = len(answer) == 1 and answer[0].dtype.family == "integer"
            if integer and span.low < int(row.actual) < span.high:
                hole = f"got[{operand}] != {row.actual}"
    allowed = " or ".join(dict.fromkeys(tests))
    return [
        *lines,
        f"got = [result[{index}].item() for result in results]",
        f"allowed = ({allowed}) and {hole}" if hole else f"allowed = {allowed}",
        f'assert allowed, f"at {list(index)}: {{got}}, where the result is {row.allowed}"',
    ]


def _source(backend: Backend, case: Case) -> str:
    program = backend.program(case.op)
    assert isinstance(program, Program)  # the case has been run on this backend
    return _program(standalone_program(program.source))


def reproducer(
    backend: Backend, case: Case, earlier: Sequence[Case], row: Row, timeout: float
) -> str:
    """The runtime's own `load` and the generator's own program, and then a check."""
    options = "".join(
        f", {key}={value!r}" for key, value in backend.set_up_for(case.op).options.items()
    )
    runs = backend.runs(case.op)
    call = f"load(PROGRAM, ARGUMENTS{options})"
    arrays = [f"ARGUMENTS = {_arguments(case)}"]
    if row.at_shape:  # one compile, and every size up to the one that fails
        sizes = case.at_each_size()
        shapes = [list(size.layer.input_shape) for size in sizes]
        others = sizes[1 : shapes.index(row.at_shape) + 1]
        arrays.append(f"RESIZED = [{', '.join(map(_arguments, others))}]")
        call = f"list(map({call}, [ARGUMENTS, *RESIZED]))[-1]"
    elif runs:
        call += "(ARGUMENTS)"
    if row.death == Death.QUIET_EXIT:
        lines = [_IN_A_CHILD.format(call=call)]
    elif case.invalid:
        steps = f"""
            try:
                {call}
            except Exception as refusal:
                print("refused:", refusal)
            else:
                raise AssertionError("accepted, although it breaks constraint {case.invalid}")"""
        lines = [inspect.cleandoc(steps)]
    else:
        lines = [f"results = {call}", *_checks(failing_size(case, row), row)] if runs else [call]
    for before in reversed(earlier):
        arguments = _arguments(before)
        lines[:0] = [
            f"EARLIER = {_source(backend, before)}",
            "with contextlib.suppress(Exception):",
            f"    load(EARLIER, {arguments}{options})({arguments})",
        ]
    if row.status == Status.TIMEOUT:
        lines.insert(0, f"signal.alarm({math.ceil(timeout)})  # ends the script if it still hangs")
    body = "\n".join(
        [
            f"PROGRAM = {_source(backend, case)}",
            *arrays,
            "",
            *lines,
        ]
    )
    used = (
        m
        for m in ("base64", "contextlib", "zlib", "signal", "os", "ml_dtypes")
        if re.search(rf"\b{m}\.", body)
    )
    imports = ["import numpy as np", *(f"import {module}" for module in used)]
    runtime = standalone(runtime_source(backend.route.runtime), "load", imports)
    if env := backend.choice.env:
        runtime = _WITH_ENVIRONMENT.format(env=dict(env)) + runtime
    return f'"""Exits non-zero while the fault shows."""\n\n{runtime}\n\n{body}\n'
