"""A run's folder: its record, written so that a kill loses no finished row."""

import fcntl
import json
import os
import re
from collections.abc import Iterable, Iterator, Set
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import Any, BinaryIO

from conformance.errors import InputError
from conformance.runner.rows import Row
from conformance.spec.verdict import Status
from conformance.suite.case import Case
from conformance.suite.document import Node
from conformance.suite.loader import from_fields, is_run_folder
from conformance.suite.writer import case_fields

FORMAT_VERSION = 1
_OURS = (
    *("results.jsonl", "cases.yaml", "run.json", "findings.json", "findings", "changes.json"),
    *("mismatches.csv", "report.html", "junit.xml", "summary.md"),
)
_NOT_IN_YAML = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_INFO_KEYS = {"backends", "settings", "interruption", "rows", "cases", "history", "stale"}
_ROW_KEYS = {"case", "id", "backend", "target", "version", "status", "known_issue", "features"}
_ENTRY_KEYS = {
    "findings.json": {"id", "target", "title", "known_issue", "cases", "minimal", "results"},
    "changes.json": {"change", "case", "backend", "before", "after"},
}


class RunFolder:
    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        self._results: BinaryIO | None = None
        self._stored: set[str] = set()

    @classmethod
    def create(cls, path: str | Path | None, parent: Path = Path("reports")) -> "RunFolder":
        """Claim a folder: the given one, or else a new one below `parent`."""
        stamp = datetime.now().strftime("%Y%m%d-%H%M%S")
        fresh = (parent / (f"{stamp}-{n}" if n > 1 else stamp) for n in count(1))
        for folder in map(cls, [path] if path else fresh):
            try:
                folder.path.mkdir(parents=True, exist_ok=True)
                if not any((folder.path / name).exists() for name in _OURS):
                    (folder.path / "results.jsonl").touch(exist_ok=False)
                    folder._lock()
                    (folder.path / "cases.yaml").write_text("cases:\n")
                    return folder
            except OSError as error:
                if not isinstance(error, FileExistsError) or not folder.path.is_dir():
                    raise InputError(f"cannot write to {folder.path}: {error.strerror}") from None
        if is_run_folder(folder.path):
            raise InputError(
                f"{path} already holds a run; choose another --out, "
                f"or finish that run with `conformance resume {path}`"
            )
        taken = ", ".join(name for name in _OURS if (folder.path / name).exists())
        raise InputError(f"{path} holds {taken}, which a run would write; choose another --out")

    def reopen(self) -> None:
        """Get ready to add rows, dropping a last line that was cut short."""
        self._lock()
        for name in ("results.jsonl", "cases.yaml"):
            whole = sum(len(line) for _, line in self._lines(name))
            os.truncate(self.path / name, whole)
        self._stored = {fields["name"] for _, fields in self._case_lines()}

    def _lock(self) -> None:
        self._results = (self.path / "results.jsonl").open("ab", buffering=0)
        try:
            fcntl.flock(self._results, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            self._results.close()
            raise InputError(f"{self.path} is in use by a run that is still going") from None

    def __enter__(self) -> "RunFolder":
        return self

    def __exit__(self, *_: object) -> None:
        if self._results:
            self._results.close()

    def add_row(self, row: Row) -> None:
        assert self._results
        line = memoryview(json.dumps(row).encode() + b"\n")
        while line:  # a nearly full disk takes part of it, and then raises
            line = line[self._results.write(line) :]

    def add_cases(self, cases: Iterable[Case]) -> None:
        """One JSON object to a line, which is also a case file that `conformance run` takes."""
        with (self.path / "cases.yaml").open("a", encoding="utf-8") as file:
            for case in cases:
                if case.name not in self._stored:
                    self._stored.add(case.name)
                    line = json.dumps(case_fields(case, self.path), ensure_ascii=False)
                    file.write(f"- {_NOT_IN_YAML.sub(lambda m: json.dumps(m[0])[1:-1], line)}\n")

    def _lines(self, name: str) -> Iterator[tuple[int, bytes]]:
        try:
            with (self.path / name).open("rb") as file:
                yield from ((n, line) for n, line in enumerate(file, 1) if line.endswith(b"\n"))
        except OSError as error:
            raise self._unreadable(name, error) from None

    def _unreadable(self, name: str, error: OSError) -> InputError:
        return InputError(f"{self.path} is not a run's folder: {name}: {error.strerror}")

    def _parse(self, text: bytes, place: str, keys: set[str]) -> Any:
        try:
            value = json.loads(text)
        except ValueError as error:
            raise InputError(f"{self.path / place}: damaged: {error}") from None
        self._check(value, place, keys)
        return value

    def _check(self, value: Any, place: str, keys: Set[str]) -> None:
        if keys and not (isinstance(value, dict) and keys <= value.keys()):
            raise InputError(f"{self.path / place}: damaged: expected the keys {sorted(keys)}")

    def rows(self, names: Iterable[str] | None = None) -> Iterator[Row]:
        """Every row, or those of the named cases, which are picked out before parsing."""
        starts = {json.dumps({"case": name})[:-1].encode() for name in names or ()}
        for number, line in self._lines("results.jsonl"):
            if line.partition(b', "id": ')[0] in starts if starts else line.strip():
                row = self._parse(line, place := f"results.jsonl:{number}", _ROW_KEYS)
                if row["status"] not in list(Status):
                    raise InputError(f"{self.path / place}: damaged: no status {row['status']!r}")
                yield row

    def _case_lines(self) -> Iterator[tuple[int, dict[str, Any]]]:
        for number, line in self._lines("cases.yaml"):
            if number > 1:
                yield number, self._parse(line[2:], f"cases.yaml:{number}", {"name"})

    def cases(self, names: Set[str] | None = None) -> dict[str, Case]:
        file = str(self.path / "cases.yaml")
        cases = {
            fields["name"]: from_fields(Node(fields, file, number))
            for number, fields in self._case_lines()
            if names is None or fields["name"] in names
        }
        if names and len(cases) < len(names):
            raise InputError(f"{file}: damaged: it lacks {min(names - cases.keys())!r}")
        return cases

    @property
    def info(self) -> dict[str, Any]:
        try:
            info = self._parse(
                (self.path / "run.json").read_bytes(), "run.json", {"format_version"}
            )
        except OSError as error:
            raise self._unreadable("run.json", error) from None
        if info["format_version"] != FORMAT_VERSION:
            raise InputError(
                f"{self.path} has format version {info['format_version']}; upgrade to read it"
            )
        if missing := _INFO_KEYS - info.keys():
            raise InputError(f"{self.path / 'run.json'}: damaged: it lacks {sorted(missing)}")
        return dict(info)

    def read_list(self, name: str) -> list[dict[str, Any]] | None:
        """The entries of findings.json or changes.json; None if there is no such file."""
        if not (file := self.path / name).exists():
            return None
        entries = self._parse(file.read_bytes(), name, set())
        for entry in entries if isinstance(entries, list) else [None]:
            self._check(entry, name, _ENTRY_KEYS[name])
        return list(entries)

    def write(self, name: str, text: str) -> None:
        partial = self.path / f"{name}.partial"
        partial.write_text(text, encoding="utf-8", errors="backslashreplace")
        partial.replace(self.path / name)

    def write_json(self, name: str, content: object) -> None:
        self.write(name, json.dumps(content, indent=1) + "\n")
