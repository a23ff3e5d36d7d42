"""Numbers and arrays as Python source."""

import json
import math
from collections.abc import Mapping, Sequence

from conformance.spec.dtypes import Array, format_value


def python_number(number: object) -> str:
    if isinstance(number, complex):
        return f"complex({python_number(number.real)}, {python_number(number.imag)})"
    if isinstance(number, float) and not math.isfinite(number):
        return str(number).replace("inf", "np.inf").replace("nan", "np.nan")
    return repr(number)


def python_string(text: str) -> str:
    """Any text, such as a user's path."""
    return json.dumps(text, ensure_ascii=False) if text.isprintable() else repr(text)


def python_dict(texts: Mapping[str, str]) -> str:
    pairs = (f"{python_string(key)}: {python_string(value)}" for key, value in texts.items())
    return f"{{{', '.join(pairs)}}}"


def python_tuple(numbers: Sequence[int], expressions: Mapping[int, str]) -> str:
    """The numbers, with an expression in place of some."""
    words = [expressions.get(at, str(number)) for at, number in enumerate(numbers)]
    return f"({words[0]},)" if len(words) == 1 else f"({', '.join(words)})"


def python_dtype(array: Array) -> str:
    return "ml_dtypes.bfloat16" if array.dtype.name == "bfloat16" else f'"{array.dtype.name}"'


def python_values(array: Array) -> str:
    """Nested lists, or one number, that give the array when they are converted to its type."""

    def nested(value: object) -> str:
        if isinstance(value, list):
            return f"[{', '.join(map(nested, value))}]"
        if isinstance(value, float):  # in no more digits than its type needs
            return python_number(float(format_value(array.dtype.type(value))))
        return python_number(value)

    return nested(array.tolist())


def python_array(array: Array) -> str:
    """An expression for the array, given `np` and `ml_dtypes`."""
    if array.size == 0:
        return f"np.zeros({array.shape}, {python_dtype(array)})"
    return f"np.array({python_values(array)}, {python_dtype(array)})"


def python_imports(source: str) -> str:
    """The imports that `python_array` expressions in the source need."""
    numpy = "import numpy as np\n"
    return f"import ml_dtypes\n{numpy}" if "ml_dtypes." in source else numpy
