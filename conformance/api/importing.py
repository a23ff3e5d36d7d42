"""Models to cases, and those to a case file."""

import importlib
import warnings
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from conformance.api.sources import as_list
from conformance.errors import InputError
from conformance.importers.models import Imported, Model, import_models
from conformance.suite.case import Case
from conformance.suite.writer import case_fields, to_yaml


def import_files(files: str | Path | Iterable[str | Path], out: str | Path | None) -> Imported:
    if out and Path(out).exists():
        raise InputError(f"{out} already exists; choose another --out")
    models = []
    for path in map(Path, as_list(files)):
        try:
            models.append(Model(str(path), path.stem, path.read_bytes()))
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
    return _cases(_saved(import_models([Model(name, name, text.encode())]), out))
