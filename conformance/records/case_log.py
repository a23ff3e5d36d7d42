"""A run's cases.yaml. It has one JSON object to a line, and is also an ordinary case file."""

import json
import re
from collections.abc import Iterable, Iterator, Set
from pathlib import Path

from conformance.errors import InputError
from conformance.records.json_files import decode, whole_lines
from conformance.suite.case import Case
from conformance.suite.document import Node
from conformance.suite.loader import from_fields
from conformance.suite.writer import case_fields

_NOT_IN_YAML = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_ITEM = "- "


def _line(fields: dict[str, object]) -> str:
    text = json.dumps(fields, ensure_ascii=False)
    escaped = _NOT_IN_YAML.sub(lambda match: json.dumps(match[0])[1:-1], text)
    return f"{_ITEM}{escaped}\n"


class CaseLog:
    def __init__(self, file: Path) -> None:
        self.file = file
        self._written: set[str] = set()

    def begin(self) -> None:
        self.file.write_text("cases:\n")

    def reopen(self) -> None:
        self._written = {name for name, _ in self._entries()}

    def add(self, cases: Iterable[Case]) -> None:
        with self.file.open("a", encoding="utf-8") as stream:
            for case in cases:
                if case.name not in self._written:
                    self._written.add(case.name)
                    stream.write(_line(case_fields(case, self.file.parent)))

    def read(self, names: Set[str] | None = None) -> dict[str, Case]:
        """Every case, or the named ones."""
        cases = {name: from_fields(node) for name, node in self._entries(names)}
        if names and len(cases) < len(names):
            raise InputError(f"{self.file}: damaged: it lacks {min(names - cases.keys())!r}")
        return cases

    def _entries(self, names: Set[str] | None = None) -> Iterator[tuple[str, Node]]:
        if not self.file.is_file():
            raise InputError(f"{self.file.parent} is not a run's folder: it has no cases.yaml")
        # A line starts with the keys `name` and `dtype`, so names are picked out before parsing.
        starts = {_line({"name": name}).removesuffix("}\n").encode() for name in names or ()}
        for number, line in whole_lines(self.file):
            if number > 1 and (names is None or line.partition(b', "dtype": ')[0] in starts):
                fields = decode(line[len(_ITEM) :], dict[str, object], f"{self.file}:{number}")
                if not isinstance(name := fields.get("name"), str):
                    raise InputError(f"{self.file}:{number}: damaged: the case has no name")
                yield name, Node(fields, str(self.file), number)
