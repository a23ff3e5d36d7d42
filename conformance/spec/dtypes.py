"""Element types, and their values as text."""

import math
import re
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property, lru_cache
from importlib import import_module
from typing import Any

import numpy as np

Array = np.ndarray[Any, Any]
Number = bool | int | float | complex


@dataclass(frozen=True, eq=False)
class DType:
    name: str  # NumPy's spelling, which is the canonical one
    short: str
    mlir: str
    family: str

    def __reduce__(self) -> tuple[Any, ...]:
        return _named, (self.name,)  # there is one object for each type, on a cluster too

    @property
    def _library(self) -> Any:
        return import_module("ml_dtypes") if self.name == "bfloat16" else np  # it is slow to import

    @cached_property
    def numpy(self) -> np.dtype[Any]:
        return np.dtype(getattr(self._library, self.name))

    @property
    def itemsize(self) -> int:
        return 2 if self.name == "bfloat16" else self.numpy.itemsize  # which spares that import

    @cached_property
    def limits(self) -> Any:
        return (np.iinfo if self.family == "integer" else self._library.finfo)(self.numpy)

    @property
    def inexact(self) -> bool:
        return self.family in ("float", "complex")

    @property
    def range(self) -> tuple[Any, Any]:
        """The values below and above which the type has no other."""
        if self.family == "bool":
            return False, True
        return (-math.inf, math.inf) if self.inexact else (self.limits.min, self.limits.max)

    @property
    def wide(self) -> type[np.floating[Any]]:
        """A real type with at least 11 more bits of precision and a far greater range."""
        return np.longdouble if self.limits.bits == 64 else np.float64

    @property
    def roundoff(self) -> float:
        return float(self.limits.eps) / 2


_BITS = (8, 16, 32, 64)
DTYPES = {
    dtype.name: dtype
    for dtype in (
        DType("float32", "f32", "f32", "float"),
        *(DType(f"int{bits}", f"i{bits}", f"i{bits}", "integer") for bits in _BITS),
        *(DType(f"uint{bits}", f"u{bits}", f"ui{bits}", "integer") for bits in _BITS),
        DType("bool", "bool", "i1", "bool"),
        DType("float64", "f64", "f64", "float"),
        DType("float16", "f16", "f16", "float"),
        DType("bfloat16", "bf16", "bf16", "float"),
        DType("complex64", "c64", "complex<f32>", "complex"),
        DType("complex128", "c128", "complex<f64>", "complex"),
    )
}
SPELLINGS = {word: d for d in DTYPES.values() for word in (d.name, d.short, d.mlir)}

_TRUTH = {"true": 1, "false": 0}
_INTEGER = re.compile(r"[-+]?(\d[\d_]*|0x[0-9a-f]+|0o[0-7]+)")
_DECIMAL = re.compile(r"\.?\d[\d_.]*(?:e[-+]?[\d_]+)?")


def _named(name: str) -> DType:
    return DTYPES[name]


def _plain(text: str) -> str:
    return text.strip().lower().replace("\N{MINUS SIGN}", "-")


def _parse_number(text: str) -> int | float | complex:
    text = _plain(text)
    if text in _TRUTH:
        return _TRUTH[text]
    if _INTEGER.fullmatch(text) and text != "-0":
        return int(text, 0 if "x" in text or "o" in text else 10)
    text = text.replace(".inf", "inf").replace(".nan", "nan")
    return complex(text.replace(" ", "")) if "j" in text else float(text)


def _survives_as_double(text: str) -> bool:
    """Whether no number in the text is so large or small that Python reads infinity or zero."""
    for digits in _DECIMAL.findall(_plain(text)):
        if math.isinf(float(digits)) or (float(digits) == 0 and Decimal(digits) != 0):
            return False
    return True


def _fits(part: float, dtype: DType) -> bool:
    """Rounding is fine, but not all the way to zero or to infinity."""
    if part == 0 or not math.isfinite(part):
        return True
    limits = dtype.limits
    ceiling = float(limits.max) * (1 + dtype.roundoff / 2)
    return float(limits.smallest_subnormal) / 2 < abs(part) <= ceiling


def _as_inexact(number: int | float | complex, dtype: DType) -> Number | None:
    if isinstance(number, complex) and dtype.family != "complex":
        return None
    value = complex(number) if dtype.family == "complex" else float(number.real)
    return value if _fits(value.real, dtype) and _fits(value.imag, dtype) else None


def _as_whole(number: int | float | complex, text: str, dtype: DType) -> Number | None:
    if isinstance(number, complex) or not math.isfinite(number):
        return None
    lowest, highest = dtype.range
    # A double has too few digits for 64 bits, so the text counts. Only the least int64, as Python
    # prints it, is taken for what it stands for.
    printed_lowest = _plain(text) == repr(float(lowest))
    exact = Decimal(number if isinstance(number, int) or printed_lowest else _plain(text))
    if not lowest <= exact <= highest or exact != int(exact):
        return None
    return bool(exact) if dtype.family == "bool" else int(exact)


@lru_cache(maxsize=8192)
def parse_value(text: str, dtype: DType) -> Number:
    """The number that `text` stands for; ValueError unless `dtype` can hold it."""
    try:
        number = _parse_number(text)
    except ValueError:
        raise ValueError(f"{text!r} is not a number") from None
    value = None
    with suppress(ArithmeticError):
        if isinstance(number, int) or _survives_as_double(text):
            value = _as_inexact(number, dtype) if dtype.inexact else _as_whole(number, text, dtype)
    if value is None:
        raise ValueError(f"{dtype.name} cannot hold {text}")
    return value


def format_value(value: Any) -> str:
    """Short text that `parse_value` reads back to the same NumPy scalar."""
    value = np.asarray(value)[()]
    if value.dtype.kind == "c":
        imaginary = format_value(value.imag)
        return f"{format_value(value.real)}{'' if imaginary[0] == '-' else '+'}{imaginary}j"
    if value.dtype.kind in "biu":
        return str(value).lower()
    return str(value if value.dtype.itemsize > 2 else np.float32(value))


def parts(array: Array) -> list[Array]:
    """The real-valued components of an array, in a type that NumPy computes with natively."""
    if array.dtype.kind == "c":
        return [array.real, array.imag]
    narrow_float = array.dtype.kind not in "biu" and array.dtype.itemsize == 2
    return [array.astype(np.float32) if narrow_float else array]


def identical(left: Array, right: Array) -> Array:
    """Elementwise equality in which NaN equals NaN and the two zeros differ."""
    if left.dtype.kind in "biu":
        return np.asarray(left == right)
    same = [
        (a == b) & (np.signbit(a) == np.signbit(b)) | np.isnan(a) & np.isnan(b)
        for a, b in zip(parts(left), parts(right), strict=True)
    ]
    return np.asarray(same[0] & same[-1])
