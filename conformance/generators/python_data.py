"""Arrays in a script, as a person would write them."""

import io
from dataclasses import dataclass, field

import numpy as np

from conformance.generators.python_layout import wrapped
from conformance.generators.python_text import python_array, python_dtype, python_values
from conformance.spec.dtypes import Array, identical
from conformance.suite.values import as_filled

_MOST_ALWAYS_LISTED = 8
_MOST_LISTED = 64


@dataclass
class ArrayWriter:
    """An array that would take more than `most_lines` is loaded from the folder `HERE`."""

    most_lines: int
    files: dict[str, bytes] = field(default_factory=dict)

    def assign(self, name: str, array: Array, file_prefix: str = "") -> list[str]:
        lines = _in_words(name, array)
        if lines and len(wrapped(lines)) <= self.most_lines:
            return lines
        file, content = f"{file_prefix}{name}.npy", io.BytesIO()
        np.save(content, array)
        self.files[file] = content.getvalue()
        view = f".view({python_dtype(array)})" if array.dtype.name == "bfloat16" else ""
        return [f'{name} = np.load(HERE / "{file}"){view}']


def python_index(flat: int, shape: tuple[int, ...]) -> str:
    return ", ".join(map(str, np.unravel_index(flat, shape))) if shape else "()"


def _in_words(name: str, array: Array) -> list[str]:
    if array.size <= _MOST_ALWAYS_LISTED:
        return [f"{name} = {python_array(array)}"]
    dtype, shape = python_dtype(array), array.size if array.ndim == 1 else array.shape
    if filled := as_filled(array):
        fill, others = filled
        start = f"np.full({shape}, {python_values(fill)}, {dtype})"
        for function, value in (("zeros", 0), ("ones", 1)):
            if identical(fill, np.array(value, array.dtype)):
                start = f"np.{function}({shape}, {dtype})"
        exceptions = [
            f"{name}[{python_index(at, array.shape)}] = {python_values(np.array(array.flat[at]))}"
            for at in others
        ]
        return [f"{name} = {start}", *exceptions]
    with np.errstate(over="ignore"):
        counted = np.arange(1, array.size + 1).astype(array.dtype)
    if identical(array.reshape(-1), counted).all():
        reshape = "" if array.ndim == 1 else f".reshape{array.shape}"
        return [f"{name} = np.arange(1, {array.size + 1}).astype({dtype}){reshape}"]
    return [f"{name} = {python_array(array)}"] if array.size <= _MOST_LISTED else []
