"""The commands that make or finish a run. Imports wait until a command needs them."""

from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from conformance.cli import options as o

if TYPE_CHECKING:
    from conformance.report.overview import Overview


def _finish(overview: "Overview", status: int | None = None) -> None:
    from conformance.cli.display import show_run

    show_run(overview)
    raise Exit(overview.exit_status if status is None else status)


def run(
    paths: o.Paths = None,
    backend: o.Backends = None,
    out: o.Out = None,
    name: o.Names = None,
    tag: o.Tags = None,
    where: o.Where = "",
    timeout: o.Timeout = 60,
    jobs: o.Jobs = None,
    memory: o.Memory = None,
    stock: o.Stock = False,
    known_issues: o.KnownIssues = None,
    no_known_issues: o.NoKnownIssues = False,
    shrink_time: o.ShrinkTime = 30,
    shard: o.Shard = None,
    dask: o.Dask = None,
    baseline: o.Baseline = None,
) -> None:
    """Run cases on backends, and write a report."""
    from conformance.api import execution, sources
    from conformance.api.settings import Settings
    from conformance.cli.display import Display

    settings = Settings(
        *(backend or [], timeout, jobs, memory, stock, known_issues or [], not no_known_issues),
        *(shrink_time, shard, dask, baseline),
        audit=not (paths or name or tag or where),
    )
    with Display() as display:
        overview = execution.start(
            settings,
            lambda: sources.gather(paths or None, name or (), tag or (), where),
            out,
            display,
        )
    _finish(overview)


def fuzz(
    backend: o.Backends = None,
    seed: Annotated[int | None, Option(help="Default: a random one, which is printed.")] = None,
    time: Annotated[
        float | None, Option(help="Seconds in all. Default: 60, unless --count is given.")
    ] = None,
    count: Annotated[int | None, Option(help="Cases for each backend.")] = None,
    out: o.Out = None,
    timeout: o.Timeout = 60,
    jobs: o.Jobs = None,
    memory: o.Memory = None,
    stock: o.Stock = False,
    known_issues: o.KnownIssues = None,
    no_known_issues: o.NoKnownIssues = False,
    shrink_time: o.ShrinkTime = 30,
    shard: o.Shard = None,
    dask: o.Dask = None,
) -> None:
    """Run random cases, and shrink what fails."""
    from conformance.api import execution
    from conformance.api.settings import Settings, fuzzing
    from conformance.cli.display import Display, say

    settings = Settings(
        *(backend or [], timeout, jobs, memory, stock, known_issues or [], not no_known_issues),
        *(shrink_time, shard, dask),
    )
    settings = fuzzing(settings, seed, time, count)
    say(f"Seed {settings.fuzz_seed}")
    with Display() as display:
        overview = execution.start(settings, list, out, display)
    _finish(overview)


def resume(folder: o.Folder) -> None:
    """Finish an interrupted run."""
    from conformance.api import execution
    from conformance.cli.display import Display

    with Display() as display:
        overview = execution.resume(folder, display)
    _finish(overview)


def merge(
    shards: Annotated[list[Path], Argument(help="The shards' folders.")],
    out: o.Out = None,
    baseline: o.Baseline = None,
) -> None:
    """Join the shards of a run."""
    from conformance.api.merging import merge_shards

    _finish(merge_shards(shards, out, baseline))


def report(folder: o.Folder, baseline: o.Baseline = None) -> None:
    """Rebuild a run's page, table and CI files from its folder."""
    from conformance.api.execution import conclude
    from conformance.runner.folder import RunFolder

    _finish(conclude(RunFolder(folder), baseline), status=0)


def nightly(
    shards: Annotated[
        list[Path] | None, Argument(help="Shards to join, instead of running.")
    ] = None,
    matrix: Annotated[Path, Option(help="The frameworks and releases.")] = Path("nightly.yaml"),
    cell: Annotated[list[str] | None, Option(help="Only this cell, such as jax==0.10.1.")] = None,
    history: Annotated[Path, Option(help="Where runs are kept. The last is the baseline.")] = Path(
        "reports/nightly"
    ),
    seed: Annotated[int | None, Option(help="Default: today's date in UTC, as YYYYMMDD.")] = None,
    out: o.Out = None,
    shard: o.Shard = None,
    dask: o.Dask = None,
    known_issues: o.KnownIssues = None,
) -> None:
    """Run the release matrix. Fails on regressions, stale rules and incomplete cells."""
    from conformance.api import execution, merging, sources
    from conformance.api.nightly import exit_status, last_night, read_matrix
    from conformance.api.settings import Settings
    from conformance.cli.display import Display

    baseline = last_night(history)
    if shards:
        overview = merging.merge_shards(shards, out, baseline, history)
    else:
        plan = read_matrix(matrix)
        settings = Settings(
            plan.backends(cell or []),
            known_issues=known_issues or [],
            shard=shard,
            dask=dask,
            baseline=baseline,
            fuzz_seed=int(f"{datetime.now(UTC):%Y%m%d}") if seed is None else seed,
            fuzz_count=plan.fuzz_count,
            partial=bool(cell),
            audit=True,
        )
        with Display() as display:
            overview = execution.start(
                settings, lambda: sources.gather(None), out, display, history
            )
    _finish(overview, exit_status(overview))
