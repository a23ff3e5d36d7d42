"""The commands that make or finish a run. Imports wait until a command needs them."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit

from conformance.cli import options
from conformance.records.settings import Settings

if TYPE_CHECKING:
    from conformance.report.overview import Overview

_MATRIX, _HISTORY = Path("nightly.yaml"), Path("reports/nightly")


def _finish(overview: "Overview") -> None:
    from conformance.cli.display import show_run

    show_run(overview)
    raise Exit(overview.outcome.exit_status)


@options.with_settings()
def run(
    settings: Settings,
    paths: options.Paths = None,
    out: options.Out = None,
    name: options.Names = None,
    tag: options.Tags = None,
    where: options.Where = "",
) -> None:
    """Run cases on backends, and write a report."""
    from conformance.api import execution
    from conformance.api.sources import Query
    from conformance.cli.display import Display

    with Display() as display:
        overview = execution.start(settings, Query(paths or None, name, tag, where), out, display)
    _finish(overview)


@options.with_settings(but=["baseline"])
def fuzz(
    settings: Settings,
    seed: Annotated[
        int | None, options.option("N", "Default: a random one, which is printed.")
    ] = None,
    time: Annotated[
        float | None, options.option("SECONDS", "In all. Default: 60, unless --count is given.")
    ] = None,
    count: Annotated[int | None, options.option("N", "Cases for each backend.")] = None,
    where: options.Where = "",
    out: options.Out = None,
) -> None:
    """Run random cases, and shrink what fails."""
    from conformance.api import execution
    from conformance.api.fuzzing import with_fuzzing
    from conformance.cli.display import Display, say

    settings = with_fuzzing(settings, seed, time, count, where)
    say(f"Seed {settings.fuzz_seed}")
    with Display() as display:
        overview = execution.start(settings, None, out, display)
    _finish(overview)


@options.with_settings(but=["shard", "tolerate"])
def check(
    settings: Settings,
    models: Annotated[
        list[Path], Argument(help="TFLite, ONNX, jax.export or StableHLO files.", metavar="MODEL")
    ],
    dim: options.Dims = None,
    out: options.Out = None,
) -> None:
    """Say whether each pooling layer of a model is safe on the routes that fit it."""
    from conformance.api.checking import check_models
    from conformance.api.importing import read_models
    from conformance.cli.display import Display

    with Display() as display:
        overview = check_models(
            read_models(models), options.parse_dims(dim), settings, out, display
        )
    _finish(overview)


def resume(folder: options.Folder) -> None:
    """Finish an interrupted run."""
    from conformance.api import execution
    from conformance.cli.display import Display

    with Display() as display:
        overview = execution.resume(folder, display)
    _finish(overview)


def merge(
    shards: Annotated[list[Path], Argument(help="The shards' folders.")],
    out: options.Out = None,
    baseline: options.Baseline = None,
) -> None:
    """Join the shards of a run."""
    from conformance.api.merging import merge_shards

    _finish(merge_shards(shards, out, baseline))


def report(folder: options.Folder, baseline: options.Baseline = None) -> None:
    """Rebuild a run's page, table and CI files from its folder."""
    from conformance.api.concluding import check_baseline, conclude
    from conformance.cli.display import show_run
    from conformance.records.folder import RunFolder

    if baseline:
        check_baseline(baseline, folder)
    show_run(conclude(RunFolder(folder), baseline))


@options.with_settings(but=["backends", "baseline"])
def nightly(
    settings: Settings,
    shards: Annotated[
        list[Path] | None, Argument(help="Shards to join, instead of running.")
    ] = None,
    matrix: Annotated[Path, options.option("FILE", "The frameworks and releases.")] = _MATRIX,
    cell: Annotated[
        list[str] | None, options.option("CELL", "Only this, such as jax==0.10.1.")
    ] = None,
    history: Annotated[
        Path, options.option("DIR", "Past runs; the last is the baseline.")
    ] = _HISTORY,
    seed: Annotated[
        int | None, options.option("N", "Default: today's date in UTC, as YYYYMMDD.")
    ] = None,
    out: Annotated[
        Path | None, options.option("DIR", "Default: a new folder in --history.")
    ] = None,
) -> None:
    """Run the release matrix, and compare each backend with the last night on which it ran."""
    from conformance.api.merging import merge_shards
    from conformance.api.nightly import last_night, read_matrix, run_matrix
    from conformance.cli.display import Display

    if shards:
        overview = merge_shards(shards, out, last_night(history), history)
    else:
        with Display() as display:
            plan = read_matrix(matrix)
            overview = run_matrix(settings, plan, cell or [], seed, history, out, display)
    _finish(overview)
