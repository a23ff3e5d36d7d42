"""A release, as users write it: a version, `latest`, `nightly`, or any requirements."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.version import InvalidVersion, Version

from conformance.backends.paths import users_path

LATEST, NIGHTLY = "latest", "nightly"

_AND = re.compile(r"\s+\+\s+")  # a bare plus may be part of a version or of `git+https`
_NAMED_LOCATION = re.compile(r"([\w.-]+\s*(?:\[[^\]]*\])?)\s*@\s*(.+)")
_ARCHIVES = (".whl", ".tar.gz", ".zip")
# Over HTTP, a user's name may itself be a token. Over SSH it is needed, and no secret.
_LOGIN = re.compile(r"(?:(?<=http://)|(?<=https://))[^/\s]*@|(?<=://)[^/\s:@]*:[^/\s]*@", re.I)
_LOGIN_FROM_VARIABLES = re.compile(r"([\w.-]+:|\$\{\w+\}:)?\$\{\w+\}@")


def without_passwords(text: str) -> str:
    """`${TOKEN}` stays, as it gives nothing away and lets a stored run be resumed."""
    return _LOGIN.sub(lambda at: at[0] if _LOGIN_FROM_VARIABLES.fullmatch(at[0]) else "", text)


def is_version(text: str) -> bool:
    try:
        Version(text)
    except InvalidVersion:
        return False
    return True


@dataclass(frozen=True)
class Release:
    text: str  # as it was written, less any password
    # What to install, with absolute paths. With none, `text` is a version or a word for one.
    requirements: tuple[str, ...] = field(default=(), repr=False)
    has_relative_path: bool = False


def parse_release(text: str, distribution: str, folder: Path) -> Release:
    """`distribution` is the one that a bare version is of, if any. ValueError for a mistake."""
    text = text.strip()
    parts = _AND.split(text)
    for part in parts:
        is_word = part.lower() in (LATEST, NIGHTLY)
        if not distribution and (is_word or is_version(part)):
            raise ValueError("a release of your own backend names its package, as in mylib==1.2")
        if is_word and len(parts) > 1:
            raise ValueError(f"`{part}` cannot be joined with other requirements")
    if is_version(text) or text.lower() in (LATEST, NIGHTLY):
        return Release(text.lower())
    # Taken as a package's name, a mistyped `latest` would install a stranger's code.
    is_stray_word = re.fullmatch(r"\w*|[\d.]\S*", text) and not _is_location(text)
    if distribution and is_stray_word and text.lower() != distribution:
        raise ValueError(f"{text!r} is not a version, `latest`, `nightly` or a requirement")
    named = [f"{distribution}=={part}" if is_version(part) else part for part in parts]
    requirements = tuple(_requirement(part, folder) for part in named)
    from_the_root = tuple(_requirement(part, Path("/")) for part in named)
    return Release(
        without_passwords(" + ".join(parts)),
        requirements,
        has_relative_path=requirements != from_the_root,
    )


def _is_location(text: str) -> bool:
    return "/" in text or text.lower().endswith(_ARCHIVES)


def _requirement(text: str, folder: Path) -> str:
    if not text.isprintable() or text.startswith("-"):  # uv would read it as an option
        raise ValueError(f"{text!r} is not a requirement")
    if _is_location(text):
        named = _NAMED_LOCATION.fullmatch(text)
        name, location = (f"{named[1].strip()} @ ", named[2]) if named else ("", text)
        if "://" not in location:
            location = (folder / users_path(location)).absolute().as_uri()
        return name + location
    try:
        return str(Requirement(text))
    except InvalidRequirement:
        raise ValueError(f"{text!r} is not a version or a requirement") from None
