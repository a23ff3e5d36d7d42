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

from conformance.api.recording import Progress
from conformance.errors import counted, printable
from conformance.records.change import Change, Transition
from conformance.records.finding import Finding
from conformance.records.row import Row
from conformance.report.layer_text import layers_as_text
from conformance.report.outcome import fails_the_run
from conformance.report.overview import Overview
from conformance.spec.verdict import Status
from conformance.spec.window import OPTIONAL_ATTRIBUTES
from conformance.suite.case import Case
from conformance.suite.op_fields import full_fields
from conformance.suite.writer import on_one_line

_CHANGE_STYLES = {Transition.REGRESSED: "bold red", Transition.FIXED: "bold green"}
_SURROUNDINGS = ("before", "derivative", "dynamic", "sharded")
_REGRESSIONS_SHOWN = 10
_PLAIN_INTERVAL = 10  # seconds between lines where there is no terminal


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
        self._new += fails_the_run(row, strict=False)
        if not self._bar.disable:
            self._bar.update(self._task, completed=self._done, description=f"{self._new:,} failing")
        elif time.monotonic() - self._said > _PLAIN_INTERVAL:
            self._said = time.monotonic()
            share = f" of {self._total:,}" if self._total else ""
            say(f"{self._done:,}{share} results, {self._new:,} failing")

    def phase(self, text: str) -> None:
        self._bar.update(self._task, description=text)


def show_case(case: Case) -> None:
    layer, fields = case.layer, dict(full_fields(case.op))
    words = [
        f"{x.dtype.short} {name}"
        for x, name in zip(layer.operands, layer.reducer_names, strict=True)
    ]
    words.append(f"{fields['shape']} window {fields['window_dimensions']}")
    at_default = case.op.attributes.at_default(layer.window.rank)
    words += [f"{key} {fields[key]}" for key in OPTIONAL_ATTRIBUTES if key not in at_default]
    words += [f"{key} {on_one_line(fields[key])}" for key in _SURROUNDINGS if key in fields]
    if case.invalid:
        words.append(f"invalid: {case.invalid}")
    print(printable(f"{case.id}  {case.name}  {' '.join(words)}"))


def show_run(overview: Overview) -> None:
    folder, outcome = overview.folder.path, overview.outcome
    if overview.layers:
        print(f"\n{layers_as_text(overview.layers)}\n")
    else:
        _show_faults_and_counts(overview)
    if overview.changes is not None:
        counts = (f"{count:,} {change}" for change, count in overview.change_counts.items())
        say(f"Since the baseline: {', '.join(counts)}")
        _list_changes(overview.regressions, _REGRESSIONS_SHOWN, "changes.json has them all")
    for problem in outcome.problems:
        print(printable(f"incomplete: {problem}"), file=sys.stderr)
    say(outcome.headline, "bold red" if outcome.exit_status else "bold green")
    say(f"Report: {folder / 'report.html'}")


def _show_faults_and_counts(overview: Overview) -> None:
    for fault in overview.faults():
        _show_fault(fault, overview.folder.path)
    for stale in overview.info.stale:
        where = f"{stale.target} {stale.version}"
        say(f"STALE  {stale.rule}: its example now passes on {where}", "yellow")
    _console().print(_counts_table(overview))


def _show_fault(findings: list[Finding], folder: Path) -> None:
    first = findings[0]
    targets = ", ".join(finding.target for finding in findings)
    results = counted(sum(len(finding.cases) for finding in findings), "result")
    if first.status == Status.DIVERGENT:
        say(f"{first.title} ({results} on {targets})", "dim" if first.excused else "bold red")
        return
    if first.excused:
        say(f"known  {first.known_issue}: {results} on {targets}", "dim")
        return
    label = "KNOWN" if first.known_issue else "NEW"
    say(f"{label:7}{targets}: {first.title} ({results}, such as {first.cases[0]})", "bold red")
    if first.known_issue:
        say(f"       {first.known_issue} strikes your own case; --accept-known would excuse that")
    else:
        say(f"       {first.happened[:300]}")
    if first.workaround:
        say(f"       Workaround: {first.workaround}")
    if first.fixed_in:
        say(f"       Fixed in {first.fixed_in}.")
    say(f"       {folder / first.report}")


def _counts_table(overview: Overview) -> Table:
    table = Table("backend", "version", box=box.SIMPLE_HEAD)
    for heading in (*map(str, overview.statuses), "not excused"):
        table.add_column(heading, justify="right", min_width=len(heading))
    for entry in overview.info.backends:
        tally = overview.tallies[entry.target]
        counts = [*(tally.statuses[status] for status in overview.statuses), tally.failing]
        version = "not started" if entry.version is None else entry.version
        table.add_row(printable(entry.target), printable(version), *(f"{n:,}" for n in counts))
    return table


def show_changes(changes: Sequence[Change], limit: int | None) -> None:
    counts = Counter(change.change for change in changes)
    for transition in Transition:
        if counts[transition]:
            say(f"{transition} ({counts[transition]:,})", _CHANGE_STYLES.get(transition, "bold"))
            alike = [change for change in changes if change.change == transition]
            _list_changes(alike, limit, "--all lists them")
    say(", ".join(f"{counts[transition]:,} {transition}" for transition in Transition))


def _list_changes(changes: Sequence[Change], limit: int | None, where_the_rest_is: str) -> None:
    for change in changes[:limit]:
        line = f"  {change.backend}  {change.case}: {change.before} -> {change.after}"
        print(printable(f"{line}  [{change.known_issue}]" if change.known_issue else line))
    if limit is not None and len(changes) > limit:
        say(f"  and {len(changes) - limit:,} more; {where_the_rest_is}")
