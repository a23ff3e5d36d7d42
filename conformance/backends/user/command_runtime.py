"""A user's command, which reads a program and .npy inputs, and writes .npy outputs."""

from __future__ import annotations

import os
import shutil
import subprocess
import tempfile
import threading
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np

from conformance.backends.last_words import LastWords
from conformance.backends.worker_side import Arrays, BadResultError, Run, die_like_child

UNSUPPORTED = 77
_LAST_WORDS_SECONDS = 0.5


def start(command: list[str], folder: str, env: dict[str, str], version: str, **_: Any) -> str:
    executable = os.path.join(folder, command[0]) if os.sep in command[0] else command[0]
    if not shutil.which(executable, path=env.get("PATH")):
        raise FileNotFoundError(f"{command[0]} is not an executable file or a command on PATH")
    return version


def _call(words: list[str], folder: str, env: dict[str, str]) -> None:
    reader, writer = os.pipe()
    last_words = LastWords()

    def drain() -> None:
        with open(reader, "rb") as output:
            while chunk := output.read1():
                last_words.add(chunk)

    # A server that the command leaves running holds the pipe open, so its end cannot be awaited.
    draining = threading.Thread(target=drain, daemon=True)
    draining.start()
    with open(writer, "wb") as output:
        environment = {**os.environ, **env}
        process = subprocess.run(words, cwd=folder, env=environment, stdout=output, stderr=output)
    if not process.returncode:
        return
    draining.join(_LAST_WORDS_SECONDS)
    if process.returncode < 0:
        die_like_child(-process.returncode, str(last_words))
    error = NotImplementedError if process.returncode == UNSUPPORTED else RuntimeError
    raise error(f"exit status {process.returncode}: {last_words}")


def load(
    program: str | bytes,
    arguments: Arrays,
    command: list[str],
    folder: str,
    env: dict[str, str],
    **_: Any,
) -> Run:
    def run(arguments: Arrays) -> Arrays:
        with tempfile.TemporaryDirectory() as scratch:
            file = Path(scratch, "program.mlir" if isinstance(program, str) else "program.tflite")
            file.write_bytes(program.encode() if isinstance(program, str) else program)
            inputs = [f"{scratch}/input{n}.npy" for n in range(len(arguments))]
            for path, array in zip(inputs, arguments):
                np.save(path, array)
            words = [
                word.replace("{program}", str(file)).replace("{outputs}", scratch)
                for template in command
                for word in (inputs if template == "{inputs}" else [template])
            ]
            written = {Path(path): Path(path).read_bytes() for path in inputs}
            _call(words, folder, env)
            for given, content in written.items():
                if given.exists() and given.read_bytes() != content:
                    raise BadResultError(f"the command overwrote {given.name}")
            count = len(list(Path(scratch).glob("output*.npy")))
            if not count:
                raise BadResultError("the command wrote no output0.npy")
            arrays = [np.load(f"{scratch}/output{n}.npy") for n in range(count)]
        return [a.view(ml_dtypes.bfloat16) if a.dtype == "V2" else a for a in arrays]

    return run
