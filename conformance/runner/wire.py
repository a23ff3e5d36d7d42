"""Messages between the parent and a worker, whose Python and NumPy may be other releases."""

from __future__ import annotations

import io
import pickle
from typing import Any

import ml_dtypes
import numpy as np

from conformance.backends.runtimes.common import BadResultError


def _array(dtype: str, shape: tuple[int, ...], data: bytes) -> Any:
    return np.frombuffer(data, getattr(ml_dtypes, dtype, dtype)).reshape(shape).copy()


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        if not isinstance(value, np.ndarray):
            return NotImplemented
        if value.dtype.kind not in "biufc" and not hasattr(ml_dtypes, value.dtype.name):
            raise BadResultError(f"a result must be an array of numbers, not of {value.dtype}")
        native = value if value.dtype.isnative else value.astype(value.dtype.newbyteorder())
        return _array, (value.dtype.name, value.shape, native.tobytes())


def encode(message: Any) -> bytes:
    buffer = io.BytesIO()
    _Pickler(buffer, protocol=4).dump(message)
    return buffer.getvalue()
