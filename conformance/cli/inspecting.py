"""The commands that list, write out and compare. Imports wait until a command needs them."""

import json
import re
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from conformance.cli import options
from conformance.errors import counted, printable
from conformance.records.settings import Settings

# The commas in `jax[cuda12,k8s]>=0.10,<0.11` belong to it.
_NEXT_RELEASE = re.compile(r",(?!\s*(?:[<>]|[=!~]=)|[^\[]*\])")


def cases(
    paths: options.Paths = None,
    name: options.Names = None,
    tag: options.Tags = None,
    where: options.Where = "",
) -> None:
    """List cases."""
    from conformance.api.sources import Query
    from conformance.cli.display import show_case

    chosen = Query(paths or None, name, tag, where).cases()
    for case in chosen:
        show_case(case)
    print(counted(len(chosen), "case"), "in", counted(len({case.op for case in chosen}), "program"))


def backends(
    names: Annotated[list[str] | None, Argument(help="Show these backends' limits.")] = None,
) -> None:
    """List backends, or the limits of some."""
    from conformance.backends.catalogue import DEFAULT
    from conformance.backends.choose import choose
    from conformance.cli.display import say

    for backend in choose(names or ["all"]):
        mark = " (default)" if backend.name in DEFAULT else ""
        say(f"{backend.name:22}{backend.route.summary}{mark}")
        if names:
            for condition, reason in {**backend.limits, **backend.route.refusals}.items():
                say(f"  unsupported: {reason} ({condition})")


def emit(
    out: Annotated[Path, options.option("DIR", "Gets a folder for each case.")],
    paths: options.Paths = None,
    backend: options.Backends = None,
    name: options.Names = None,
    tag: options.Tags = None,
    where: options.Where = "",
) -> None:
    """Write each case's programs, inputs and reference results."""
    from conformance.api import emitting
    from conformance.cli.display import say

    folders = emitting.emit(
        paths or None, out, backend or (), names=name or (), tags=tag or (), where=where
    )
    say(f"Wrote {counted(len(folders), 'case')} to {out}")


def import_(
    files: Annotated[
        list[Path], Argument(help="TFLite or ONNX models, jax.export files, StableHLO or MHLO.")
    ],
    out: Annotated[Path, options.option("FILE", "The case file to write.")],
    dim: options.Dims = None,
) -> None:
    """Turn the pools, scans and other windows in models into cases."""
    from conformance.api.importing import import_files
    from conformance.cli.display import say

    imported = import_files(files, out, options.parse_dims(dim))
    for note in imported.notes:
        print(printable(f"note: {note}"), file=sys.stderr)
    for note in imported.left_out:
        print(printable(f"left out: {note}"), file=sys.stderr)
    merged = counted(imported.duplicates, "duplicate")
    say(f"Wrote {counted(len(imported.cases), 'case')} to {out}; {merged} merged")


def schema(
    name: Annotated[str, Argument(help="cases, row, run, findings or changes.")],
) -> None:
    """Print the JSON Schema of case files, or of a file in a run's folder."""
    from conformance.api import schemas

    print(json.dumps(schemas.schema(name), indent=1))


def diff(
    old: options.Folder,
    new: options.Folder,
    old_backend: Annotated[
        str | None, options.option("BACKEND", "Only this backend of OLD.")
    ] = None,
    new_backend: Annotated[
        str | None, options.option("BACKEND", "Only this backend of NEW.")
    ] = None,
    every: Annotated[bool, Option("--all", help="List every change, not 50 of each kind.")] = False,
) -> None:
    """Show what changed between two runs. Exits 1 on a regression."""
    from conformance.api.comparing import compare_runs
    from conformance.cli.display import show_changes

    compared = compare_runs(old, new, old_backend, new_backend)
    show_changes(compared.changes, None if every else 50)
    raise Exit(compared.exit_status)


def bisect(
    path: Annotated[Path, Argument(help="A case file, such as a finding's minimal.yaml.")],
    backend: Annotated[str, options.option("BACKEND", "Without a release.", "--backend", "-b")],
    versions: Annotated[
        str,
        options.option(
            "A,B,C",
            "Releases, separated by commas: versions, or else wheels, URLs and other "
            "requirements, oldest first.",
        ),
    ],
    name: options.Names = None,
    timeout: options.Timeout = Settings.timeout,
) -> None:
    """Find the first release on which a case fails."""
    from conformance.api import bisecting
    from conformance.cli.display import say

    releases = _NEXT_RELEASE.split(versions)
    result = bisecting.bisect(path, backend, releases, names=name or (), timeout=timeout, tell=say)
    if result.skipped:
        say(f"not ruled out, as they could not be tried: {', '.join(result.skipped)}")
    if result.first_bad and not result.last_good:
        say("no earlier release was seen to be good, so the fault may be older")
    say(f"first bad: {result.first_bad}" if result.first_bad else "no bad release")
