"""From what follows `-b` to a backend."""

import re
from collections.abc import Collection, Iterable
from dataclasses import replace
from pathlib import Path

from conformance.backends.backend import Backend, Choice, digest_of
from conformance.backends.catalogue import DEFAULT, ROUTES
from conformance.backends.paths import find_interpreter, users_path
from conformance.backends.release import parse_release, without_passwords
from conformance.backends.user.backend_file import read_backend
from conformance.backends.user.routes import function_route
from conformance.errors import InputError, unknown

_SWITCH = ("on", "off")
_ENV = "env."
# A path or a list of flags may hold a comma, so only one in front of `key=` starts a setting.
_NEXT_SETTING = re.compile(r",(?=[\w.]+=)")
_FUNCTION = re.compile(r"(.+\.py):(\w+)", re.DOTALL)
_NAME_AND_REST = re.compile(r"([\w-]*)(\s*)(.*)", re.DOTALL)
# Every backend takes these. Its relative paths count from `folder`.
_SHARED = ("name", "release", "folder")


def choose(specs: Iterable[str]) -> list[Backend]:
    chosen: dict[str, Backend] = {}
    for spec in list(specs) or DEFAULT:
        for backend in map(resolve, expanded(spec)):
            first = chosen.setdefault(backend.target, backend)
            if first.choice.spec != backend.choice.spec:
                both = f"{first.choice.spec} and {backend.choice.spec}"
                raise InputError(f"{both} have the same name; rename one with `,name=NAME`")
    return list(chosen.values())


def expanded(spec: str) -> list[str]:
    return list(ROUTES) if spec == "all" else [spec]


def resolve(spec: str) -> Backend:
    head, *written = _NEXT_SETTING.split(spec)
    settings = dict(setting.split("=", 1) for setting in written)
    folder = users_path(settings.get("folder", "")).absolute()
    try:
        if match := _FUNCTION.fullmatch(head):
            backend = _function(folder, match[1], match[2], settings)
        elif head.lower().endswith((".yaml", ".yml")):
            _check(settings, _SHARED, takes_env=False)
            backend = read_backend(users_path(settings.get("folder", "")) / users_path(head))
        elif head.endswith(".py"):
            raise InputError(f"name the function too: -b {head}:my_kernel")
        else:
            backend = _built_in(folder, head, settings)
        if "release" in settings:
            backend = _with_release(backend, settings["release"], folder)
    except ValueError as error:
        raise InputError(without_passwords(f"{spec}: {error}")) from None
    return _with_shared_settings(backend, settings)


def _with_release(backend: Backend, text: str, folder: Path) -> Backend:
    choice, installation = backend.choice, backend.route.installation
    if choice.release:
        raise ValueError("it has a release already")
    if choice.python:
        raise ValueError("give a release or an interpreter, not both")
    release = parse_release(text, installation.distribution if installation else "", folder)
    if installation:
        name, comma, options = choice.spec.partition(",")
        spec = f"{name}=={release.text}{comma}{options}"
    else:
        spec = f"{choice.spec},release={release.text}"
    if release.has_relative_path:  # it stays relative, so that the target is the same anywhere
        spec += f",folder={folder}"
    return Backend(backend.route, replace(choice, spec=spec, release=release))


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


def _built_in(folder: Path, head: str, settings: dict[str, str]) -> Backend:
    name, space, rest = _NAME_AND_REST.findall(head.strip())[0]
    has_release = rest.startswith(("==", "[", "@", "<", ">", "~=", "!="))
    if name.lower() not in ROUTES or (rest and not has_release and not rest.startswith(",")):
        word = without_passwords(head.partition(",")[0].partition("==")[0].strip().lower())
        raise InputError(unknown("backend", word, [*ROUTES, "all"]))
    route = ROUTES[name.lower()]
    assert route.installation
    defaults = {key: value for key, value in route.options.items() if isinstance(value, str)}
    stray = rest[1:] if rest.startswith(",") else ""
    _check({stray: ""} if stray else settings, ["python", *_SHARED, *defaults])
    python = find_interpreter(settings["python"], folder) if "python" in settings else ""
    options = {key: text for key, text in settings.items() if text != defaults.get(key, text)}
    for key, value in options.items():
        if defaults[key] in _SWITCH and value not in _SWITCH:
            raise ValueError(f"{key} needs on or off")
    words = [route.name, *(f"{key}={value}" for key, value in options.items())]
    if python:
        words.append(f"python={python}")
    backend = Backend(route, Choice(spec=",".join(words), options=options, python=python))
    if not has_release:
        return backend
    # `jax[cuda12]==0.10.2` and `tflite>=2.21` are requirements of the backend's distribution.
    release = rest[2:] if rest.startswith("==") else route.installation.distribution + space + rest
    return _with_release(backend, release, folder)


def _function(folder: Path, file: str, function: str, settings: dict[str, str]) -> Backend:
    _check(settings, ["python", *_SHARED, "takes", "layout"])
    path = folder / users_path(file)
    if not path.is_file():
        raise InputError(f"{file}: no such file")
    kept = {key: text for key, text in settings.items() if key in ("takes", "layout")}
    route = function_route(path, function, **kept)
    if "python" in settings:
        kept["python"] = find_interpreter(settings["python"], folder)
    spec = ",".join([f"{path}:{function}", *(f"{key}={value}" for key, value in kept.items())])
    choice = Choice(spec=spec, python=kept.get("python", ""), digest=digest_of([path]))
    return Backend(route, choice)
