"""Cases written back as case files."""

import hashlib
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from conformance.spec.dtypes import Array, format_value
from conformance.spec.padding_as import PaddingAs
from conformance.suite.case import Case
from conformance.suite.op_fields import one_or_all, op_fields
from conformance.suite.values import as_filled, nested_text

MAX_INLINE = 16_384
_MOST_ALWAYS_LISTED = 64


class _Dumper(yaml.CSafeDumper):
    """Writes no quotes around numbers held as text; the loader reads every scalar as text."""

    yaml_implicit_resolvers: dict[Any, Any] = {}  # noqa: RUF012

    def ignore_aliases(self, data: Any) -> bool:
        return True


def _represent_list(dumper: _Dumper, items: list[Any]) -> yaml.Node:
    flow = not any(isinstance(x, dict) or (isinstance(x, str) and ", " in x) for x in items)
    return dumper.represent_sequence("tag:yaml.org,2002:seq", items, flow_style=flow)


class _Filled(dict[str, object]):
    """A constant with exceptions, which is written on one line."""


_Dumper.add_representer(
    _Filled, lambda dumper, fields: dumper.represent_mapping("tag:yaml.org,2002:map", fields, True)
)
_Dumper.add_representer(list, _represent_list)
_Dumper.add_representer(float, lambda dumper, number: dumper.represent_str(str(number)))
_Dumper.add_representer(bool, lambda dumper, truth: dumper.represent_str(str(truth).lower()))
_Dumper.add_representer(int, lambda dumper, number: dumper.represent_str(str(number)))


def to_yaml(content: Mapping[str, object]) -> str:
    return yaml.dump(content, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=100)


def on_one_line(value: object) -> str:
    """As it could be typed in a case file."""
    text = yaml.dump(
        {"key": value}, Dumper=_Dumper, sort_keys=False, default_flow_style=True, width=-1
    )
    return text.removeprefix("{key: ").removesuffix("}\n")


def case_fields(
    case: Case, folder: Path, expected: Sequence[str | Array] = (), most_inline: int = MAX_INLINE
) -> dict[str, object]:
    """The case as a mapping. Large arrays are saved below `folder`, where its file will be."""

    def written(sources: Iterable[str | Array]) -> object:
        return one_or_all(
            [x if isinstance(x, str) else _array(x, folder, most_inline) for x in sources]
        )

    fields = {"name": case.name, **op_fields(case.op), "data": written(case.data)}
    if derivative := case.layer.derivative:
        fields[derivative.direction] = written(case.direction_sources)
    if case.op.form.padding_as != PaddingAs.PAIRS:  # which is no part of a case's identity
        fields["padding_as"] = str(case.op.form.padding_as)
    if case.seed:
        fields["seed"] = case.seed
    if case.invalid:
        fields["invalid"] = case.invalid
    if case.tags:
        fields["tags"] = list(case.tags)
    if expected:
        fields["expected"] = written(expected)
    return fields


def _array(array: Array, folder: Path, most_inline: int) -> Any:
    if array.size > _MOST_ALWAYS_LISTED and (filled := as_filled(array)):
        fill, others = filled
        fields = _Filled(fill=format_value(fill))
        if others.size:
            fields["except"] = {str(at): format_value(array.flat[at]) for at in others}
        return fields
    if array.size <= most_inline:
        return nested_text(array)
    digest = hashlib.sha256(f"{array.dtype}{array.shape}".encode() + array.tobytes())
    name = f"data/{digest.hexdigest()[:16]}.npy"
    (folder / "data").mkdir(exist_ok=True)
    np.save(folder / name, array)
    return name


def file_stem(name: str) -> str:
    """A name that is safe as a path component, and that two different names never share."""
    stem = re.sub(r"[^A-Za-z0-9_-]+", "_", name).strip("_-")[:60]
    if stem == name.lower() == name:
        return stem
    return f"{stem or 'case'}-{hashlib.sha256(name.encode()).hexdigest()[:8]}"
