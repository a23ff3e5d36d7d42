"""Watching the first arrays that a function allocates. Its result is usually one of them.

A write past such an array would damage the heap, and crash some later call. Here it lands in a
margin, where it is seen at once. And `np.empty` gives the same bytes every time, so an element that
is never written is wrong every time. This uses NumPy's C interface for allocators, NEP 49.
"""

from __future__ import annotations

import ctypes
import sys
from ctypes import CFUNCTYPE, PYFUNCTYPE, c_char, c_char_p, c_size_t, c_void_p, py_object
from importlib import import_module
from typing import Any

import numpy as np

from conformance.backends.worker_side import FILLER

_ARRAYS_WATCHED = 16  # the rest are NumPy's to allocate, which is much quicker
_LEAST_MARGIN = 4096
_MOST_MARGIN = 1 << 20
_SET_HANDLER = 304  # PyDataMem_SetHandler's place in NumPy's table of functions
_CAPSULE_NAME = b"mem_handler"

_Malloc = CFUNCTYPE(c_void_p, c_void_p, c_size_t)
_Calloc = CFUNCTYPE(c_void_p, c_void_p, c_size_t, c_size_t)
_Realloc = CFUNCTYPE(c_void_p, c_void_p, c_void_p, c_size_t)
_new_capsule = PYFUNCTYPE(py_object, c_void_p, c_char_p, c_void_p)(
    ("PyCapsule_New", ctypes.pythonapi)
)
_pointer_in = PYFUNCTYPE(ctypes.POINTER(c_void_p), py_object, c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)
_core = "numpy.core" if np.__version__.startswith("1.") else "numpy._core"
_table = _pointer_in(import_module(f"{_core}._multiarray_umath")._ARRAY_API, None)
_set_handler = PYFUNCTYPE(py_object, py_object)(_table[_SET_HANDLER])
# NumPy frees arrays while an exception is on its way, when no Python code may run. So `free` is a
# C function without effect, and a watch is dropped once no array refers to its capsule.
_do_nothing = ctypes.cast(ctypes.CDLL(None).abs, c_void_p)


class _Handler(ctypes.Structure):
    _fields_ = (
        ("name", c_char * 127),
        ("version", ctypes.c_uint8),
        ("context", c_void_p),
        ("malloc", _Malloc),
        ("calloc", _Calloc),
        ("realloc", _Realloc),
        ("free", c_void_p),
    )


class Watch:
    """A context for one call."""

    def __init__(self) -> None:
        self._blocks: dict[int, tuple[bytearray, int]] = {}  # by address, with the array's size
        functions = _Malloc(self._malloc), _Calloc(self._calloc), _Realloc(self._realloc)
        self._handler = _Handler(b"conformance", 1, None, *functions, _do_nothing)
        self._capsule = _new_capsule(ctypes.addressof(self._handler), _CAPSULE_NAME, None)
        self._references_when_unused = sys.getrefcount(self._capsule)

    def __enter__(self) -> Watch:
        for watch in list(_watches):
            if sys.getrefcount(watch._capsule) == watch._references_when_unused:
                _watches.remove(watch)
                watch._blocks.clear()
        _watches.append(self)
        self._numpys_own = _set_handler(self._capsule)
        return self

    def __exit__(self, *_: object) -> None:
        _set_handler(self._numpys_own)

    def overrun(self) -> int:
        """How many bytes past the end of an array the call wrote, at most."""
        lengths = (len(block[size:].rstrip(FILLER)) for block, size in self._blocks.values())
        return max(lengths, default=0)

    def _malloc(self, _: Any, size: int) -> int | None:
        try:
            block = bytearray(FILLER) * (size + min(max(size, _LEAST_MARGIN), _MOST_MARGIN))
        except (MemoryError, OverflowError):
            return None
        address = ctypes.addressof(c_char.from_buffer(block))
        self._blocks[address] = block, size
        if len(self._blocks) == _ARRAYS_WATCHED:
            _set_handler(self._numpys_own)
        return address

    def _calloc(self, _: Any, count: int, size: int) -> int | None:
        if address := self._malloc(None, count * size):
            ctypes.memset(address, 0, count * size)
        return address

    def _realloc(self, _: Any, old: int, size: int) -> int | None:
        if (address := self._malloc(None, size)) and old:
            ctypes.memmove(address, old, min(size, self._blocks[old][1]))
        return address


_watches: list[Watch] = []  # those whose arrays may still be in use
