"""What the reports need of a run, gathered in one pass over its rows."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any

from conformance.errors import counted
from conformance.runner.folder import RunFolder
from conformance.runner.rows import Row, failed
from conformance.spec.features import COUNTED
from conformance.spec.verdict import Status
from conformance.triage.diff import CHANGES


@dataclass
class Tally:
    """One backend's rows."""

    statuses: Counter[str] = field(default_factory=Counter)
    new: int = 0
    known: int = 0
    by_features: Counter[tuple[str, str]] = field(default_factory=Counter)

    def by_feature(self) -> dict[str, Counter[str]]:
        """Counts by outcome, where a failure is `new` or `known`."""
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        for (features, outcome), count in self.by_features.items():
            for feature in features.split():
                counts[feature][outcome] += count
        return counts

    def pairs(self, executed_only: bool) -> set[tuple[str, str]]:
        chosen = {
            features
            for features, outcome in self.by_features
            if outcome != "unsupported" or not executed_only
        }
        lists = ([word for word in features.split() if word in COUNTED] for features in chosen)
        return {pair for words in lists for pair in combinations(words, 2)}


def problems_of(info: dict[str, Any], rows: int) -> list[str]:
    """Why a run with this run.json and this many rows is incomplete."""
    failures = [f"{b['target']}: {b['failure']}" for b in info["backends"] if b["failure"]]
    if info["interruption"]:
        return [info["interruption"], *failures]
    advice = "`conformance resume` mends it." if rows < info["rows"] else "Some were added."
    damage = f"results.jsonl has {rows:,} of {info['rows']:,} rows. {advice}"
    return [damage] * (rows != info["rows"]) + failures


class Overview:
    def __init__(self, folder: RunFolder) -> None:
        self.folder, self.info = folder, folder.info
        self.findings = folder.read_list("findings.json") or []
        self.changes = folder.read_list("changes.json")
        self.tallies = {backend["target"]: Tally() for backend in self.info["backends"]}
        self.notable: list[Row] = []  # neither pass nor unsupported
        for row in folder.rows():
            tally = self.tallies.setdefault(row["target"], Tally())
            outcome = row["status"]
            tally.statuses[outcome] += 1
            if failed(row):
                outcome = "known" if row["known_issue"] else "new"
                tally.known += outcome == "known"
                tally.new += outcome == "new"
            tally.by_features[row["features"], outcome] += 1
            if outcome not in ("pass", "unsupported"):
                row.pop("outputs", None)
                self.notable.append(row)
        self.notable.sort(
            key=lambda r: (not failed(r), bool(r["known_issue"]), r["target"], r["case"])
        )

    @property
    def statuses(self) -> list[str]:
        """The statuses that occur."""
        seen = {status for tally in self.tallies.values() for status in tally.statuses}
        return [status for status in Status if status in seen or status == "pass"]

    @property
    def totals(self) -> dict[str, int]:
        tallies = self.tallies.values()
        return {
            "results": sum(tally.statuses.total() for tally in tallies),
            "pass": sum(tally.statuses["pass"] for tally in tallies),
            "known": sum(tally.known for tally in tallies),
            "new": sum(tally.new for tally in tallies),
        }

    @property
    def change_counts(self) -> dict[str, int]:
        counts = Counter(change["change"] for change in self.changes or ())
        return {change: counts[change] for change in CHANGES}

    @property
    def problems(self) -> list[str]:
        return problems_of(self.info, self.totals["results"])

    @property
    def headline(self) -> str:
        new, known = self.totals["new"], self.totals["known"]
        failures = counted(new, "new failure") if new else "no new failures"
        state = "Incomplete" if self.problems else "Complete"
        idle = [name for name, own in self.tallies.items() if {*own.statuses} == {"unsupported"}]
        return (
            f"{state}: {failures}"
            + f", {known:,} under known issues" * bool(known)
            + f"; every case was unsupported on {', '.join(idle)}" * bool(idle)
        )

    @property
    def exit_status(self) -> int:
        return 3 if self.problems else int(self.totals["new"] > 0)

    def faults(self) -> list[list[dict[str, Any]]]:
        """Findings, with those of one known issue together; new ones first."""
        grouped = defaultdict(list)
        for finding in self.findings:
            grouped[
                finding["known_issue"]
                or (finding["backend"], finding["title"], finding["happened"])
            ].append(finding)
        return sorted(grouped.values(), key=lambda group: bool(group[0]["known_issue"]))
