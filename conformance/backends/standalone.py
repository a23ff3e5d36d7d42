"""Python source that needs the framework alone, for a file that the user takes away."""

import re
from pathlib import Path

_OUR_IMPORT = re.compile(r"^from conformance\.backends\.([\w.]+) import .*\n", re.MULTILINE)
_FUTURE_IMPORT = "from __future__ import annotations\n"


def module_source(module: str) -> str:
    """Of a module below conformance.backends, after those of ours that it imports."""
    file = Path(__file__).parent.joinpath(*module.split(".")).with_suffix(".py")
    return _after_its_imports(file.read_text(encoding="utf-8"))


def _after_its_imports(source: str) -> str:
    if not (modules := _OUR_IMPORT.findall(source)):
        return source
    rest = _OUR_IMPORT.sub("", source).replace(_FUTURE_IMPORT, "")
    return "\n\n".join([*map(module_source, modules), rest])


def standalone_program(source: str | bytes) -> str | bytes:
    return _after_its_imports(source) if isinstance(source, str) else source
