"""Messages between the parent and a worker, whose Python and NumPy may be other releases."""

from __future__ import annotations

import io
import pickle
from enum import Enum, auto
from importlib import import_module
from typing import Any

import numpy as np

from conformance.backends.worker_side import BadResultError


class Reply(Enum):
    """How a request ended: with a value, or with one of these kinds of exception."""

    VALUE = auto()
    NOT_IMPLEMENTED = auto()
    BAD_RESULT = auto()
    OUT_OF_MEMORY = auto()
    FAILED_ASSERTION = auto()  # of a script's own; one in a framework is an error like any other
    OTHER_ERROR = auto()


_REPLIES = {
    NotImplementedError: Reply.NOT_IMPLEMENTED,
    BadResultError: Reply.BAD_RESULT,
    MemoryError: Reply.OUT_OF_MEMORY,
}


def reply_for(error: Exception) -> Reply:
    kinds = (reply for exception, reply in _REPLIES.items() if isinstance(error, exception))
    return next(kinds, Reply.OTHER_ERROR)


def _array(dtype: str, shape: tuple[int, ...], data: bytes) -> Any:
    element = dtype if dtype in np.sctypeDict else getattr(import_module("ml_dtypes"), dtype)
    return np.frombuffer(data, element).reshape(shape).copy()


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        if not isinstance(value, np.ndarray):
            return NotImplemented
        if value.dtype.kind not in "biufc" and value.dtype.type.__module__ != "ml_dtypes":
            raise BadResultError(f"a result must be an array of numbers, not of {value.dtype}")
        native = value if value.dtype.isnative else value.astype(value.dtype.newbyteorder())
        return _array, (value.dtype.name, value.shape, native.tobytes())


def encode(message: Any) -> bytes:
    buffer = io.BytesIO()
    _Pickler(buffer, protocol=4).dump(message)
    return buffer.getvalue()
