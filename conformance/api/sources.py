"""The cases that a command is about."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from conformance.errors import InputError
from conformance.suite import loader
from conformance.suite.case import Case
from conformance.triage.rule_files import shipped_cases

Sources = str | Path | Iterable[str | Path | Case] | None


def _items(value: Any, kinds: Any, wanted: str) -> list[Any]:
    single = isinstance(value, str | dict) or not isinstance(value, Iterable)
    items = [value] if single else list(value)
    for item in items:
        if not isinstance(item, kinds):
            raise InputError(f"expected {wanted}, not a {type(item).__name__}")
    return items


def as_list(value: str | Path | Iterable[str | Path] | None) -> list[str]:
    wanted = "a name or a path, such as 'jax' or 'kernels.py:pool'"
    return [] if value is None else list(map(str, _items(value, str | os.PathLike, wanted)))


@dataclass(frozen=True)
class Query:
    """With no sources: the shipped corpus, and the example of each shipped known issue."""

    sources: Sources = None
    names: Sequence[str] | None = None
    tags: Sequence[str] | None = None
    where: str = ""

    @property
    def whole_corpus(self) -> bool:
        return self.sources is None and not (self.names or self.tags or self.where)

    def cases(self) -> list[Case]:
        if self.sources is None:
            cases = list(shipped_cases().values())
        else:
            items = _items(self.sources, str | os.PathLike | Case, "a path or an imported case")
            loaded = loader.load(item for item in items if not isinstance(item, Case))
            cases = loader.distinct([*loaded, *(item for item in items if isinstance(item, Case))])
        return loader.select(cases, as_list(self.names), as_list(self.tags), self.where)
