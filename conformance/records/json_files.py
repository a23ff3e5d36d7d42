"""Records to and from JSON text."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TypeVar

import msgspec

from conformance.errors import InputError

T = TypeVar("T")


# The text goes through `json`: a message may hold a lone surrogate, which msgspec refuses.
def encode(record: object, indent: int | None = None) -> str:
    return json.dumps(msgspec.to_builtins(record), indent=indent) + "\n"


def decode(text: bytes, kind: type[T], place: object) -> T:
    try:
        return msgspec.convert(json.loads(text), kind, strict=False)
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise InputError(f"{place}: damaged: {error}") from None


def whole_lines(file: Path) -> Iterator[tuple[int, bytes]]:
    """Each line with its number. A last line that a kill cut short is left out."""
    with file.open("rb") as lines:
        for number, line in enumerate(lines, 1):
            if line.endswith(b"\n"):
                yield number, line


def replace_file(file: Path, pieces: Iterable[str]) -> None:
    """Write a file so that a kill leaves either all of the old text or all of the new."""
    partial = file.with_name(f"{file.name}.partial")
    with partial.open("w", encoding="utf-8", errors="backslashreplace", newline="") as stream:
        stream.writelines(pieces)
    partial.replace(file)
