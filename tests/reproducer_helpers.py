"""What every reproducer must be like."""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path


def assert_is_plain(script, backend):
    lines = script.splitlines()
    assert len(lines) <= (25 if re.fullmatch("jax(-eager|-vmap)?", backend) else 50), script
    has_a_long_text = re.compile(r'"[^"]{60,}"')  # such as a path, which cannot be broken
    assert all(len(line) <= 100 or has_a_long_text.search(line) for line in lines), script
    assert not re.search(r"\bexec\(|base64|import conformance|from conformance", script), script


def by_hand(script):
    """From another folder, and with this package out of reach."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "conformance.py").write_text("raise ImportError('a script must not need it')")
        command = [sys.executable, "-B", script.absolute()]
        environment = {**os.environ, "PYTHONPATH": folder}
        return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
