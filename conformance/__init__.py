"""A conformance harness for reduce_window.

Names are imported on first use: worker processes and `--help` load this module too.
"""

from __future__ import annotations

from importlib import import_module
from typing import Any

_HOMES = {
    "api.runs": ("run", "check", "fuzz", "resume", "merge", "results"),
    "api.catalogue": ("list_cases", "list_backends"),
    "api.emitting": ("emit",),
    "api.importing": ("import_cases", "import_jax"),
    "api.comparing": ("diff",),
    "api.bisecting": ("bisect",),
    "api.schemas": ("schema",),
    "errors": ("InputError", "StartError"),
    "backends.tvm.tflite_importer": ("from_tflite", "ReduceWindowConverter"),
}


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [name for names in _HOMES.values() for name in names]
