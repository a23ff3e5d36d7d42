"""The ways in which the harness itself says no, and words for its messages."""

from collections.abc import Iterable
from difflib import get_close_matches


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
    return f"{number:,} {noun}{'s' * (number != 1)}"
