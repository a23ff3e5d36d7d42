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

from conformance.backends.user.guarded import LIBC, guarded_copy
from conformance.backends.user.watched import Watch
from conformance.backends.worker_side import Arrays, BadResultError, Run, main_of

KEYWORDS = {
    "window": (
        *("inputs", "inits", "reducer", "window_dimensions", "window_strides"),
        *("padding", "base_dilations", "window_dilations"),
    ),
    "pool": (
        *("x", "reducer", "window", "stride", "padding", "dilation"),
        *("ceil_mode", "count_include_pad", "quantization"),
    ),
}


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


def _misfit(kernel: Any, keywords: tuple[str, ...]) -> str:
    """Why the function cannot be called with these keywords, if it cannot."""
    try:
        with contextlib.suppress(ValueError):  # a compiled function may state no signature
            inspect.signature(kernel, follow_wrapped=False).bind(**dict.fromkeys(keywords))
    except TypeError as error:
        return str(error)
    return ""


def start(path: str, name: str, takes: str, version: str, **_: Any) -> str:
    if not callable(kernel := getattr(_module(path), name, None)):
        raise LookupError(f"{path} has no function {name!r}")
    if cause := _misfit(kernel, KEYWORDS[takes]):
        if not _misfit(kernel, KEYWORDS["pool"]):
            raise TypeError(f"{name} takes a pool's keywords; add `takes=pool,layout=NHWC` or NCHW")
        raise TypeError(f"{name} must take the keywords {', '.join(KEYWORDS[takes])}: {cause}")
    return version or str(getattr(_module(path), "__version__", ""))


def load(
    program: str, arguments: Arrays, path: str, name: str, may_overread: bool = False, **_: Any
) -> Run:
    main, kernel = main_of(program), getattr(_module(path), name)
    # AddressSanitizer watches memory to the byte, and says which line is at fault.
    is_sanitized = hasattr(LIBC, "__asan_init")

    def watched_kernel(**op: Any) -> Any:
        with Watch() as watch:
            results = kernel(**op)
        if overrun := watch.overrun():
            raise BadResultError(
                f"the function wrote past the end of an array (by {overrun} bytes)"
            )
        return results

    def checked_kernel(**op: Any) -> Any:
        lists = [key for key in ("inputs", "inits") if key in op]
        given = {f"{key}[{n}]": x for key in lists for n, x in enumerate(op[key])}
        if not lists:
            given["x"] = op["x"]
        before = {label: array.tobytes() for label, array in given.items()}
        results = (kernel if is_sanitized else watched_kernel)(**op)
        for label, array in given.items():
            if array.tobytes() != before[label]:
                raise BadResultError(f"the function overwrote its caller's {label}")
        return results

    def run(arguments: Arrays) -> Arrays:
        copies = [x.copy() if is_sanitized else guarded_copy(x, may_overread) for x in arguments]
        results = main(checked_kernel, *copies)
        return list(map(np.asarray, results if isinstance(results, (list, tuple)) else [results]))

    return run
