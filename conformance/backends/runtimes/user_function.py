"""A user's Python function."""

from __future__ import annotations

import importlib.util
import sys
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from conformance.backends.runtimes.common import Arrays, Run, main_of


@cache
def _module(path: str) -> Any:
    """The file, imported as Python would from the folder that holds it or its package."""
    root = next(folder for folder in Path(path).parents if not (folder / "__init__.py").exists())
    sys.path[:0] = [str(root), str(Path(path).parent)]
    name = ".".join(Path(path).relative_to(root).with_suffix("").parts)
    spec = importlib.util.spec_from_file_location("kernel" if name in sys.modules else name, path)
    assert spec and spec.loader
    sys.modules[spec.name] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def start(path: str, name: str) -> str:
    if not callable(getattr(_module(path), name, None)):
        raise LookupError(f"{path} has no function {name!r}")
    return str(getattr(_module(path), "__version__", ""))


def load(program: str, arguments: Arrays, path: str, name: str) -> Run:
    main, kernel = main_of(program), getattr(_module(path), name)

    def run(arguments: Arrays) -> Arrays:
        results = main(kernel, *arguments)
        return list(map(np.asarray, results if isinstance(results, (list, tuple)) else [results]))

    return run
