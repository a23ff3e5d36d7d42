"""Joining the page's JavaScript modules into one script, since a lone file can import none."""

import re
from collections.abc import Iterator
from pathlib import Path

_IMPORT = re.compile(r'^import (\{[^}]*\}) from "\./([\w.]+)";$', re.MULTILINE)
_EXPORT = re.compile(r"^export (?=(?:class|const|function) ([\w$]+))", re.MULTILINE)


def _scopes(file: Path, seen: set[Path]) -> Iterator[str]:
    """A module as a function, after those that it imports. So each sees only what it asks for."""
    if file in seen:
        return
    seen.add(file)
    source = file.read_text(encoding="utf-8")
    for _, name in _IMPORT.findall(source):
        yield from _scopes(file.with_name(name), seen)
    body = _EXPORT.sub("", _IMPORT.sub(r'const \1 = modules["\2"];', source))
    exports = ", ".join(_EXPORT.findall(source))
    yield f'modules["{file.name}"] = await (async () => {{\n{body}return {{ {exports} }};\n}})();'


def bundled(entry: Path) -> str:
    return "\n".join(["const modules = {};", *_scopes(entry, set())])
