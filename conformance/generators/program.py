"""What a generator gives."""

import math
from dataclasses import dataclass

from conformance.spec.dtypes import Array


@dataclass(frozen=True)
class Program:
    """It takes the op's inputs, then its inits if `Op.takes_inits`, and returns the results."""

    source: str | bytes
    suffix: str
    route: str


def python_number(number: object) -> str:
    if isinstance(number, complex):
        return f"complex({python_number(number.real)}, {python_number(number.imag)})"
    if isinstance(number, float) and not math.isfinite(number):
        return str(number).replace("inf", "np.inf").replace("nan", "np.nan")
    return repr(number)


def python_dtype(array: Array) -> str:
    return "ml_dtypes.bfloat16" if array.dtype.name == "bfloat16" else f'"{array.dtype.name}"'


def python_array(array: Array) -> str:
    """An expression for the array, given `np` and `ml_dtypes`."""

    def nested(value: object) -> str:
        return (
            f"[{', '.join(map(nested, value))}]"
            if isinstance(value, list)
            else python_number(value)
        )

    if array.size == 0:
        return f"np.zeros({array.shape}, {python_dtype(array)})"
    return f"np.array({nested(array.tolist())}, {python_dtype(array)})"


def python_imports(source: str) -> str:
    """The imports that `python_array` expressions in the source need."""
    return ("import ml_dtypes\n" if "ml_dtypes." in source else "") + "import numpy as np\n"
