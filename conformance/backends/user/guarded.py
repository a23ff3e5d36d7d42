"""Arrays that end at a page which cannot be read, so that reading past one crashes at once."""

from __future__ import annotations

import ctypes
import mmap
from typing import Any

import numpy as np

ALIGNMENT = 16  # NumPy's own. So up to 15 bytes may lie between an array and its guard.


def guarded_copy(array: Any) -> Any:
    length = -(-array.nbytes // ALIGNMENT) * ALIGNMENT
    guard = -(-length // mmap.PAGESIZE) * mmap.PAGESIZE
    memory = mmap.mmap(-1, guard + mmap.PAGESIZE)
    address = ctypes.addressof(ctypes.c_char.from_buffer(memory))
    no_access = 0
    if ctypes.CDLL(None).mprotect(ctypes.c_void_p(address + guard), mmap.PAGESIZE, no_access):
        raise OSError("cannot protect a page of memory")
    copy = np.ndarray(array.shape, array.dtype, memory, guard - length)
    copy[...] = array
    return copy
