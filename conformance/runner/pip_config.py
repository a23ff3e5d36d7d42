"""The user's pip configuration, told to uv, which does not read it."""

import ast
import os
import subprocess
import sys
from functools import cache
from urllib.parse import urlparse
from urllib.request import url2pathname

from conformance.errors import StartError

_SECTIONS = ("global", "install", ":env:")  # a later one overrides an earlier one
_VARIABLES = {
    "index-url": "UV_INDEX_URL",
    "trusted-host": "UV_INSECURE_HOST",
    "cert": "SSL_CERT_FILE",
    "client-cert": "SSL_CLIENT_CERT",
    "proxy": "ALL_PROXY",
    "keyring-provider": "UV_KEYRING_PROVIDER",
}


class PipConfig:
    def __init__(self) -> None:
        self._options = _pip_options(tuple(os.environ.items()))

    @property
    def arguments(self) -> list[str]:
        no_index = self._options.get("no-index", "").lower() in ("1", "true", "yes", "on")
        return ["--no-index"] if no_index else []

    @property
    def environment(self) -> dict[str, str]:
        """An address may hold a password, which a command line would show to other users."""
        variables = {name: self._options.get(key, "") for key, name in _VARIABLES.items()}
        if variables["UV_KEYRING_PROVIDER"] != "subprocess":  # the only one that uv has
            del variables["UV_KEYRING_PROVIDER"]
        variables["UV_INSECURE_HOST"] = " ".join(variables["UV_INSECURE_HOST"].split())
        variables["UV_FIND_LINKS"] = ",".join(self.locations("find-links"))
        if extra := self.locations("extra-index-url"):
            variables["UV_EXTRA_INDEX_URL"] = " ".join(extra)
            variables["UV_INDEX_STRATEGY"] = "unsafe-best-match"  # as pip chooses among indexes
        return {name: value for name, value in variables.items() if value}

    @property
    def sources(self) -> list[str]:
        """Where packages come from. Another source may give another build of a release."""
        keys = ("index-url", "extra-index-url", "find-links")
        return [location for key in keys for location in self._options.get(key, "").split()]

    def locations(self, key: str) -> list[str]:
        """pip passes over a folder that does not exist, where uv would fail."""

        def exists(location: str) -> bool:
            address = urlparse(location)
            is_remote = address.scheme in ("http", "https")
            return is_remote or os.path.exists(url2pathname(address.path))

        locations = map(os.path.expanduser, self._options.get(key, "").split())
        return [location for location in locations if exists(location)]


@cache
def _pip_options(environment: tuple[tuple[str, str], ...]) -> dict[str, str]:
    command = [sys.executable, "-P", "-m", "pip", "config", "list"]
    listed = subprocess.run(command, env=dict(environment), capture_output=True, text=True)
    if listed.returncode:
        raise StartError(f"cannot read pip's configuration: {listed.stdout}{listed.stderr}".strip())
    pairs = [line.split("=", 1) for line in listed.stdout.splitlines()]
    return {
        key.removeprefix(f"{section}."): ast.literal_eval(value)
        for section in _SECTIONS
        for key, value in pairs
        if key.startswith(f"{section}.")
    }
