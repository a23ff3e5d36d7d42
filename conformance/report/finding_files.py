"""The files in a finding's folder, which a copy of a run may lack."""

from pathlib import Path


def text_of(root: Path, path: str | None) -> str:
    """Empty if the finding has no such file, or if it is gone."""
    if not path or not (root / path).is_file():
        return ""
    return (root / path).read_text(encoding="utf-8", errors="replace")
