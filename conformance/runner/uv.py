"""Calling uv, with pip's configuration, and with no password on any command line."""

import base64
import os
import re
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from urllib.parse import unquote

from uv import find_uv_bin

from conformance.backends.release import without_passwords
from conformance.errors import StartError
from conformance.runner.pip_config import PipConfig
from conformance.runner.server import die_with_parent

Finished = subprocess.CompletedProcess[str]

_VARIABLE = re.compile(r"\$\{(\w+)\}")
_GIT_LOGIN = re.compile(r"git\+(?P<scheme>https?://)(?P<login>[^/\s]*)@(?P<host>[^/\s]+)")


def uv(*arguments: str | Path, env: dict[str, str] | None = None, stdin: str = "") -> Finished:
    return subprocess.run(
        [find_uv_bin(), "--quiet", "--color=never", *arguments],
        env=dict(os.environ) | PipConfig().environment | (env or {}),
        input=stdin,
        capture_output=True,
        text=True,
        preexec_fn=die_with_parent,
    )


def pythons() -> Iterator[str]:
    """This interpreter first; a release may need an older or a newer one."""
    yield sys.executable
    pyenv = Path(os.environ.get("PYENV_ROOT", "~/.pyenv")).expanduser()
    ours = sys.version_info.minor
    others = [minor for minor in range(9, 16) if minor != ours]
    for minor in sorted(others, key=lambda minor: (abs(minor - ours), -minor)):  # nearest first
        installed = [str(path) for path in pyenv.glob(f"versions/3.{minor}.*/bin/python")]
        if not installed:
            installed = uv("python", "find", "--system", f"3.{minor}").stdout.splitlines()
        yield from installed[:1]


class Installer:
    """`uv pip`, logged in wherever the addresses of the given requirements say."""

    def __init__(self, requirements: Sequence[str] = ()) -> None:
        text = "\n".join(requirements)
        self._env = _git_logins(_expanded(text))
        self._variables = [name for name in _VARIABLE.findall(text) if os.environ[name]]

    def pip(self, *arguments: str | Path, requirements: Sequence[str]) -> Finished:
        """The requirements are given on standard input, which `-` among the arguments names."""
        text = _GIT_LOGIN.sub(r"git+\g<scheme>\g<host>", _expanded("\n".join(requirements)))
        finished = uv("pip", *arguments, *PipConfig().arguments, env=self._env, stdin=text)
        for name in self._variables:
            finished.stderr = finished.stderr.replace(os.environ[name], f"${{{name}}}")
        finished.stderr = without_passwords(finished.stderr).strip()
        return finished


def _expanded(text: str) -> str:
    try:
        return _VARIABLE.sub(lambda variable: os.environ[variable[1]], text)
    except KeyError as unset:
        raise StartError(f"the release needs the environment variable {unset}") from None


def _git_logins(text: str) -> dict[str, str]:
    """Git's settings, as variables. uv would put a login in an address on git's command line."""
    env = {}
    first = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
    logins = {url["scheme"] + url["host"]: url["login"] for url in _GIT_LOGIN.finditer(text)}
    for number, (server, login) in enumerate(logins.items(), first):
        user, _, password = login.partition(":")
        encoded = base64.b64encode(unquote(f"{user}:{password}").encode()).decode()
        env[f"GIT_CONFIG_KEY_{number}"] = f"http.{server}/.extraHeader"
        env[f"GIT_CONFIG_VALUE_{number}"] = f"Authorization: Basic {encoded}"
        env["GIT_CONFIG_COUNT"] = str(number + 1)
    return env
