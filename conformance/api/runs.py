"""Running cases, with the results as a DataFrame.

A result's `attrs` hold `folder` and `exit_status`.
"""

import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

import msgspec
import pandas as pd

from conformance.api import execution, merging
from conformance.api.checking import check_models
from conformance.api.fuzzing import with_fuzzing
from conformance.api.importing import Files, read_models, traced_model
from conformance.api.recording import Progress
from conformance.api.sources import Query, Sources, as_list
from conformance.errors import InputError, unknown
from conformance.records.folder import RunFolder
from conformance.records.settings import Settings
from conformance.report.layer_text import layers_as_text
from conformance.report.overview import Overview
from conformance.report.tables import frame, layer_frame

# These follow from other arguments.
_DERIVED = ("backends", "fuzz_", "other_cells", "audit", "fitted", "cautions")
_OPTIONS = [field.name for field in fields(Settings) if not field.name.startswith(_DERIVED)]


def _table(overview: Overview, table: pd.DataFrame | None = None) -> pd.DataFrame:
    if table is None:
        table = frame(overview.folder.rows())
    outcome = overview.outcome
    table.attrs = {"folder": overview.folder.path, "exit_status": int(outcome.exit_status)}
    for problem in outcome.problems:
        warnings.warn(f"the run is incomplete: {problem}", stacklevel=3)
    return table


def _settings(backends: str | Iterable[str], **options: Any) -> Settings:
    if strangers := options.keys() - _OPTIONS:
        raise InputError(unknown("option", min(strangers), _OPTIONS))
    lists = {name: as_list(options.pop(name, None)) for name in ("known_issues", "tolerate")}
    if options.get("baseline"):
        options["baseline"] = str(options["baseline"])
    settings = Settings(backends=as_list(backends), **lists, **options)  # type: ignore[arg-type]
    try:  # what is stored must be read back
        return msgspec.convert(msgspec.to_builtins(settings), Settings, strict=False)
    except (TypeError, msgspec.ValidationError) as error:
        raise InputError(f"an option has the wrong type: {error}") from None


def run(
    cases: Sources = None,
    backends: str | Iterable[str] = (),
    *,
    out: str | Path | None = None,
    names: Sequence[str] = (),
    tags: Sequence[str] = (),
    where: str = "",
    **options: Any,
) -> pd.DataFrame:
    """Run case files, folders or imported cases; by default, the shipped corpus."""
    query = Query(cases, names, tags, where)
    return _table(execution.start(_settings(backends, **options), query, out, Progress()))


def fuzz(
    backends: str | Iterable[str] = (),
    *,
    seed: int | None = None,
    time: float | None = None,
    count: int | None = None,
    where: str = "",
    out: str | Path | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Run random cases, for `time` seconds or `count` cases on each backend."""
    settings = with_fuzzing(_settings(backends, **options), seed, time, count, where)
    return _table(execution.start(settings, None, out, Progress()))


def check(
    model: Callable[..., Any] | Files,
    *arguments: Any,
    backends: str | Iterable[str] = (),
    dims: Mapping[str, int] = {},
    out: str | Path | None = None,
    quiet: bool = False,
    **options: Any,
) -> pd.DataFrame:
    """Check model files, or a JAX function on example arguments, and print the answer.

    The result has a row for each distinct layer and route.
    """
    if not callable(model) and arguments:
        raise InputError("only a function takes arguments; give several files as a list")
    settings = _settings(backends, **options)
    models = [traced_model(model, *arguments)] if callable(model) else read_models(model)
    overview = check_models(models, dims, settings, out, Progress())
    assert overview.layers
    if not quiet:
        print(layers_as_text(overview.layers), overview.outcome.headline, sep="\n\n")
    return _table(overview, layer_frame(overview.layers))


def resume(folder: str | Path) -> pd.DataFrame:
    """Finish an interrupted run."""
    return _table(execution.resume(folder, Progress()))


def merge(
    shards: Sequence[str | Path], out: str | Path | None = None, baseline: str | Path | None = None
) -> pd.DataFrame:
    """Join the shards of a run."""
    return _table(merging.merge_shards(as_list(shards), out, baseline))


def results(folder: str | Path) -> pd.DataFrame:
    """Read an earlier run."""
    return _table(Overview(RunFolder(folder)))
