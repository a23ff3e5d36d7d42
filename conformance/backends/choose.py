"""From what follows `-b` to a backend."""

import hashlib
import os
import re
import shlex
import shutil
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from packaging.version import InvalidVersion, Version

from conformance.backends.backend import Backend
from conformance.backends.table import BACKENDS, COMMANDS, DEFAULT, FUNCTION
from conformance.errors import InputError, unknown
from conformance.spec.conditions import Condition
from conformance.suite import document

_SWITCH = ("on", "off")
_FUNCTION = re.compile(r"(.+\.py):(\w+)(?:,python=(.+))?", re.DOTALL)


def choose(specs: Iterable[str]) -> list[Backend]:
    chosen: dict[str, Backend] = {}
    for spec in list(specs) or DEFAULT:
        for backend in map(resolve, BACKENDS if spec == "all" else [spec]):
            if (first := chosen.setdefault(backend.label, backend)).spec != backend.spec:
                raise InputError(f"{first.spec} and {backend.spec} have the same name; rename one")
    return list(chosen.values())


def resolve(spec: str) -> Backend:
    if match := _FUNCTION.fullmatch(spec):
        return _function(*match.groups())
    if spec.lower().endswith((".yaml", ".yml")):
        return _command(Path(spec))
    if spec.endswith(".py"):
        raise InputError(f"name the function too: -b {spec}:my_kernel")
    return _built_in(spec)


def _interpreter(path: str) -> str:
    if not (found := shutil.which(os.path.expanduser(path))):
        raise InputError(f"python={path}: no such interpreter")
    return os.path.abspath(found)  # not resolved, which would leave its virtual environment


def _built_in(spec: str) -> Backend:
    head, *settings = spec.split(",")
    name, pinned, release = (word.strip() for word in head.lower().partition("=="))
    if name not in BACKENDS:
        raise InputError(unknown("backend", name, [*BACKENDS, "all"]))
    if pinned and release != "latest":
        try:
            Version(release)
        except InvalidVersion:
            raise InputError(f"{spec}: {release!r} is not a version or `latest`") from None
    backend, python = BACKENDS[name], ""
    options = dict(backend.options)
    for setting in settings:
        key, _, value = setting.partition("=")
        known = ["python", *(key for key, default in options.items() if isinstance(default, str))]
        if key not in known:
            raise InputError(f"{spec}: {unknown('option', key, known)}")
        if backend.options.get(key) in _SWITCH and value not in _SWITCH:
            raise InputError(f"{spec}: {key} needs on or off")
        if not value:
            raise InputError(f"{spec}: {key} needs a value")
        if key == "python":
            python = _interpreter(value)
        else:
            options[key] = value
    if python and release:
        raise InputError(f"{spec}: give a release or an interpreter, not both")
    changed = "".join(f",{k}={v}" for k, v in options.items() if v != backend.options[k])
    spec = name + pinned + release + changed + f",python={python}" * bool(python)
    return replace(
        backend, name=name + changed, options=options, release=release, python=python, spec=spec
    )


def _function(file: str, name: str, python: str | None) -> Backend:
    path = Path(file).expanduser().absolute()
    if not path.is_file():
        raise InputError(f"{file}: no such file")
    python = _interpreter(python) if python else ""
    spec = f"{path}:{name}" + f",python={python}" * bool(python)
    options = {"path": str(path), "name": name}
    return replace(
        FUNCTION, name=name, options=options, python=python, digest=_digest(path), spec=spec
    )


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()[:16]


def _command(path: Path) -> Backend:
    root = document.read_one(path, "backend")["backend"]
    nodes = root.fields("backend", ("name", "format", "command", "env", "limits", "version"))
    for key in ("name", "format", "command"):
        if key not in nodes:
            raise root.error(f"the backend has no `{key}`")
    command = nodes["command"]
    with command.blamed():
        words = (
            [
                word.text("each word of the command (quote {program} and the like)")
                for word in command.one_or_more("command")
            ]
            if command.is_list
            else shlex.split(command.text("command"))
        )
    for word in words:
        for name in re.findall(r"(?<!\$)\{(\w+)\}", word):
            if name not in ("program", "inputs", "outputs"):
                raise command.error(unknown("placeholder", name, ("program", "inputs", "outputs")))
            if name == "inputs" and word != "{inputs}":
                raise command.error("{inputs} may become several paths, so it must stand alone")
    env, limits = (nodes[key].fields(key) if key in nodes else {} for key in ("env", "limits"))
    for condition, node in limits.items():
        with node.blamed():
            Condition(condition)
    backend = COMMANDS[nodes["format"].word("format", COMMANDS)]
    return replace(
        backend,
        name=nodes["name"].text("name"),
        limits={
            **backend.limits,
            **{text: node.text("the reason") for text, node in limits.items()},
        },
        options={
            "command": words,
            "folder": str(path.absolute().parent),
            "env": {key: "" if node.value == "" else node.text(key) for key, node in env.items()},
            "version": nodes["version"].text("version") if "version" in nodes else "",
        },
        digest=_digest(path),
        spec=str(path.absolute()),
    )
