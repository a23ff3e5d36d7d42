"""Times each interface on a small and a large input.

Usage: python benchmarks/scale.py
"""

import sys
import tempfile
import time
from itertools import islice
from pathlib import Path

from timing import CONFORMANCE, KERNELS, small_cases, timed, write_cases

from conformance.backends.choose import resolve
from conformance.records.folder import RunFolder
from conformance.runner.attempt import Attempt, Ending
from conformance.runner.rows import judged_row
from conformance.spec.judge import Oracle
from conformance.suite.document import Node
from conformance.suite.loader import from_fields, load

PLAIN, WRONG = f"{KERNELS}:plain", f"{KERNELS}:dropsinit"
MANY = """\
cases:
  - name: many
    data: scattered
    reducer: add
    init: 5000
    window_dimensions: [2, 2]
    matrix: {shape: %s, seed: %s}
"""


def command(label: str, *arguments: object) -> None:
    print(f"{label}: {timed(*CONFORMANCE, *arguments)}")


def judging() -> None:
    pool = {"shape": [8, 112, 112, 64], "window_dimensions": [1, 3, 3, 1], "padding": "SAME"}
    scan = {"shape": [10_000], "window_dimensions": [10_000], "padding": [[9_999, 0]]}
    for label, fields in (("pool", pool), ("scan", scan)):
        for reducer in ("max", "add"):
            case = from_fields(Node({**fields, "reducer": reducer, "data": "random"}, label), label)
            inputs = case.inputs()
            (result,) = Oracle(case.op, inputs).reference
            result.flat[-1] += 1e6  # so that the verdict takes the long way
            began = time.perf_counter()
            assert Oracle(case.op, inputs).judge([result]).status == "mismatch"
            print(f"reference and judge, {label} {reducer}: {time.perf_counter() - began:.2f} s")


def overhead(file: Path) -> None:
    answers = [Oracle(case.op, case.inputs()).reference for case in load([file])]
    began = time.perf_counter()
    with RunFolder.create(file.with_name("overhead")) as folder:
        cases = load([file])
        folder.cases.add(cases)
        for case, outputs in zip(cases, answers, strict=True):
            attempt = Attempt(Ending.RAN, outputs=outputs)
            folder.add_row(judged_row(case, resolve("jax"), "", attempt, ()))
    print(f"load, judge and log: {(time.perf_counter() - began) / len(cases) * 1000:.2f} ms a case")


def main(scratch: Path) -> None:
    command("--help", "--help")
    judging()
    cases = list(islice(small_cases(int(time.time())), 20_000))
    files = {n: write_cases(scratch / f"{n}.yaml", cases[:n]) for n in (1, 2_000, 20_000)}
    overhead(files[2_000])
    for count, file in files.items():
        command(f"run {count:,}", "run", file, "-b", PLAIN, "--out", scratch / str(count))
    for count in (1, 2_000):
        plugin = "-p", "conformance.pytest_plugin", "-q", f"--backend={PLAIN}", files[count]
        print(f"pytest plug-in {count:,}: {timed(sys.executable, '-m', 'pytest', *plugin)}")
        module = "// -----\n".join(str(resolve("iree").program(c.op).source) for c in cases[:count])
        (scratch / "ops.mlir").write_text(module)
        command(
            f"import {count:,}", "import", scratch / "ops.mlir", "--out", scratch / f"i{count}.yaml"
        )
    for count in (100, 10_000):
        command(
            f"fuzz and shrink {count:,}",
            "fuzz",
            "-b",
            WRONG,
            "--seed=1",
            f"--count={count}",
            "--out",
            scratch / f"f{count}",
        )
    shapes = [[rows, columns] for rows in range(2, 12) for columns in range(2, 12)]
    (scratch / "many.yaml").write_text(MANY % (shapes, list(range(1000))))
    command(
        "run 100,000 that fail",
        "run",
        scratch / "many.yaml",
        "-b",
        WRONG,
        "--out",
        scratch / "many",
    )
    command("rebuild its reports", "report", scratch / "many")
    for name in ("1", "many"):
        command(f"diff {name}", "diff", scratch / name, scratch / name)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
