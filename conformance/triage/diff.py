"""What changed between two runs, matched by case identity."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple, TypedDict

from conformance.runner.rows import Row, failed
from conformance.spec.verdict import Status
from conformance.triage.symptoms import symptoms

CHANGES = ("regressed", "fixed", "changed", "added", "missing")
_WORKING = ("pass", "divergent")


class Change(TypedDict):
    change: str
    case: str
    backend: str
    before: str
    after: str
    known_issue: str | None


class _Seen(NamedTuple):
    case: str
    status: str
    symptom: str
    gists: frozenset[tuple[str, ...]]
    known_issue: str | None
    fuzz: bool


def _index(rows: Iterable[Row]) -> dict[tuple[str, str], dict[str, _Seen]]:
    """By (backend, target), then by case identity."""
    index: dict[tuple[str, str], dict[str, _Seen]] = defaultdict(dict)
    for row in rows:
        note = row.get("kind") or row.get("signal") if failed(row) else None
        seen = _Seen(
            row["case"],
            row["status"],
            row["status"] + f" ({note})" * bool(note),
            frozenset(symptom.gist for symptom in symptoms(row)),
            row["known_issue"],
            row.get("fuzz", False),
        )
        own = index[row["backend"], row["target"]]
        if row["id"] not in own or failed(row):
            own[row["id"]] = seen
    return index


def _classify(old: _Seen | None, new: _Seen | None) -> str | None:
    if not old or not new:
        if (old or new).fuzz:  # type: ignore[union-attr]
            return None  # another seed draws other cases
        return "added" if not old else "regressed" if old.status in _WORKING else "missing"
    if (old.status, old.gists) == (new.status, new.gists):
        return None
    if old.status in _WORKING and new.status not in _WORKING:
        return "regressed"
    return "fixed" if Status(old.status).is_failure and new.status in _WORKING else "changed"


def compare(
    old_rows: Iterable[Row], new_rows: Iterable[Row], pair_any: bool = False
) -> list[Change]:
    """Backends are paired by target, then by name where that leaves one release on each side."""
    old, new = _index(old_rows), _index(new_rows)
    partners = {key: key for key in new if key in old}
    for key in new.keys() - old.keys():
        lone = [
            [k for k in a.keys() - b.keys() if pair_any or k[0] == key[0]]
            for a, b in ((old, new), (new, old))
        ]
        if len(lone[0]) == len(lone[1]) == 1:
            partners[key] = lone[0][0]
    pairs = [(key[1], old.get(partners.get(key, key), {}), cases) for key, cases in new.items()]
    pairs += [(key[1], cases, {}) for key, cases in old.items() if key not in partners.values()]
    changes = []
    for target, before, after in pairs:
        for identity in before | after:
            was, now = before.get(identity), after.get(identity)
            if change := _classify(was, now):
                present = [seen for seen in (now, was) if seen]
                changes.append(
                    Change(
                        change=change,
                        case=present[0].case,
                        backend=target,
                        before=was.symptom if was else "missing",
                        after=now.symptom if now else "missing",
                        known_issue=present[0].known_issue or present[-1].known_issue,
                    )
                )
    return sorted(changes, key=lambda c: (CHANGES.index(c["change"]), c["backend"], c["case"]))
