"""A user's Python function."""

from __future__ import annotations

import contextlib
import importlib.util
import inspect
import sys
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from conformance.backends.worker_side import Arrays, BadResultError, Run, main_of

KEYWORDS = (
    *("inputs", "inits", "reducer", "window_dimensions", "window_strides"),
    *("padding", "base_dilations", "window_dilations"),
)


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
    if not callable(kernel := getattr(_module(path), name, None)):
        raise LookupError(f"{path} has no function {name!r}")
    try:
        with contextlib.suppress(ValueError):  # a compiled function may state no signature
            inspect.signature(kernel, follow_wrapped=False).bind(**dict.fromkeys(KEYWORDS))
    except TypeError as error:
        raise TypeError(f"{name} must take the keywords {', '.join(KEYWORDS)}: {error}") from None
    return str(getattr(_module(path), "__version__", ""))


def load(program: str, arguments: Arrays, path: str, name: str) -> Run:
    main, kernel = main_of(program), getattr(_module(path), name)

    def checked_kernel(**op: Any) -> Any:
        given = {f"{key}[{n}]": x for key in ("inputs", "inits") for n, x in enumerate(op[key])}
        before = {label: array.tobytes() for label, array in given.items()}
        results = kernel(**op)
        for label, array in given.items():
            if array.tobytes() != before[label]:
                raise BadResultError(f"the function overwrote its caller's {label}")
        return results

    def run(arguments: Arrays) -> Arrays:
        results = main(checked_kernel, *arguments)
        return list(map(np.asarray, results if isinstance(results, (list, tuple)) else [results]))

    return run
