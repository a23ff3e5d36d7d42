"""What changed between two runs, matched by case identity."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from conformance.records.change import ABSENT, Change, Transition, in_order
from conformance.records.folder import RunFolder
from conformance.records.info import Baseline, BaselineBackend
from conformance.records.row import Row
from conformance.spec.verdict import Status
from conformance.triage.symptoms import Gist, symptoms


class _Seen(NamedTuple):
    """The little of a row that a comparison needs."""

    case: str
    status: Status
    symptom: str
    gists: frozenset[Gist]
    known_issue: str | None
    excused: bool
    fuzz: bool

    @property
    def is_unexcused_failure(self) -> bool:
        return self.status.is_failure and not self.excused


def _seen(row: Row) -> _Seen:
    note = row.kind or row.signal
    symptom = f"{row.status} ({note})" if row.failed and note else str(row.status)
    gists = frozenset(symptom.gist for symptom in symptoms(row))
    return _Seen(row.case, row.status, symptom, gists, row.known_issue, row.excused, row.fuzz)


def _index(rows: Iterable[Row]) -> dict[str, dict[str, _Seen]]:
    """By target, then by case identity. Of two names for one case, the worse row counts."""
    index: dict[str, dict[str, _Seen]] = defaultdict(dict)
    for row in rows:
        seen = _seen(row)
        index[row.target][row.id] = max(index[row.target].get(row.id, seen), seen, key=_badness)
    return index


def _badness(seen: _Seen) -> tuple[bool, bool]:
    return seen.is_unexcused_failure, not seen.status.works


def _lost_its_excuse(old: _Seen, new: _Seen) -> bool:
    return old.excused and new.is_unexcused_failure


def _transition(old: _Seen, new: _Seen) -> Transition | None:
    if old.status.works and not new.status.works:
        return Transition.REGRESSED
    if old.status.is_failure and new.status.works:
        return Transition.FIXED
    if (old.status, old.gists) != (new.status, new.gists) or _lost_its_excuse(old, new):
        return Transition.CHANGED
    return None


def _change(target: str, old: _Seen | None, new: _Seen | None) -> Change | None:
    latest = new or old
    assert latest
    before, after = old.symptom if old else ABSENT, new.symptom if new else ABSENT
    if old and new:
        transition = _transition(old, new)
        if _lost_its_excuse(old, new):
            after += ", no longer excused"
    elif latest.fuzz:  # another seed draws other cases
        transition = None
    else:
        transition = Transition.ADDED if new else Transition.REMOVED
    if transition is None:
        return None
    return Change(
        change=transition,
        case=latest.case,
        backend=target,
        before=before,
        after=after,
        known_issue=latest.known_issue or (old.known_issue if old else None),
    )


def pair_targets(old: Collection[str], new: Collection[str]) -> dict[str, str]:
    """For each old target, the new one that it is compared with.

    A target in both runs is paired with itself. If one release of a backend has gone and one has
    come, the user has upgraded it, and so those two are paired.
    """
    pairs = {target: target for target in old if target in new}
    gone: dict[str, list[str]] = defaultdict(list)
    came: dict[str, list[str]] = defaultdict(list)
    for targets, by_name in ((old, gone), (new, came)):
        for target in targets:
            if target not in pairs:
                by_name[_backend_name(target)].append(target)
    for name in gone:
        if len(gone[name]) == len(came[name]) == 1:
            pairs[gone[name][0]] = came[name][0]
    return pairs


def _backend_name(target: str) -> str:
    return target.partition("==")[0].partition("@")[0]


class Comparison:
    """A run against its baseline.

    A backend that did not run on the baseline's night is compared with the last night on which it
    did. For that, each run carries the baseline's rows for what it could not run itself.
    """

    def __init__(self, old: RunFolder, new: RunFolder, pair: tuple[str, str] | None = None) -> None:
        """`pair` is the one old and the one new target to compare, if not all."""
        self._old, info = old, new.info()
        old_rows: Iterable[Row] = self._old_rows()
        new_rows: Iterable[Row] = new.rows()
        if pair:
            old_rows = (row for row in old_rows if row.target == pair[0])
            new_rows = (row for row in new_rows if row.target == pair[1])
        self._before, self._after = _index(old_rows), _index(new_rows)

        other_cells = info.settings.other_cells
        planned = [*(entry.target for entry in info.backends), *other_cells]
        self._pairs = dict([pair]) if pair else pair_targets(self._before, planned)
        self._is_lone_shard = info.is_lone_shard
        # Where rows may be lacking although the user took nothing out.
        if info.interruption or info.harness_errors:
            self._unfinished = set(planned)
        else:
            self._unfinished = {entry.target for entry in info.backends if entry.failure}
            self._unfinished.update(other_cells)

    @property
    def shares_no_backend(self) -> bool:
        return not self._pairs

    def baseline(self) -> Baseline:
        """What the newer run records of the older one."""
        info = self._old.info()
        versions = {row.target: row.version for row in self._old.carried_rows()}
        versions |= {entry.target: entry.version for entry in info.backends if entry.version}
        return Baseline(
            folder=str(self._old.path),
            started=info.started,
            finished=not info.interruption,
            backends=[
                BaselineBackend(
                    target=target,
                    version=versions.get(target, ""),
                    compared_with=self._pairs.get(target),
                )
                for target in sorted(self._before)
            ],
        )

    def _old_rows(self) -> Iterator[Row]:
        """In a merged run, one shard may have carried a row for a case that another one ran."""
        ran = set()
        for row in self._old.rows():
            ran.add((row.target, row.id))
            yield row
        yield from (row for row in self._old.carried_rows() if (row.target, row.id) not in ran)

    def changes(self) -> list[Change]:
        before = {self._pairs.get(target, target): seen for target, seen in self._before.items()}
        changes = []
        for target in before.keys() | self._after.keys():
            old, new = before.get(target, {}), self._after.get(target, {})
            is_partial = self._is_lone_shard or target in self._unfinished
            for identity in new.keys() if is_partial else old.keys() | new.keys():
                if change := _change(target, old.get(identity), new.get(identity)):
                    changes.append(change)
        return in_order(changes)

    def rows_to_carry(self) -> list[Row]:
        if not self._unfinished:
            return []
        carried = []
        for row in self._old_rows():
            target = self._pairs.get(row.target)
            if target in self._unfinished and row.id not in self._after.get(target, ()):
                carried.append(replace(row, target=target, outputs=()))
        return carried
