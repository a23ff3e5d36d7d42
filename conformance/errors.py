"""The ways in which the harness itself says no, and words for its messages."""

import os
import traceback
from collections.abc import Iterable
from difflib import get_close_matches
from enum import IntEnum


class ExitStatus(IntEnum):
    GREEN = 0
    FAILED = 1
    BAD_INPUT = 2
    INCOMPLETE = 3


class InputError(Exception):
    """A mistake in a file or an option. The message names the place and the cause."""


class StartError(Exception):
    """A backend cannot be started. The message gives the cause and a remedy."""


def unknown(what: str, word: str, known: Iterable[str]) -> str:
    """The message for a word that is not among the known ones."""
    choices = list(known)
    if near := get_close_matches(word.lower(), choices, n=1):
        return f"unknown {what} {word!r}; did you mean {near[0]!r}?"
    return f"unknown {what} {word!r}; choose from {', '.join(choices)}"


def counted(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def describe_harness_error(error: Exception) -> str:
    """The message for an exception that is a fault of ours, with the line that raised it."""
    frame = traceback.extract_tb(error.__traceback__)[-1]
    place = f"{os.path.basename(frame.filename)}:{frame.lineno}"
    return f"a fault of the harness, not of a backend: {type(error).__name__}: {error} ({place})"


def printable(text: object) -> str:
    """Users' text for a terminal, with its control codes spelled out."""
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in str(text))
