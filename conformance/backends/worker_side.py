"""What runtimes share. They run in workers, under any Python from 3.9 on.

A runtime module defines:

- `start(**options) -> str`: gets a new process ready, and returns the framework's version.
- `load(program, arguments, **options)`: compiles one program with stock settings, for arguments
  like these, and returns a function from arguments to results. It may carry a `route`.
- `run_many(programs, calls, **options)`, optionally: compiles several programs together, and calls
  each with each of its argument lists. If it raises, the runner splits the batch.
- `printed(program) -> str`, if its reproducers ask for it: the program in the framework's own text.
"""

from __future__ import annotations

import signal
import sys
from collections.abc import Callable
from typing import Any

Arrays = list[Any]
Run = Callable[[Arrays], Arrays]
FILLER = b"\xa5"  # each byte of an array that a user's function has allocated, and not yet written


class BadResultError(Exception):
    """The backend ran without complaint, but gave nothing that could be judged."""


def defined_by(program: str) -> dict[str, Any]:
    """What a program that is Python source defines, by name."""
    namespace: dict[str, Any] = {}
    exec(program, namespace)
    return namespace


def main_of(program: str) -> Any:
    return defined_by(program)["main"]


def with_route(run: Run, route: str) -> Run:
    vars(run)["route"] = route
    return run


def die_like_child(signal_number: int, last_words: str) -> None:
    """A tool that we started was killed by a signal, which is a crash of the backend."""
    print(last_words, file=sys.stderr)
    if signal_number != signal.SIGKILL:
        signal.signal(signal_number, signal.SIG_DFL)
    signal.raise_signal(signal_number)
