"""Calls the kernel in pool.c, once that is built as libpool.so in this folder."""

import ctypes
from pathlib import Path

import numpy as np

library = ctypes.CDLL(str(Path(__file__).with_name("libpool.so")))


def pool(x, reducer, window, stride, padding, dilation, ceil_mode, count_include_pad, quantization):
    if x.dtype != np.int8 or reducer not in ("max", "mean") or dilation != (1, 1):
        raise NotImplementedError("it takes the max or the mean of int8 images")
    if ceil_mode or count_include_pad or x.size == 0:
        raise NotImplementedError("it has no such option")
    axes = []
    for size, taps, step, (low, high) in zip(x.shape[1:3], window, stride, padding, strict=True):
        if max(low, high) >= taps or low + size + high < taps:
            raise NotImplementedError("each window must hold an element")
        axes.append((size, (low + size + high - taps) // step + 1, taps, step, low))
    rows, columns = axes
    settings = np.array([x.shape[0], x.shape[3], reducer == "mean", *rows, *columns], np.intc)
    result = np.empty((x.shape[0], rows[1], columns[1], x.shape[3]), np.int8)
    library.pool(settings.ctypes, x.ctypes, result.ctypes)
    return result
