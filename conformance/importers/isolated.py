"""Calling a function in a process of its own.

The parent imports no framework, and the frameworks' parsers abort on some damaged files.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Any


def call_each(function: str, calls: Sequence[tuple[Any, ...]]) -> list[Any]:
    """The result of `MODULE:NAME` for each tuple of arguments, or a ChildProcessError."""
    if not calls:
        return []
    command = [sys.executable, "-P", "-m", __name__, function]
    done = subprocess.run(command, input=pickle.dumps(calls), capture_output=True)
    if not done.returncode:
        return list(pickle.loads(done.stdout))
    if len(calls) > 1:
        return [result for call in calls for result in call_each(function, [call])]
    last_words = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
    return [ChildProcessError(last_words[:200] or "the process crashed")]


def _serve(function: str) -> None:
    with os.fdopen(os.dup(1), "wb") as results:
        os.dup2(2, 1)  # what a framework prints must not land among the results
        module, name = function.split(":")
        called = getattr(import_module(module), name)
        pickle.dump([called(*arguments) for arguments in pickle.load(sys.stdin.buffer)], results)


if __name__ == "__main__":
    _serve(sys.argv[1])
