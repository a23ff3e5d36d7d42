"""Case files: finding them, applying defaults and expanding matrices."""

import math
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from itertools import product
from pathlib import Path
from typing import Any

from conformance.errors import InputError, unknown
from conformance.spec.conditions import Condition
from conformance.suite import document
from conformance.suite.case import Case
from conformance.suite.discovery import case_files
from conformance.suite.document import Node, Nodes
from conformance.suite.parser import KEYS, parse_case

MAX_CASES = 1_000_000
_SHARED_KEYS = [key for key in KEYS if key != "name"]
_Choices = list[tuple[str, Nodes]]  # one axis of a matrix: labels, and the keys that each sets


def load(paths: Iterable[str | Path]) -> list[Case]:
    """Every case in the given files, and in the YAML files below the given folders."""
    entries, total = [], 0
    files = [file for path in paths for file in case_files(Path(path))]
    for file in {os.path.realpath(file): file for file in files}.values():
        for fields in document.read(file, "cases", ["defaults"]):
            defaults = (
                fields["defaults"].fields("defaults", _SHARED_KEYS) if "defaults" in fields else {}
            )
            if not fields["cases"].value:
                raise fields["cases"].error("the list of cases is empty")
            for entry in fields["cases"].items("cases"):
                nodes = entry.fields("a case", (*KEYS, "matrix"))
                axes = _matrix(nodes.pop("matrix")) if "matrix" in nodes else []
                total += math.prod(map(len, axes))
                if total > MAX_CASES:
                    raise entry.error(f"expands past the limit of {MAX_CASES:,} cases")
                entries.append((entry, defaults | nodes, axes))
    return distinct(case for entry in entries for case in _expand(*entry))


def from_fields(node: Node, name: str = "") -> Case:
    """One case without a matrix, such as the example of a known issue."""
    nodes = node.fields("a case", KEYS)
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
    try:
        condition = Condition(where)
    except ValueError as error:
        raise InputError(f"--where: {error}") from None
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
    for key, node in matrix.fields("matrix").items():
        if node.is_mapping and key != "signature":
            variants = node.fields(key).items()
            choices = [(label, keys.fields(label, _SHARED_KEYS)) for label, keys in variants]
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
    if not isinstance(value, list):
        return re.sub(r"\s+", "", str(value))
    return ("_" if value and isinstance(value[0], list) else "x").join(map(_label, value))


def _expand(entry: Node, nodes: Nodes, axes: list[_Choices]) -> Iterator[Case]:
    name = _name(entry, nodes)
    for choice in product(*axes):
        chosen = {key: node for _, keys in choice for key, node in keys.items()}
        suffix = f"[{','.join(label for label, _ in choice)}]" if choice else ""
        yield parse_case(entry, nodes | chosen, name + suffix)
