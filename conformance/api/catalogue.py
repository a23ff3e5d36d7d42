"""Listing cases and backends, and writing out programs and imported cases."""

import importlib
import warnings
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from conformance.api.sources import Sources, as_list, gather
from conformance.backends.choose import choose
from conformance.backends.standalone import standalone_program
from conformance.backends.table import BACKENDS, DEFAULT
from conformance.errors import InputError
from conformance.importers.models import Imported, import_models
from conformance.spec.judge import Oracle
from conformance.suite.case import Case, full_fields
from conformance.suite.writer import case_fields, file_stem, to_yaml

if TYPE_CHECKING:
    import pandas as pd

_EMITTED = (
    "input*.npy",
    "expected*.npy",
    "*.tflite",
    "*.mlir",
    "*_program.py",
    "*.unsupported.txt",
)


def _frame(records: Iterable[dict[str, Any]]) -> "pd.DataFrame":
    import pandas as pd  # slow to import, and the commands do not need it

    return pd.DataFrame(records)


def list_cases(
    cases: Sources = None, *, names: Sequence[str] = (), tags: Sequence[str] = (), where: str = ""
) -> "pd.DataFrame":
    """One row for each case."""
    return _frame(
        {
            "case": case.name,
            "id": case.id,
            **full_fields(case.op),
            "invalid": case.invalid,
            "tags": list(case.tags),
            "place": case.place,
        }
        for case in gather(cases, names, tags, where)
    )


def list_backends() -> "pd.DataFrame":
    """One row for each built-in backend."""
    return _frame(
        {
            "backend": name,
            "default": name in DEFAULT,
            "summary": b.summary,
            "limits": dict(b.limits),
        }
        for name, b in BACKENDS.items()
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
    for case in gather(cases, names, tags, where):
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


def import_files(files: str | Path | Iterable[str | Path], out: str | Path | None) -> Imported:
    if out and Path(out).exists():
        raise InputError(f"{out} already exists; choose another --out")
    models = []
    for path in map(Path, as_list(files)):
        try:
            models.append((str(path), path.stem, path.read_bytes()))
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from None
    return _saved(import_models(models), out)


def _saved(imported: Imported, out: str | Path | None) -> Imported:
    if not imported.cases:
        raise InputError("\n".join(["nothing to import:", *imported.left_out]))
    if out:
        folder = Path(out).parent
        folder.mkdir(parents=True, exist_ok=True)
        entries = [
            case_fields(c, folder, imported.expected.get(c.id, ())) for c in imported.cases.values()
        ]
        notes = "".join(f"# Left out: {note!r}\n" for note in imported.left_out)
        with Path(out).open("x", encoding="utf-8") as file:
            file.write(notes + to_yaml({"cases": entries}))
    return imported


def _cases(imported: Imported) -> list[Case]:
    for note in imported.left_out:
        warnings.warn(f"left out: {note}", stacklevel=3)
    return list(imported.cases.values())


def import_cases(
    files: str | Path | Iterable[str | Path], out: str | Path | None = None
) -> list[Case]:
    """The reduce_window ops in MLIR and .tflite files. Each op that is left out gives a warning."""
    return _cases(import_files(files, out))


def import_jax(
    function: Callable[..., Any], *arguments: Any, out: str | Path | None = None
) -> list[Case]:
    """The reduce_window ops in a JAX function, traced on example arguments."""
    jax = importlib.import_module("jax")  # the caller's own; nothing is compiled or run with it
    text = jax.jit(function).lower(*arguments).as_text()
    name = getattr(function, "__name__", "function")
    return _cases(_saved(import_models([(name, name, text.encode())]), out))
