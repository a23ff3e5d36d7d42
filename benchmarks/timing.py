"""What the benchmarks share."""

import json
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

import psutil

from conformance.backends.choose import resolve
from conformance.spec.derivative import Derivative
from conformance.spec.features import op_features
from conformance.spec.op import Op
from conformance.suite.case import Case
from conformance.suite.draw import draw_op
from conformance.suite.draw_layers import draw_layer
from conformance.suite.writer import case_fields, to_yaml

CONFORMANCE = [sys.executable, "-m", "conformance"]
KERNELS = Path(__file__).parents[1] / "tests/kernels.py"


@dataclass
class Timing:
    seconds: float
    peak_mib: int  # of the largest process
    status: int

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.peak_mib:,} MiB, exit {self.status}"


def timed(*command: object, env: dict[str, str] | None = None) -> Timing:
    """Time a whole process."""
    began, peak = time.perf_counter(), 0
    process = psutil.Popen(list(map(str, command)), env=env, stdout=subprocess.DEVNULL)
    while True:
        try:
            status = process.wait(0.25)
            return Timing(time.perf_counter() - began, peak >> 20, status)
        except psutil.TimeoutExpired:
            family = (process, *process.children(recursive=True))
            peak = max([peak, *map(_most_resident, family)])


def _most_resident(process: psutil.Process) -> int:
    """The kernel's own record of the peak, so that none is missed between two looks."""
    try:
        found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())
    except OSError:
        return 0
    return int(found[1]) << 10 if found else 0


def _pool_mean_or_gradient(rng: Random) -> Op:
    layer = draw_layer(rng)
    with suppress(ValueError):  # only floats have a derivative
        return replace(layer, derivative=rng.choice((None, Derivative.VJP, Derivative.JVP)))
    return layer


DRAWS = {"bare": draw_op, "layers": _pool_mean_or_gradient}


def small_cases(seed: int, kind: str = "bare") -> Iterator[Case]:
    """Valid cases of at most 200 elements that JAX, TFLite and TVM all take, one to a program.

    Empty and cropped windows are left out: they crash frameworks, which xdist does not survive.
    """
    rng, seen = Random(seed), set()
    backends = [resolve(name) for name in ("jax", "tflite", "tvm")]
    while True:
        op = DRAWS[kind](rng)
        avoided = {"invalid", "signature", "empty_input", "empty_output", "several_operands"}
        features = op_features(op)
        if features & avoided or {"negative_padding", "unit_window"} <= features or op in seen:
            continue
        if op.input_size <= 200 and not any(backend.limit_on(op) for backend in backends):
            seen.add(op)
            case = Case(f"case{len(seen)}", op, ("scattered",), len(seen))
            yield replace(case, data=tuple(case.inputs()), seed=0)


def write_cases(file: Path, cases: list[Case]) -> Path:
    file.write_text(to_yaml({"cases": [case_fields(case, file.parent) for case in cases]}))
    return file


def statuses(folder: Path) -> dict[tuple[str, str], str]:
    with (folder / "results.jsonl").open() as lines:
        return {(row["case"], row["backend"]): row["status"] for row in map(json.loads, lines)}
