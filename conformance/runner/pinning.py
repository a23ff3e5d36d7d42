"""Which builds a release stands for today. A wheel may be rebuilt, and a branch may move."""

import hashlib
import re
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlparse
from urllib.request import url2pathname

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from conformance.backends.release import LATEST, NIGHTLY, Release
from conformance.backends.route import pinned_version
from conformance.errors import StartError
from conformance.runner.pip_config import PipConfig
from conformance.runner.uv import Installer, pythons

_COMPILE = ("compile", "-", "--no-deps", "--no-header", "--no-annotate", "--refresh")


class Pin(NamedTuple):
    requirement: Requirement  # of one version, one commit or one file
    content: str  # a commit or a file's digest; empty where the version says it all

    @property
    def name(self) -> str:
        return canonicalize_name(self.requirement.name)

    @property
    def is_prerelease_from_an_index(self) -> bool:
        version = pinned_version(self.requirement)
        return not self.requirement.url and version is not None and version.is_prerelease


def pins_of(release: Release, distribution: str) -> list[Pin]:
    if release.requirements:
        return _resolved(release)
    is_newest = release.text in (LATEST, NIGHTLY)
    version = _newest(distribution, release.text == NIGHTLY) if is_newest else release.text
    return [_pin(f"{distribution}=={version}")]


def _newest(name: str, prereleases: bool) -> str:
    versions: list[Version] = []
    reason = ""
    options = ["--only-binary=:all:", *(["--prerelease=allow"] if prereleases else [])]
    for python in pythons():
        resolved = Installer().pip(*_COMPILE, "--python", python, *options, requirements=[name])
        versions += map(Version, re.findall(rf"^{name}==(\S+)", resolved.stdout, re.MULTILINE))
        reason = reason or resolved.stderr
    if not versions:
        raise StartError(f"cannot find a release of {name}:\n{reason}")
    newest = max(versions)
    if prereleases and not newest.is_prerelease:
        warnings.warn(f"pip's sources have no nightly build of {name} after {newest}", stacklevel=1)
    return str(newest)


def _resolved(release: Release) -> list[Pin]:
    for requirement in release.requirements:
        if (path := _local_path(requirement.rpartition(" @ ")[2])) and path.is_dir():
            raise StartError(f"{path} is a folder; build a wheel, or give git+{path.as_uri()}")
    installer, reasons = Installer(release.requirements), []
    for python in pythons():
        options = ("--python", python, "--no-strip-extras", "--generate-hashes")
        resolved = installer.pip(*_COMPILE, *options, requirements=release.requirements)
        if not resolved.returncode:
            lines = resolved.stdout.replace("\\\n", " ").splitlines()
            if not lines:
                raise StartError(f"{release.text} asks for nothing on this machine")
            return [_pin(*line.split("--hash=sha256:")[:2]) for line in lines]
        reasons.append(resolved.stderr)
    raise StartError(f"cannot find {release.text}:\n{reasons[0]}")


def _local_path(address: str) -> Path | None:
    return Path(url2pathname(urlparse(address).path)) if address.startswith("file:") else None


def _pin(text: str, sha256: str = "") -> Pin:
    requirement = Requirement(text.strip())
    if not requirement.url:
        return Pin(requirement, _digest(_unreleased_wheels(requirement)))
    if requirement.url.startswith("git+"):
        return Pin(requirement, urlparse(requirement.url).path.rpartition("@")[2])
    return Pin(requirement, sha256.strip())


def _unreleased_wheels(requirement: Requirement) -> list[Path]:
    """Its wheels in pip's `find-links` folders, unless it is a release, which does not change."""
    version = pinned_version(requirement)
    if not version or not (version.is_prerelease or version.local):
        return []
    start = f"{canonicalize_name(requirement.name).replace('-', '_')}-{version}"
    folders = [_local_path(place) or Path(place) for place in PipConfig().locations("find-links")]
    wheels = (wheel for folder in folders for wheel in sorted(folder.glob("*.whl")))
    return [wheel for wheel in wheels if wheel.name.lower().startswith((f"{start}-", f"{start}+"))]


def _digest(files: Sequence[Path]) -> str:
    digest = hashlib.sha256()
    for file in files:
        digest.update(file.read_bytes())
    return digest.hexdigest() if files else ""
