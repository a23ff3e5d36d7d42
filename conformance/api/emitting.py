"""Writing out each case's programs and arrays."""

import hashlib
import io
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from conformance.api.sources import Query, Sources, as_list
from conformance.backends.backend import Backend
from conformance.backends.choose import choose
from conformance.backends.standalone import standalone_program
from conformance.errors import InputError
from conformance.generators.program import Unsupported
from conformance.records.json_files import decode, encode
from conformance.spec.layer import Layer
from conformance.suite.case import Case
from conformance.suite.writer import case_fields, file_stem, to_yaml

# The digest of each file that was emitted. Users may keep files of their own in a case's folder.
_MANIFEST = ".emitted.json"


def emit(
    cases: Sources,
    out: str | Path,
    backends: str | Iterable[str] = (),
    *,
    names: Sequence[str] = (),
    tags: Sequence[str] = (),
    where: str = "",
) -> list[Path]:
    """Write a folder for each case with its programs, inputs and reference results."""
    chosen, folders = choose(as_list(backends)), []
    for case in Query(cases, names, tags, where).cases():
        folder = Path(out, file_stem(case.name))
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"cannot write to {folder}: {error.strerror}") from None
        files = {"case.yaml": to_yaml({"cases": [case_fields(case, folder)]}).encode()}
        files.update(_arrays(case))
        files.update(_program(backend, case) for backend in chosen)
        _write(folder, files)
        folders.append(folder)
    return folders


def _arrays(case: Case) -> Iterator[tuple[str, bytes]]:
    expected = case.oracle().reference if isinstance(case.op, Layer) else []
    for prefix, arrays in (("input", case.arguments()), ("expected", expected)):
        for n, array in enumerate(arrays):
            content = io.BytesIO()
            np.save(content, array)
            yield f"{prefix}{n}.npy", content.getvalue()


def _program(backend: Backend, case: Case) -> tuple[str, bytes]:
    stem = file_stem(backend.family)
    program = backend.program(case.op)
    if isinstance(program, Unsupported):
        return f"{stem}.unsupported.txt", f"{program.reason}\n".encode()
    source = standalone_program(program.source)
    # A file named jax.py or tvm.py would hide the framework that it imports.
    name = f"{stem}_program.py" if program.suffix == ".py" else stem + program.suffix
    return name, source.encode() if isinstance(source, str) else source


def _write(folder: Path, files: dict[str, bytes]) -> None:
    """If the case has changed, first remove what was emitted for it and has not been edited."""
    manifest, emitted = folder / _MANIFEST, {}
    if manifest.exists():
        emitted = decode(manifest.read_bytes(), dict[str, str], manifest)
    if emitted.get("case.yaml") != _digest(files["case.yaml"]):
        for file in folder.iterdir():
            if file.name in emitted and _digest(file.read_bytes()) == emitted[file.name]:
                file.unlink()
        emitted = {}
    for name, content in files.items():
        (folder / name).write_bytes(content)
        emitted[name] = _digest(content)
    manifest.write_text(encode(emitted, indent=1))


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
