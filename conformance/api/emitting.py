"""Writing out each case's programs and arrays."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from conformance.api.sources import Query, Sources, as_list
from conformance.backends.choose import choose
from conformance.backends.standalone import standalone_program
from conformance.errors import InputError
from conformance.spec.judge import Oracle
from conformance.suite.case import Case
from conformance.suite.writer import case_fields, file_stem, to_yaml

# Only these are removed from a case's folder, where users may keep files of their own.
_EMITTED = (
    "input*.npy",
    "expected*.npy",
    "*.tflite",
    "*.mlir",
    "*_program.py",
    "*.unsupported.txt",
)


def emit(
    cases: Sources,
    out: str | Path,
    backends: str | Iterable[str] = (),
    *,
    names: Sequence[str] = (),
    tags: Sequence[str] = (),
    where: str = "",
) -> list[Path]:
    """Write a folder for each case with its programs, inputs and reference results."""
    chosen, folders = choose(as_list(backends)), []
    for case in Query(cases, names, tags, where).cases():
        folders.append(folder := Path(out, file_stem(case.name)))
        _prepare(folder, case)
        runnable = not case.invalid and not case.op.signature.written()
        expected = Oracle(case.op, case.inputs()).reference if runnable else []
        for prefix, arrays in (("input", case.arguments()), ("expected", expected)):
            for n, array in enumerate(arrays):
                np.save(folder / f"{prefix}{n}.npy", array)
        for backend in chosen:
            stem = file_stem(backend.family)
            if limit := backend.limit_on(case.op):
                (folder / f"{stem}.unsupported.txt").write_text(f"{limit}\n", "utf-8")
                continue
            program = backend.generate(case.op)
            source = standalone_program(program.source)
            # A file named jax.py or tvm.py would hide the framework that it imports.
            name = f"{stem}_program.py" if program.suffix == ".py" else stem + program.suffix
            (folder / name).write_bytes(source.encode() if isinstance(source, str) else source)
    return folders


def _prepare(folder: Path, case: Case) -> None:
    """Write the case's file, and remove what was emitted for an earlier form of it."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot write to {folder}: {error.strerror}") from None
    file, text = folder / "case.yaml", to_yaml({"cases": [case_fields(case, folder)]})
    if file.exists() and file.read_text("utf-8") != text:
        for stale in (path for pattern in _EMITTED for path in folder.glob(pattern)):
            stale.unlink()
    file.write_text(text, "utf-8")
