"""Cached virtual environments, each with one release of one framework."""

import hashlib
import os
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock
from platformdirs import user_cache_path

from conformance.backends.backend import Backend
from conformance.backends.release import Release, without_passwords
from conformance.backends.route import pinned_version
from conformance.errors import StartError
from conformance.runner.pinning import Pin, pins_of
from conformance.runner.pip_config import PipConfig
from conformance.runner.uv import Installer, pythons, uv

# Building these from source would take hours. Old releases of jax itself have no wheel.
_COMPILED = ("numpy", "scipy", "ml-dtypes", "jaxlib", "apache-tvm", "grpcio", "h5py")


class Environment(NamedTuple):
    python: str
    build: str  # tells apart what the framework's version does not; empty if that says it all


def prepare(backend: Backend, release: Release) -> Environment:
    """The environment that has the release as it is today, installed first if need be."""
    installation = backend.route.installation
    distribution = installation.distribution if installation else ""
    pins = pins_of(release, distribution)
    requirements = [*backend.requirements([pin.requirement for pin in pins]), "numpy", "ml_dtypes"]
    recipe = " ".join([*requirements, *PipConfig().sources])
    for pin in pins:  # what counts is the build, wherever it lies
        if pin.requirement.url and pin.content:
            recipe = recipe.replace(pin.requirement.url, "")
    digest = _short_digest([recipe, *(pin.content for pin in pins if pin.content)])
    cache = Path(
        os.environ.get("CONFORMANCE_CACHE") or user_cache_path("reduce-window-conformance")
    )
    version = pinned_version(pins[0].requirement) or "source"
    folder = cache.absolute() / f"{pins[0].name}-{version}-{digest}"
    cache.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not ((folder / "complete").exists() and (folder / "bin/python").exists()):
            _install(folder, release, pins, requirements)
            (folder / "complete").touch()
    return Environment(str(folder / "bin/python"), _build(pins, distribution))


def _short_digest(texts: Iterable[str]) -> str:
    return hashlib.sha256(without_passwords(" ".join(texts)).encode()).hexdigest()[:8]


def _build(pins: list[Pin], distribution: str) -> str:
    """It leaves out paths, since the shards of a run may have the same wheel in other folders."""
    first, *others = pins
    if not others and first.content:
        return first.content[:8]
    if not others and first.name == distribution:
        return ""
    return _short_digest(pin.content or str(pin.requirement) for pin in pins)


def _install(folder: Path, release: Release, pins: list[Pin], requirements: list[str]) -> None:
    given = {pin.name for pin in pins if pin.requirement.url}
    options = [f"--only-binary={name}" for name in _COMPILED if name not in given]
    options += [f"--refresh-package={pin.name}" for pin in pins if pin.content]
    if any(pin.is_prerelease_from_an_index for pin in pins):
        options.append("--prerelease=allow")  # or a nightly jax would get the released jaxlib
    options += ["--compile-bytecode", f"--python={folder}"]
    installer, reasons = Installer(release.requirements), []
    for python in pythons():
        shutil.rmtree(folder, ignore_errors=True)
        result = uv("venv", "--python", python, folder)
        if not result.returncode:
            result = installer.pip("install", "-r", "-", *options, requirements=requirements)
        if not result.returncode:
            return
        reasons.append(result.stderr.strip())
    shutil.rmtree(folder, ignore_errors=True)
    wanted = release.text if release.requirements else pins[0].requirement
    raise StartError(f"cannot install {wanted} with any Python here:\n{reasons[0]}")
