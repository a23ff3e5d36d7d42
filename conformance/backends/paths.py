"""Paths that users write in a backend's settings."""

import os
import shutil
from pathlib import Path


def users_path(text: str) -> Path:
    """With `~` expanded. `Path.expanduser` would raise if the user after it is unknown."""
    return Path(os.path.expanduser(text))


def find_interpreter(path: str, folder: Path) -> str:
    """A bare name is looked for on PATH, and a relative path counts from the folder."""
    command = str(folder / users_path(path)) if "/" in path else path
    if not (found := shutil.which(command)):
        raise ValueError(f"python={path}: no such interpreter")
    return os.path.abspath(found)  # not resolved, which would leave its virtual environment
