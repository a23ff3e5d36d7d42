"""What the terminal shows. Users' text is printed as text, never as markup or control codes."""

import sys
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import rich.progress
from rich import box
from rich.console import Console
from rich.table import Table

from conformance.api.execution import Progress
from conformance.errors import counted
from conformance.report.overview import Overview
from conformance.runner.rows import Row, is_new_failure
from conformance.triage.diff import CHANGES, Change

_PLAIN_INTERVAL = 10  # seconds between lines where there is no terminal


def printable(text: object) -> str:
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in str(text))


def _console() -> Console:
    return Console(
        markup=False, highlight=False, emoji=False, width=None if sys.stdout.isatty() else 200
    )


def say(text: str = "", style: str = "") -> None:
    _console().print(printable(text), style=style, soft_wrap=True)


class Display(Progress):
    def __init__(self) -> None:
        self._bar = rich.progress.Progress(
            rich.progress.TextColumn("{task.description}", markup=False),
            rich.progress.BarColumn(),
            rich.progress.MofNCompleteColumn(),
            rich.progress.TimeElapsedColumn(),
            transient=True,
            disable=not sys.stdout.isatty(),
        )
        self._task = self._bar.add_task("Starting backends")
        self._done = self._new = 0
        self._said = time.monotonic()

    def __enter__(self) -> "Display":
        return self

    def __exit__(self, *_: object) -> None:
        if not self._bar.disable:
            self._bar.stop()

    def begin(self, folder: Path, total: int | None) -> None:
        self._total = total
        say(f"Writing to {folder}")
        self._bar.update(self._task, total=total)
        self._bar.start()

    def advance(self, row: Row) -> None:
        self._done += 1
        self._new += is_new_failure(row)
        if not self._bar.disable:
            self._bar.update(
                self._task, completed=self._done, description=f"{self._new:,} new failures"
            )
        elif time.monotonic() - self._said > _PLAIN_INTERVAL:
            self._said = time.monotonic()
            share = f" of {self._total:,}" if self._total else ""
            say(f"{self._done:,}{share} results, {self._new:,} new failures")

    def phase(self, text: str) -> None:
        self._bar.update(self._task, description=text)


def show_run(overview: Overview) -> None:
    folder = overview.folder.path
    for group in overview.faults():
        first, count = group[0], sum(len(finding["cases"]) for finding in group)
        targets = ", ".join(finding["target"] for finding in group)
        cases = counted(count, "result")
        if first["known_issue"]:
            say(f"known  {first['known_issue']}: {cases} on {targets}", "dim")
        else:
            say(
                f"NEW    {targets}: {first['title']} ({cases}, such as {first['cases'][0]})",
                "bold red",
            )
            say(f"       {first['happened'][:300]}\n       {folder / first['report']}")
    for stale in overview.info["stale"]:
        say(
            "STALE  {rule}: its example now passes on {target} {version}".format(**stale),
            "yellow",
        )
    table = Table("backend", "version", box=box.SIMPLE_HEAD)
    for heading in (*overview.statuses, "new"):
        table.add_column(heading, justify="right", min_width=len(heading))
    for backend in overview.info["backends"]:
        tally = overview.tallies[backend["target"]]
        counts = (*(tally.statuses[status] for status in overview.statuses), tally.new)
        version = "not started" if backend["version"] is None else backend["version"]
        table.add_row(printable(backend["target"]), printable(version), *(f"{n:,}" for n in counts))
    _console().print(table)
    if overview.changes is not None:
        say(
            "Since the baseline: "
            + ", ".join(f"{n:,} {c}" for c, n in overview.change_counts.items())
        )
    for problem in overview.problems:
        print(printable(f"incomplete: {problem}"), file=sys.stderr)
    say(overview.headline, "bold red" if overview.exit_status else "bold green")
    say(f"Report: {folder / 'report.html'}")


def show_changes(changes: Sequence[Change], limit: int | None) -> None:
    counts = Counter(change["change"] for change in changes)
    for kind in (kind for kind in CHANGES if counts[kind]):
        own = [change for change in changes if change["change"] == kind][:limit]
        say(
            f"{kind} ({counts[kind]:,})",
            {"regressed": "bold red", "fixed": "bold green"}.get(kind, "bold"),
        )
        for change in own:
            issue = f"  [{change['known_issue']}]" * bool(change["known_issue"])
            print(printable("  {backend}  {case}: {before} -> {after}".format(**change) + issue))
        if counts[kind] > len(own):
            say(f"  and {counts[kind] - len(own):,} more; --all lists them")
    say(", ".join(f"{counts[kind]:,} {kind}" for kind in CHANGES))
