"""From what follows `-b` to a backend."""

import re
from collections.abc import Collection, Iterable
from dataclasses import replace
from pathlib import Path

from packaging.version import InvalidVersion, Version

from conformance.backends.backend import Backend, Choice, digest_of, find_interpreter
from conformance.backends.catalogue import DEFAULT, ROUTES
from conformance.backends.user.backend_file import read_backend
from conformance.backends.user.routes import function_route
from conformance.errors import InputError, unknown

_SWITCH = ("on", "off")
_ENV = "env."
# A path or a list of flags may hold a comma, so only one in front of `key=` starts a setting.
_NEXT_SETTING = re.compile(r",(?=[\w.]+=)")
_FUNCTION = re.compile(r"(.+\.py):(\w+)", re.DOTALL)


def choose(specs: Iterable[str]) -> list[Backend]:
    chosen: dict[str, Backend] = {}
    for spec in list(specs) or DEFAULT:
        for backend in map(resolve, ROUTES if spec == "all" else [spec]):
            first = chosen.setdefault(backend.target, backend)
            if first.choice.spec != backend.choice.spec:
                both = f"{first.choice.spec} and {backend.choice.spec}"
                raise InputError(f"{both} have the same name; rename one with `,name=NAME`")
    return list(chosen.values())


def resolve(spec: str) -> Backend:
    head, *written = _NEXT_SETTING.split(spec)
    settings = dict(setting.split("=", 1) for setting in written)
    try:
        if match := _FUNCTION.fullmatch(head):
            backend = _function(Path(match[1]), match[2], settings)
        elif head.lower().endswith((".yaml", ".yml")):
            _check(settings, ["name"], takes_env=False)
            backend = read_backend(Path(head))
        elif head.endswith(".py"):
            raise InputError(f"name the function too: -b {head}:my_kernel")
        else:
            backend = _built_in(head, settings)
    except ValueError as error:
        raise InputError(f"{spec}: {error}") from None
    return _with_shared_settings(backend, settings)


def _check(settings: dict[str, str], known: Collection[str], takes_env: bool = True) -> None:
    for key, value in settings.items():
        if takes_env and key.startswith(_ENV) and key != _ENV:
            continue
        if key not in known:
            raise ValueError(unknown("option", key, [*known, "env.NAME"] if takes_env else known))
        if not value:
            raise ValueError(f"{key} needs a value")
    if not re.fullmatch(r"[\w.+-]+", settings.get("name", "any")):
        raise ValueError("a name may hold letters, digits, and . _ + -")


def _with_shared_settings(backend: Backend, settings: dict[str, str]) -> Backend:
    shared = {key: text for key, text in settings.items() if key == "name" or key.startswith(_ENV)}
    choice, name = backend.choice, settings.get("name", "")
    choice = replace(
        choice,
        spec=",".join([choice.spec, *(f"{key}={text}" for key, text in shared.items())]),
        name=name or choice.name,
        env={**choice.env, **{k.removeprefix(_ENV): v for k, v in shared.items() if k != "name"}},
    )
    # A framework keeps its known issues under any name. A user's rules go by the new one.
    route = backend.route if backend.built_in or not name else replace(backend.route, name=name)
    return Backend(route, choice)


def _built_in(head: str, settings: dict[str, str]) -> Backend:
    head, _, stray = head.partition(",")
    name, pinned, release = (word.strip() for word in head.lower().partition("=="))
    if name not in ROUTES:
        raise InputError(unknown("backend", name, [*ROUTES, "all"]))
    if pinned and release != "latest":
        try:
            Version(release)
        except InvalidVersion:
            raise ValueError(f"{release!r} is not a version or `latest`") from None
    route = ROUTES[name]
    defaults = {key: value for key, value in route.options.items() if isinstance(value, str)}
    _check({stray: ""} if stray else settings, ["python", "name", *defaults])
    python = find_interpreter(settings["python"]) if "python" in settings else ""
    if python and release:
        raise ValueError("give a release or an interpreter, not both")
    options = {key: text for key, text in settings.items() if text != defaults.get(key, text)}
    for key, value in options.items():
        if defaults[key] in _SWITCH and value not in _SWITCH:
            raise ValueError(f"{key} needs on or off")
    words = [name + pinned + release, *(f"{key}={value}" for key, value in options.items())]
    if python:
        words.append(f"python={python}")
    choice = Choice(spec=",".join(words), options=options, release=release, python=python)
    return Backend(route, choice)


def _function(file: Path, function: str, settings: dict[str, str]) -> Backend:
    _check(settings, ["python", "name", "takes", "layout"])
    path = file.expanduser().absolute()
    if not path.is_file():
        raise InputError(f"{file}: no such file")
    kept = {key: text for key, text in settings.items() if key in ("takes", "layout")}
    route = function_route(path, function, **kept)
    if "python" in settings:
        kept["python"] = find_interpreter(settings["python"])
    spec = ",".join([f"{path}:{function}", *(f"{key}={value}" for key, value in kept.items())])
    choice = Choice(spec=spec, python=kept.get("python", ""), digest=digest_of([path]))
    return Backend(route, choice)
