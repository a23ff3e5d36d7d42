"""The commands that list, write out and compare. Imports wait until a command needs them."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from conformance.cli import options as o
from conformance.errors import counted
from conformance.records.settings import Settings


def cases(
    paths: o.Paths = None, name: o.Names = None, tag: o.Tags = None, where: o.Where = ""
) -> None:
    """List cases."""
    from conformance.api.sources import Query
    from conformance.cli.display import printable
    from conformance.spec.op import ATTRIBUTES
    from conformance.suite.case import full_fields

    chosen = Query(paths or None, name, tag, where).cases()
    for case in chosen:
        op = case.op
        kinds = " ".join(f"{d.short} {r.name}" for d, r in zip(op.dtypes, op.reducers, strict=True))
        invalid = f" invalid: {case.invalid}" if case.invalid else ""
        fields = full_fields(op)
        unusual = (f" {key} {fields[key]}" for key in ATTRIBUTES[1:] if not op.at_default(key))
        geometry = f"{fields['shape']} window {fields['window_dimensions']}{''.join(unusual)}"
        print(printable(f"{case.id}  {case.name}  {kinds} {geometry}{invalid}"))
    print(counted(len(chosen), "case"), "in", counted(len({case.op for case in chosen}), "program"))


def backends(
    names: Annotated[list[str] | None, Argument(help="Show these backends' limits.")] = None,
) -> None:
    """List backends, or the limits of some."""
    from conformance.backends.choose import choose
    from conformance.backends.table import DEFAULT
    from conformance.cli.display import say

    for backend in choose(names or ["all"]):
        mark = " (default)" if backend.name in DEFAULT else ""
        say(f"{backend.name:22}{backend.summary}{mark}")
        for condition, reason in (backend.limits | backend.refusals).items() if names else ():
            say(f"  unsupported: {reason} ({condition})")


def emit(
    out: Annotated[Path, o.option("DIR", "Gets a folder for each case.")],
    paths: o.Paths = None,
    backend: o.Backends = None,
    name: o.Names = None,
    tag: o.Tags = None,
    where: o.Where = "",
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
        list[Path], Argument(help="StableHLO or MHLO text, bytecode, or .tflite models.")
    ],
    out: Annotated[Path, o.option("FILE", "The case file to write.")],
) -> None:
    """Turn the reduce_window ops in models into cases."""
    from conformance.api.importing import import_files
    from conformance.cli.display import printable, say

    imported = import_files(files, out)
    for note in imported.left_out:
        print(printable(f"left out: {note}"), file=sys.stderr)
    merged = counted(imported.duplicates, "duplicate")
    say(f"Wrote {counted(len(imported.cases), 'case')} to {out}; {merged} merged")


def diff(
    old: o.Folder,
    new: o.Folder,
    old_backend: Annotated[str | None, o.option("BACKEND", "Only this backend of OLD.")] = None,
    new_backend: Annotated[str | None, o.option("BACKEND", "Only this backend of NEW.")] = None,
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
    backend: Annotated[str, o.option("BACKEND", "A built-in backend.", "--backend", "-b")],
    versions: Annotated[str, o.option("A,B,C", "Releases, separated by commas.")],
    name: o.Names = None,
    timeout: o.Timeout = Settings.timeout,
) -> None:
    """Find the first release on which a case fails."""
    from conformance.api import bisecting
    from conformance.cli.display import say

    result = bisecting.bisect(
        path, backend, versions.split(","), names=name or (), timeout=timeout, tell=say
    )
    if result.skipped:
        say(f"not ruled out, as they would not install: {', '.join(result.skipped)}")
    if result.first_bad and not result.last_good:
        say("no earlier release was seen to be good, so the fault may be older")
    say(f"first bad: {result.first_bad}" if result.first_bad else "no bad release")
