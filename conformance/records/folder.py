"""A run's folder: its record, written so that a kill loses no finished row."""

import fcntl
import json
import os
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import BinaryIO, Self, TypeVar

from msgspec import Struct

from conformance.errors import InputError
from conformance.records import format_1
from conformance.records.case_log import CaseLog
from conformance.records.change import Change
from conformance.records.finding import Finding
from conformance.records.info import FORMAT_VERSION, RunInfo
from conformance.records.json_files import decode, encode, replace_file, whole_lines
from conformance.records.row import Row
from conformance.suite.discovery import is_run_folder

T = TypeVar("T")
_RESULTS, _CARRIED = "results.jsonl", "carried.jsonl"
_ID = b', "id": '  # a line starts with the first two fields of `Row`, `case` and `id`
_OUR_FILES = (
    *(_RESULTS, _CARRIED, "cases.yaml", "run.json", "findings.json", "findings", "changes.json"),
    *("mismatches.csv", "report.html", "junit.xml", "summary.md"),
)


class _Versioned(Struct):
    format_version: int


class RunFolder:
    """Reads every format version. Saving run.json brings the whole folder up to the current one."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        self.cases = CaseLog(self.path / "cases.yaml")
        self._results: BinaryIO | None = None

    @classmethod
    def create(cls, path: str | Path | None, parent: Path = Path("reports")) -> Self:
        """Claim a folder: the given one, or else a new one below `parent`."""
        if path:
            folder = cls(path)
            if not folder._claim():
                raise InputError(folder._why_taken())
            return folder
        stamp = datetime.now().strftime("%Y%m%d-%H%M%S")
        fresh = (cls(parent / (f"{stamp}-{n}" if n > 1 else stamp)) for n in count(1))
        return next(folder for folder in fresh if folder._claim())

    def _claim(self) -> bool:
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            if self._files_in_the_way():
                return False
            try:
                (self.path / _RESULTS).touch(exist_ok=False)
            except FileExistsError:  # another run was a moment faster
                return False
            self._lock()
            self.cases.begin()
        except OSError as error:
            raise InputError(f"cannot write to {self.path}: {error.strerror}") from None
        self._format_version = FORMAT_VERSION
        return True

    def _files_in_the_way(self) -> list[str]:
        return [name for name in _OUR_FILES if (self.path / name).exists()]

    def _why_taken(self) -> str:
        if is_run_folder(self.path):
            return (
                f"{self.path} already holds a run; choose another --out, "
                f"or finish that run with `conformance resume {self.path}`"
            )
        taken = ", ".join(self._files_in_the_way())
        return f"{self.path} holds {taken}, which a run would write; choose another --out"

    def reopen(self) -> None:
        """Get ready to add rows, dropping a last line that was cut short."""
        self._lock()
        self._upgrade()
        for name in (_RESULTS, "cases.yaml"):
            file = self._existing(name)
            os.truncate(file, sum(len(line) for _, line in whole_lines(file)))
        self.cases.reopen()

    def _lock(self) -> None:
        self._results = (self.path / _RESULTS).open("ab", buffering=0)
        try:
            fcntl.flock(self._results, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            self._results.close()
            raise InputError(f"{self.path} is in use by a run that is still going") from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._results:
            self._results.close()

    # Reading

    def _existing(self, name: str) -> Path:
        if not (self.path / name).is_file():
            raise InputError(f"{self.path} is not a run's folder: it has no {name}")
        return self.path / name

    def _read(self, name: str, kind: type[T]) -> T:
        return decode(self._existing(name).read_bytes(), kind, self.path / name)

    @cached_property
    def _format_version(self) -> int:
        version = self._read("run.json", _Versioned).format_version
        if not 1 <= version <= FORMAT_VERSION:
            raise InputError(f"{self.path} has format version {version}; upgrade to read it")
        return version

    def info(self) -> RunInfo:
        is_old = self._format_version == 1
        info = self._read("run.json", RunInfo)
        return format_1.upgrade_info(info) if is_old else info

    def rows(self, names: Iterable[str] | None = None) -> Iterator[Row]:
        """Every row, or those of the named cases, which are picked out before parsing."""
        starts = {json.dumps({"case": name})[:-1].encode() for name in names or ()}
        return self._rows(lambda line: names is None or line.partition(_ID)[0] in starts)

    def rows_by_identity(self, identities: Iterable[str]) -> Iterator[Row]:
        wanted = {json.dumps(identity).encode() for identity in identities}
        return self._rows(lambda line: line.partition(_ID)[2].partition(b",")[0] in wanted)

    def _rows(self, is_wanted: Callable[[bytes], bool]) -> Iterator[Row]:
        file = self._existing(_RESULTS)
        for number, line in whole_lines(file):
            if is_wanted(line) and line.strip():
                row = decode(line, Row, f"{file}:{number}")
                yield format_1.upgrade_row(row) if self._format_version == 1 else row

    def count_rows(self) -> int:
        return sum(1 for _, line in whole_lines(self._existing(_RESULTS)) if line.strip())

    def carried_rows(self) -> Iterator[Row]:
        """Rows of earlier runs, for what this one was meant to run and did not."""
        if (file := self.path / _CARRIED).exists():
            for number, line in whole_lines(file):
                yield decode(line, Row, f"{file}:{number}")

    def findings(self) -> list[Finding]:
        if not (self.path / "findings.json").exists():
            return []
        findings = self._read("findings.json", list[Finding])
        if self._format_version == 1:
            return [format_1.upgrade_finding(finding) for finding in findings]
        return findings

    def changes(self) -> list[Change] | None:
        """None if the run has no baseline."""
        if not (self.path / "changes.json").exists():
            return None
        if self._format_version == 1:
            old_changes = self._read("changes.json", list[format_1.OldChange])
            return [format_1.upgrade_change(change) for change in old_changes]
        return self._read("changes.json", list[Change])

    # Writing

    def add_row(self, row: Row) -> None:
        assert self._results
        line = memoryview(encode(row).encode())
        while line:  # a nearly full disk takes part of it, and then raises
            line = line[self._results.write(line) :]

    def save_info(self, info: RunInfo) -> None:
        self._upgrade()
        self.write("run.json", encode(info, indent=1))

    def save_findings(self, findings: list[Finding]) -> None:
        self.write("findings.json", encode(findings, indent=1))

    def save_changes(self, changes: list[Change]) -> None:
        self.write("changes.json", encode(changes, indent=1))

    def save_carried_rows(self, rows: list[Row]) -> None:
        if rows:
            replace_file(self.path / _CARRIED, map(encode, rows))
        else:
            (self.path / _CARRIED).unlink(missing_ok=True)

    def write(self, name: str, text: str) -> None:
        replace_file(self.path / name, [text])

    def _upgrade(self) -> None:
        """run.json is written last, and the other files can be upgraded twice without harm."""
        if self._format_version == FORMAT_VERSION:
            return
        info, findings, changes = self.info(), self.findings(), self.changes()
        replace_file(self.path / _RESULTS, map(encode, self.rows()))
        if self._results:  # it is open on the file that has just been replaced
            self._results.close()
            self._lock()
        self.save_findings(findings)
        if changes is not None:
            self.save_changes(changes)
        self.write("run.json", encode(info, indent=1))
        self._format_version = FORMAT_VERSION
