"""Small git repositories, made for a test."""

import os
import subprocess
from pathlib import Path

from helpers import write

NO_USER_SETTINGS = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_SYSTEM": os.devnull}


def git(folder, *arguments):
    command = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", *arguments]
    env = os.environ | NO_USER_SETTINGS
    return subprocess.check_output(command, cwd=folder, env=env, text=True).strip()


def commit(folder, files):
    """Commit the files on `main`, in a new repository if need be, and return the commit."""
    if not Path(folder).exists():
        git(".", "init", "--quiet", "--initial-branch=main", folder)
    for name, text in files.items():
        write(Path(folder, name), text)
    git(folder, "add", *files)
    git(folder, "commit", "--quiet", "--allow-empty", "--message=change")
    return git(folder, "rev-parse", "HEAD")
