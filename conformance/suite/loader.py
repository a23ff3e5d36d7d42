"""Case files: finding them, applying defaults and expanding matrices."""

import math
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from fnmatch import fnmatchcase
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from conformance.errors import InputError, unknown
from conformance.spec.conditions import parse_where
from conformance.suite import document
from conformance.suite.case import Case
from conformance.suite.discovery import case_files
from conformance.suite.document import Node, Nodes
from conformance.suite.parser import KEYS, SYNONYMS, case_nodes, parse_case

MAX_CASES = 1_000_000
_MISTAKES_SHOWN = 30
_SHARED_KEYS = [key for key in KEYS if key != "name"]
_Choices = list[tuple[str, Nodes]]  # one axis of a matrix: labels, and the keys that each sets


class _Entry(NamedTuple):
    """An item under `cases`, which its matrix may expand to many."""

    node: Node
    nodes: Nodes  # with the file's defaults
    axes: list[_Choices]


class _Mistakes:
    """Lets reading go on after a mistake, so that the user learns of all of them at once."""

    def __init__(self) -> None:
        self._lines: dict[str, None] = {}  # a mistake in `defaults` is met again in each case

    @contextmanager
    def noted(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self._lines.update(dict.fromkeys(str(error).split("\n")))
        if len(self._lines) >= _MISTAKES_SHOWN:
            shown = list(self._lines)[:_MISTAKES_SHOWN]
            raise InputError("\n".join([*shown, "and perhaps more"]))

    def raise_any(self) -> None:
        if self._lines:
            raise InputError("\n".join(self._lines))


def load(paths: Iterable[str | Path]) -> list[Case]:
    """Every case in the given files, and in the YAML files below the given folders."""
    mistakes = _Mistakes()
    cases: list[Case] = []
    for entry in _entries(paths, mistakes):
        with mistakes.noted():
            cases += [parse() for _, parse in _expand(*entry)]
    mistakes.raise_any()
    return distinct(cases)


def unparsed(paths: Iterable[str | Path]) -> dict[str, Callable[[], Case]]:
    """By name, a function that gives each case. Parsing is most of the time that `load` takes."""
    mistakes = _Mistakes()
    entries = _entries(paths, mistakes)
    mistakes.raise_any()
    return {name: parse for entry in entries for name, parse in _expand(*entry)}


def _entries(paths: Iterable[str | Path], mistakes: _Mistakes) -> list[_Entry]:
    files = [file for path in paths for file in case_files(Path(path))]
    entries = []
    for file in {os.path.realpath(file): file for file in files}.values():
        for node, defaults in _items(file, mistakes):
            with mistakes.noted():
                nodes = case_nodes(node, "a case", (*KEYS, "matrix"))
                axes = _matrix(nodes.pop("matrix")) if "matrix" in nodes else []
                entries.append(_Entry(node, defaults | nodes, axes))
    _check_count(entries)
    return entries


def _items(file: Path, mistakes: _Mistakes) -> list[tuple[Node, Nodes]]:
    """Each item under `cases`, with the defaults of its document."""
    items = []
    with mistakes.noted():
        for fields in document.read(file, "cases", ["defaults"]):
            defaults = {}
            if "defaults" in fields:
                defaults = case_nodes(fields["defaults"], "defaults", _SHARED_KEYS)
            if not fields["cases"].value:
                raise fields["cases"].error("the list of cases is empty")
            items += [(node, defaults) for node in fields["cases"].items("cases")]
    return items


def _check_count(entries: list[_Entry]) -> None:
    total = 0
    for entry in entries:
        total += math.prod(map(len, entry.axes))
        if total > MAX_CASES:
            raise entry.node.error(f"expands past the limit of {MAX_CASES:,} cases")


def from_fields(node: Node, name: str = "") -> Case:
    """One case without a matrix, such as the example of a known issue."""
    nodes = case_nodes(node, "a case", KEYS)
    return parse_case(node, nodes, name or _name(node, nodes))


def distinct(cases: Iterable[Case]) -> list[Case]:
    """Results are keyed by name, so no two cases may share one."""
    by_name: dict[str, Case] = {}
    for case in cases:
        if (first := by_name.setdefault(case.name, case)) is not case:
            raise InputError(
                f"{case.place}: the name {case.name!r} is already used at {first.place}"
            )
    return list(by_name.values())


def select(cases: list[Case], names: Sequence[str], tags: Sequence[str], where: str) -> list[Case]:
    """Keep the cases that match one of the names, one of the tags, and the condition."""
    condition = parse_where(where)
    chosen = [
        case
        for case in cases
        if not names or any(part in case.name or fnmatchcase(case.name, part) for part in names)
        if not tags or set(tags) & set(case.tags)
        if not where or condition.holds(case.op, case.features)
    ]
    if not chosen:
        raise InputError(f"none of the {len(cases):,} cases matches the filters")
    return chosen


def _name(entry: Node, nodes: Nodes) -> str:
    if "name" not in nodes:
        raise entry.error("the case has no `name`")
    return nodes["name"].text("name")


def _matrix(matrix: Node) -> list[_Choices]:
    axes = []
    for word, node in matrix.fields("matrix").items():
        key = SYNONYMS.get(word, word)
        if node.is_mapping and key != "signature":
            variants = node.fields(key).items()
            choices = [(label, case_nodes(keys, label, _SHARED_KEYS)) for label, keys in variants]
        elif key not in _SHARED_KEYS:
            raise node.error(unknown("key", key, _SHARED_KEYS))
        else:
            values = node.items(f"the matrix entry {key}")
            labels = [_label(value.value) for value in values]
            if len(set(labels)) < len(labels) or max(map(len, labels), default=0) > 32:
                labels = [f"{key}{number}" for number in range(len(values))]
            choices = [(label, {key: value}) for label, value in zip(labels, values, strict=True)]
        if not choices:
            raise node.error(f"the matrix entry {key} is empty")
        axes.append(choices)
    return axes


def _label(value: Any) -> str:
    if isinstance(value, dict):
        return "_".join(f"{key}_{_label(item)}" for key, item in value.items())
    if not isinstance(value, list):
        return re.sub(r"\s+", "", str(value))
    return ("_" if value and isinstance(value[0], list) else "x").join(map(_label, value))


def _expand(
    entry: Node, nodes: Nodes, axes: list[_Choices]
) -> Iterator[tuple[str, Callable[[], Case]]]:
    name = _name(entry, nodes)
    for choice in product(*axes):
        chosen = {key: node for _, keys in choice for key, node in keys.items()}
        suffix = f"[{','.join(label for label, _ in choice)}]" if choice else ""
        yield name + suffix, partial(parse_case, entry, nodes | chosen, name + suffix)
