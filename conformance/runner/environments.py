"""Cached virtual environments, each with one release of one framework."""

import hashlib
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from filelock import FileLock
from packaging.version import Version
from platformdirs import user_cache_path
from uv import find_uv_bin

from conformance.backends.route import Installation
from conformance.errors import StartError
from conformance.runner.pip_config import PipConfig
from conformance.runner.server import die_with_parent

# Building these from source would take hours. Old releases of jax itself have no wheel.
_COMPILED = "numpy,scipy,ml_dtypes,jaxlib,apache-tvm,grpcio,h5py"


def interpreter(installation: Installation, release: str) -> str:
    """The Python that has that release, installed first if need be."""
    if release == "latest":
        release = _newest(installation.distribution)
    requirements = [*installation.requirements(release), "numpy", "ml_dtypes"]
    recipe = " ".join([*requirements, *PipConfig().sources])
    digest = hashlib.sha256(recipe.encode()).hexdigest()[:8]
    cache = Path(
        os.environ.get("CONFORMANCE_CACHE") or user_cache_path("reduce-window-conformance")
    )
    folder = cache.absolute() / f"{installation.distribution}-{release}-{digest}"
    cache.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not ((folder / "complete").exists() and (folder / "bin/python").exists()):
            _install(folder, requirements)
            (folder / "complete").touch()
    return str(folder / "bin/python")


def _uv(*arguments: str | Path, stdin: str = "") -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [find_uv_bin(), "--quiet", "--color=never", *arguments],
        env=dict(os.environ) | PipConfig().environment,
        input=stdin,
        capture_output=True,
        text=True,
        preexec_fn=die_with_parent,
    )


def _pythons() -> list[str]:
    """This interpreter first; a release may need an older or a newer one."""
    pyenv = Path(os.environ.get("PYENV_ROOT", "~/.pyenv")).expanduser()
    found = [sys.executable]
    ours = sys.version_info.minor
    others = [minor for minor in range(9, 16) if minor != ours]
    for minor in sorted(others, key=lambda minor: (abs(minor - ours), -minor)):  # nearest first
        installed = [str(path) for path in pyenv.glob(f"versions/3.{minor}.*/bin/python")]
        if not installed:
            installed = _uv("python", "find", "--system", f"3.{minor}").stdout.splitlines()
        found += installed[:1]
    return found


def _newest(name: str) -> str:
    releases, reason = [], ""
    for python in _pythons():
        options = ("--no-deps", "--no-header", "--only-binary=:all:", *PipConfig().arguments)
        resolved = _uv("pip", "compile", "-", "--python", python, *options, stdin=name)
        releases += re.findall(rf"^{name}==(\S+)", resolved.stdout, re.MULTILINE)
        reason = reason or resolved.stderr
    if not releases:
        raise StartError(f"cannot find a release of {name}:\n{reason.strip()}")
    return str(max(releases, key=Version))


def _install(folder: Path, requirements: list[str]) -> None:
    reasons = []
    for python in _pythons():
        shutil.rmtree(folder, ignore_errors=True)
        result = _uv("venv", "--python", python, folder)
        if not result.returncode:
            options = ("--python", folder, f"--only-binary={_COMPILED}", "--compile-bytecode")
            result = _uv("pip", "install", *options, *PipConfig().arguments, *requirements)
        if not result.returncode:
            return
        reasons.append(result.stderr.strip())
    shutil.rmtree(folder, ignore_errors=True)
    raise StartError(f"cannot install {requirements[0]} with any Python here:\n{reasons[0]}")
