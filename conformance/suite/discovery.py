"""Which files are case files."""

import os
from difflib import get_close_matches
from pathlib import Path

from conformance.errors import InputError
from conformance.suite import document

_TELLING_KEYS = {"reducer", "window_dimensions"}


def corpus_folder() -> Path:
    """The wheel holds the corpus inside the package; a checkout holds it alongside."""
    package = Path(__file__).parents[1]
    return package / "cases" if (package / "cases").is_dir() else package.parent / "cases"


def is_run_folder(path: Path) -> bool:
    return (path / "results.jsonl").exists()


def is_searched_for(file: Path) -> bool:
    """Whether a search of the file's folder takes it."""
    return file.suffix.lower() in (".yaml", ".yml") and not file.name.startswith(".")


def case_files(path: Path) -> list[Path]:
    """The file itself, or the YAML files below a folder.

    Links are followed. Hidden files and folders are left out, and so are earlier runs.
    """
    if not path.is_dir():
        return [path]

    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename}: {error.strerror}")

    files, visited = [], set()
    for name, subfolders, names in os.walk(path, onerror=refuse, followlinks=True):
        folder = Path(name)
        if folder.resolve() in visited or (folder != path and is_run_folder(folder)):
            subfolders.clear()
            continue
        visited.add(folder.resolve())
        subfolders[:] = sorted(sub for sub in subfolders if not sub.startswith("."))
        for file in (folder / name for name in names):
            if is_searched_for(file):
                files.append(file)
            elif file.is_symlink() and not file.exists() and not file.suffix:
                raise InputError(f"{file}: a link that leads nowhere; it may be a folder of cases")
    if not files:
        raise InputError(f"{path}: the folder holds no .yaml file")
    return sorted(files)


def is_meant_as_cases(file: Path) -> bool:
    """Tells a case file, even a faulty one, from a project's other YAML."""
    try:
        roots = document.roots(file)
    except InputError:
        # UTF-16 has a zero byte beside each letter.
        return not file.is_file() or b"cases" in file.read_bytes().replace(b"\0", b"")
    first_items = [root.value[0] for root in roots if root.is_list and root.value]
    if any(isinstance(item, dict) and item.keys() & _TELLING_KEYS for item in first_items):
        return True  # a bare list of cases
    keys = [key.lower() for root in roots if root.is_mapping for key in root.value]
    return bool(get_close_matches("cases", keys, cutoff=0.8))
