"""From what follows `-b` to a backend."""

import hashlib
import os
import re
import shutil
from collections.abc import Iterable
from pathlib import Path

from packaging.version import InvalidVersion, Version

from conformance.backends.backend import Backend, Choice
from conformance.backends.catalogue import DEFAULT, ROUTES
from conformance.backends.route import Route
from conformance.backends.user.routes import command_route, function_route
from conformance.errors import InputError, unknown

_SWITCH = ("on", "off")
_FUNCTION = re.compile(r"(.+\.py):(\w+)(?:,python=(.+))?", re.DOTALL)


def choose(specs: Iterable[str]) -> list[Backend]:
    chosen: dict[str, Backend] = {}
    for spec in list(specs) or DEFAULT:
        for backend in map(resolve, ROUTES if spec == "all" else [spec]):
            first = chosen.setdefault(backend.target, backend)
            if first.choice.spec != backend.choice.spec:
                both = f"{first.choice.spec} and {backend.choice.spec}"
                raise InputError(f"{both} have the same name; rename one")
    return list(chosen.values())


def resolve(spec: str) -> Backend:
    if match := _FUNCTION.fullmatch(spec):
        return _function(*match.groups())
    if spec.lower().endswith((".yaml", ".yml")):
        file = Path(spec)
        return Backend(command_route(file), Choice(spec=str(file.absolute()), digest=_digest(file)))
    if spec.endswith(".py"):
        raise InputError(f"name the function too: -b {spec}:my_kernel")
    return _built_in(spec)


def _built_in(spec: str) -> Backend:
    head, *settings = spec.split(",")
    name, pinned, release = (word.strip() for word in head.lower().partition("=="))
    if name not in ROUTES:
        raise InputError(unknown("backend", name, [*ROUTES, "all"]))
    if pinned and release != "latest":
        try:
            Version(release)
        except InvalidVersion:
            raise InputError(f"{spec}: {release!r} is not a version or `latest`") from None
    route = ROUTES[name]
    given = dict(_setting(spec, route, setting) for setting in settings)
    python = _interpreter(given.pop("python")) if "python" in given else ""
    if python and release:
        raise InputError(f"{spec}: give a release or an interpreter, not both")
    options = {key: value for key, value in given.items() if value != route.options[key]}
    words = [name + pinned + release, *(f"{key}={value}" for key, value in options.items())]
    if python:
        words.append(f"python={python}")
    choice = Choice(spec=",".join(words), options=options, release=release, python=python)
    return Backend(route, choice)


def _setting(spec: str, route: Route, setting: str) -> tuple[str, str]:
    key, _, value = setting.partition("=")
    known = ["python", *(key for key, default in route.options.items() if isinstance(default, str))]
    if key not in known:
        raise InputError(f"{spec}: {unknown('option', key, known)}")
    if route.options.get(key) in _SWITCH and value not in _SWITCH:
        raise InputError(f"{spec}: {key} needs on or off")
    if not value:
        raise InputError(f"{spec}: {key} needs a value")
    return key, value


def _function(file: str, name: str, python: str | None) -> Backend:
    path = Path(file).expanduser().absolute()
    if not path.is_file():
        raise InputError(f"{file}: no such file")
    python = _interpreter(python) if python else ""
    spec = f"{path}:{name},python={python}" if python else f"{path}:{name}"
    choice = Choice(spec=spec, python=python, digest=_digest(path))
    return Backend(function_route(path, name), choice)


def _interpreter(path: str) -> str:
    if not (found := shutil.which(os.path.expanduser(path))):
        raise InputError(f"python={path}: no such interpreter")
    return os.path.abspath(found)  # not resolved, which would leave its virtual environment


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()[:16]
