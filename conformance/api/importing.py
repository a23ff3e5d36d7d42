"""Models to cases, and those to a case file."""

import importlib
import warnings
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from conformance.api.sources import as_list
from conformance.errors import InputError
from conformance.importers.models import KNOWN_FORMATS, Imported, Model, import_models
from conformance.suite.case import Case
from conformance.suite.writer import case_fields, to_yaml

Files = str | Path | Iterable[str | Path]


def read_models(files: Files) -> list[Model]:
    models = []
    for path in map(Path, as_list(files)):
        try:
            models.append(Model(str(path), path.stem, path.read_bytes()))
        except IsADirectoryError:
            raise InputError(f"{path}: it is a folder; {KNOWN_FORMATS}") from None
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from None
    return models


def traced_model(function: Callable[..., Any], *arguments: Any) -> Model:
    """The function, lowered for arguments of these shapes, which may be symbolic."""
    jax = importlib.import_module("jax")  # the caller's own; nothing is compiled or run with it
    export = importlib.import_module("jax.export")
    leaves, tree = jax.tree.flatten(arguments)
    if any(export.is_symbolic_dim(n) for leaf in leaves for n in getattr(leaf, "shape", ())):
        # Only an export names its sizes. It cannot hold the caller's own pytree types.
        flat = jax.jit(lambda *flat: jax.tree.leaves(function(*tree.unflatten(flat))))
        content = bytes(export.export(flat)(*leaves).serialize())
    else:
        content = jax.jit(function).lower(*arguments).as_text(debug_info=True).encode()
    name = _function_name(function)
    return Model(name, name, content, is_traced=True)


def _function_name(function: Callable[..., Any]) -> str:
    """A module's method, such as Flax's `apply`, goes by the module's class."""
    while isinstance(function, partial):
        function = function.func
    named = getattr(function, "__self__", function)
    return str(getattr(named, "__name__", type(named).__name__)).strip("<>")


def import_files(files: Files, out: str | Path | None, dims: Mapping[str, int] = {}) -> Imported:
    return _import(read_models(files), out, dims)


def _import(models: list[Model], out: str | Path | None, dims: Mapping[str, int]) -> Imported:
    if out and Path(out).exists():
        raise InputError(f"{out} already exists; choose another --out")
    imported = import_models(models, dims)
    if not imported.cases:
        raise InputError("\n".join(["nothing to import:", *imported.left_out, *imported.notes]))
    if out:
        _save(imported, Path(out))
    return imported


def _save(imported: Imported, out: Path) -> None:
    out.parent.mkdir(parents=True, exist_ok=True)
    entries = [
        case_fields(case, out.parent, imported.expected.get(case.id, ()))
        for case in imported.cases.values()
    ]
    comments = [f"# Note: {note!r}\n" for note in imported.notes]
    comments += [f"# Left out: {note!r}\n" for note in imported.left_out]
    text = "".join(comments) + to_yaml({"cases": entries})
    with out.open("x", encoding="utf-8") as file:
        file.write(text)


def _cases(imported: Imported) -> list[Case]:
    for message in (*imported.notes, *(f"left out: {note}" for note in imported.left_out)):
        warnings.warn(message, stacklevel=3)
    return list(imported.cases.values())


def import_cases(
    files: Files, out: str | Path | None = None, dims: Mapping[str, int] = {}
) -> list[Case]:
    """The layers in model files. Each note, and each layer that is left out, gives a warning."""
    return _cases(import_files(files, out, dims))


def import_jax(
    function: Callable[..., Any],
    *arguments: Any,
    out: str | Path | None = None,
    dims: Mapping[str, int] = {},
) -> list[Case]:
    """The layers in a JAX function, traced on example arguments."""
    return _cases(_import([traced_model(function, *arguments)], out, dims))
