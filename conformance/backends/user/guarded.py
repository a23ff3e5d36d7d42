"""Inputs that end at a guard, so that going past one crashes at once."""

from __future__ import annotations

import ctypes
import mmap
from typing import Any

import numpy as np

ALIGNMENT = 16  # NumPy's own. So up to 15 bytes may lie between an array and its guard.
GUARD_BYTES = 1 << 20  # a kernel may be a whole row or image too far
LIBC = ctypes.CDLL(None)


def guarded_copy(array: Any, readable: bool) -> Any:
    """A guard that is `readable` stops only writes."""
    length = -(-array.nbytes // ALIGNMENT) * ALIGNMENT
    guard = -(-length // mmap.PAGESIZE) * mmap.PAGESIZE
    memory = mmap.mmap(-1, guard + GUARD_BYTES, mmap.MAP_PRIVATE)
    address = ctypes.addressof(ctypes.c_char.from_buffer(memory))
    access = mmap.PROT_READ if readable else 0
    if LIBC.mprotect(ctypes.c_void_p(address + guard), GUARD_BYTES, access):
        raise OSError("cannot protect a page of memory")
    copy = np.ndarray(array.shape, array.dtype, memory, guard - length)
    copy[...] = array
    return copy
