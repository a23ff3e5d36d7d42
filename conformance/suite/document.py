"""YAML read with line numbers, and with every scalar left as text.

The parser decides what a scalar means, so `no` is a name and `1e3` is a number.
"""

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from conformance.errors import InputError, unknown

FORMAT_VERSION = 1
MAX_DEPTH = 64
MAX_ALIASED_NODES = 10_000_000
_TUPLE_START = re.compile(r"\(+-?\d+")


class Items(list[Any]):
    """A YAML sequence that knows the line of each item."""

    __slots__ = ("lines",)
    lines: list[int]


class Fields(dict[str, Any]):
    """A YAML mapping that knows the line of each key."""

    __slots__ = ("lines",)
    lines: dict[str, int]


@dataclass(slots=True)
class Node:
    """A value and the place where it was written. Plain Python values work too."""

    value: Any
    file: str
    line: int = 0

    def error(self, cause: str) -> InputError:
        return InputError(f"{self.place}: {cause}")

    def holding(self, value: Any) -> "Node":
        """Another value at the same place, such as a default."""
        return Node(value, self.file, self.line)

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file

    @property
    def is_list(self) -> bool:
        return isinstance(self.value, list | tuple)

    @property
    def is_mapping(self) -> bool:
        return isinstance(self.value, dict)

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Report a ValueError as a mistake at this node."""
        try:
            yield
        except ValueError as error:
            raise self.error(str(error)) from None

    def text(self, what: str) -> str:
        if self.is_list or self.is_mapping:
            raise self.error(f"{what} must be a single value")
        if self.value is None or not str(self.value).strip():
            raise self.error(f"{what} has no value")
        return str(self.value)

    def word(self, what: str, known: Collection[str]) -> str:
        """One of the known words, in any letter case."""
        text = self.text(what).strip()
        for word in (text.lower(), text.upper()):
            if word in known:
                return word
        raise self.error(unknown(what, text, known))

    def items(self, what: str) -> list["Node"]:
        if not self.is_list:
            raise self.error(f"{what} must be a list, such as [1, 2]")
        lines = getattr(self.value, "lines", None) or [self.line] * len(self.value)
        return [Node(item, self.file, line) for item, line in zip(self.value, lines, strict=True)]

    def one_or_more(self, what: str) -> list["Node"]:
        nodes = self.items(what) if self.is_list else [self]
        if not nodes:
            raise self.error(f"{what} is an empty list")
        return nodes

    def fields(
        self, what: str, keys: Collection[str] | None = None, synonyms: Mapping[str, str] = {}
    ) -> dict[str, "Node"]:
        """The values by key. A synonym is given under the key that it stands for."""
        if not self.is_mapping:
            raise self.error(f"{what} must be a mapping of keys to values")
        lines = getattr(self.value, "lines", {})
        nodes, mistakes = {}, []
        for written, value in self.value.items():
            key = synonyms.get(written, written)
            node = Node(value, self.file, lines.get(written, self.line))
            if keys is not None and key not in keys:
                mistakes.append(node.error(unknown("key", key, keys)))
            elif key in nodes:
                mistakes.append(node.error(f"{written!r} gives `{key}` a second time"))
            nodes[key] = node
        if mistakes:
            raise InputError("\n".join(map(str, mistakes)))
        return nodes


Nodes = dict[str, Node]  # by key


def roots(path: Path) -> list[Node]:
    """The documents in a file, without the empty ones."""
    try:
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    return [root for root in _Builder(str(path)).documents(content) if root.value is not None]


def read_one(path: Path, body: str, others: Collection[str] = ()) -> dict[str, Node]:
    """As `read`, for a kind of file that holds one document."""
    first, *more = read(path, body, others)
    if more:
        raise more[0][body].error(f"a second `{body}`; give each a file of its own")
    return first


def read(path: Path, body: str, others: Collection[str] = ()) -> list[dict[str, Node]]:
    """The top-level fields of each document in a file whose content is under the key `body`."""
    documents = []
    for root in roots(path):
        if root.is_list:  # the content alone
            documents.append({body: root})
            continue
        if not root.is_mapping:
            raise root.error(f"expected `{body}:` and under it a list")
        fields = root.fields("the file", (body, "version", *others))
        if body not in fields:
            raise root.error(f"the key `{body}` is missing")
        if "version" in fields and fields["version"].text("version") != str(FORMAT_VERSION):
            raise fields["version"].error(f"this release reads format version {FORMAT_VERSION}")
        documents.append(fields)
    if not documents:
        raise InputError(f"{path}:1: the file is empty; expected `{body}:` and under it a list")
    return documents


class _Builder:
    """Builds from parser events, which lets it limit depth and keep memory small."""

    def __init__(self, file: str) -> None:
        self.file = file
        self.anchors: dict[str, tuple[Any, int]] = {}
        self.nodes = self.aliased = 0

    def documents(self, content: bytes) -> Iterator[Node]:
        parser = yaml.CBaseLoader(content)
        self.next = parser.get_event
        try:
            while event := self.next():
                if isinstance(event, yaml.NodeEvent):
                    yield Node(self.value(event, 0), self.file, _line(event))
        except yaml.MarkedYAMLError as error:
            mark = error.problem_mark
            line = mark.line if mark else 0
            cause = " ".join(filter(None, (error.problem, error.context)))
            if error.context_mark and error.context_mark.line != line:
                cause += f" that starts on line {error.context_mark.line + 1}"
            if b"\t" in b"".join(content.splitlines()[line : line + 1]):
                cause += "; indent with spaces, not tabs"
            raise InputError(f"{self.file}:{line + 1}: not valid YAML: {cause}") from None
        except yaml.reader.ReaderError as error:
            line = content.count(b"\n", 0, error.position) + 1
            raise InputError(
                f"{self.file}:{line}: {error.reason}; save the file as UTF-8"
            ) from None

    def error(self, event: Any, cause: str) -> InputError:
        return InputError(f"{self.file}:{_line(event)}: {cause}")

    def value(self, event: Any, depth: int) -> Any:
        kind, before = type(event), self.nodes
        self.nodes += 1
        value: Any
        if kind is yaml.ScalarEvent:
            value = event.value if event.value or event.style else None
        elif kind is yaml.AliasEvent:
            return self.alias(event)
        elif depth > MAX_DEPTH:
            raise self.error(event, f"nested more deeply than the limit of {MAX_DEPTH}")
        elif kind is yaml.SequenceStartEvent:
            value = Items()
            value.lines = []
            while type(item := self.next()) is not yaml.SequenceEndEvent:
                value.append(self.value(item, depth + 1))
                value.lines.append(_line(item))
        else:
            value = self.mapping(depth, in_braces=bool(event.flow_style))
        if event.anchor:
            self.anchors[event.anchor] = value, self.nodes - before
        return value

    def alias(self, event: Any) -> Any:
        if event.anchor not in self.anchors:
            raise self.error(event, f"the alias *{event.anchor} has no finished anchor before it")
        value, size = self.anchors[event.anchor]
        self.nodes += size
        self.aliased += size
        if self.aliased > MAX_ALIASED_NODES:
            raise self.error(
                event, f"aliases expand past the limit of {MAX_ALIASED_NODES:,} values"
            )
        return value

    def mapping(self, depth: int, in_braces: bool) -> Fields:
        fields = Fields()
        fields.lines = {}
        merged: list[Any] = []
        while type(event := self.next()) is not yaml.MappingEndEvent:
            key, value = self.value(event, depth + 1), self.value(self.next(), depth + 1)
            if not isinstance(key, str):
                raise self.error(event, "a key must be plain text")
            # Inside braces, YAML ends a value at a tuple's first comma.
            if (
                in_braces
                and key != "name"
                and isinstance(value, str)
                and _TUPLE_START.fullmatch(value)
            ):
                raise self.error(event, f"inside {{ }}, write {key} with [ ] and not with ( )")
            if key in fields:
                raise self.error(event, f"repeated key {key!r}, first on line {fields.lines[key]}")
            if key == "<<":
                merged += value if isinstance(value, list) else [value]
                if not all(isinstance(source, Fields) for source in merged):
                    raise self.error(event, "`<<` merges mappings only")
            else:
                fields[key], fields.lines[key] = value, _line(event)
        for source in merged:
            for key in [key for key in source if key not in fields]:
                fields[key], fields.lines[key] = source[key], source.lines[key]
        return fields


def _line(event: Any) -> int:
    return int(event.start_mark.line) + 1
