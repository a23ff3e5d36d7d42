"""The reducers that a case can name."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np

from conformance.spec.dtypes import DType, Number, format_value

_ANY = ("bool", "integer", "float", "complex")
_BITWISE = ("bool", "integer")
_ORDERED = ("integer", "float")


@dataclass(frozen=True, eq=False)
class Reducer:
    name: str
    families: tuple[str, ...]
    identity: Callable[[DType], Number]
    aliases: tuple[str, ...] = ()
    on_bool: str = ""
    # A joint reducer takes (keys, payloads) and keeps the pair whose key passes this comparison.
    compare: str = ""

    def __reduce__(self) -> tuple[object, ...]:
        return _named, (self.name,)  # there is one object for each reducer, on a cluster too

    @property
    def indexed(self) -> bool:
        """Whether equal keys go to the lower payload."""
        return self.compare in ("GT", "LT")


def _lowest(dtype: DType) -> Number:
    return dtype.range[0]


def _highest(dtype: DType) -> Number:
    return dtype.range[1]


REDUCERS = {
    reducer.name: reducer
    for reducer in (
        Reducer("add", _ANY, lambda _: 0, ("sum",), on_bool="or"),
        Reducer("max", _ANY, _lowest, ("maximum",), on_bool="or"),
        Reducer("min", _ANY, _highest, ("minimum",), on_bool="and"),
        Reducer("mul", _ANY, lambda _: 1, ("multiply", "prod"), on_bool="and"),
        Reducer("or", _BITWISE, lambda _: 0, ("any",), on_bool="or"),
        Reducer("and", _BITWISE, lambda d: -1 if _lowest(d) else _highest(d), ("all",), "and"),
        Reducer("logaddexp", ("float",), _lowest),
        Reducer("argmax", _ORDERED, _lowest, compare="GT"),
        Reducer("argmin", _ORDERED, _highest, compare="LT"),
        Reducer("select_ge", _ORDERED, _lowest, compare="GE"),
        Reducer("select_le", _ORDERED, _highest, compare="LE"),
    )
}
SPELLINGS = {word: r for r in REDUCERS.values() for word in (r.name, *r.aliases)}


def _named(name: str) -> Reducer:
    return REDUCERS[name]


@cache
def identities(reducers: tuple[Reducer, ...], dtypes: tuple[DType, ...]) -> tuple[str, ...]:
    """The default inits, as text."""
    values = [reducer.identity(dtype) for reducer, dtype in zip(reducers, dtypes, strict=True)]
    if reducers[0].compare:
        values[1] = _highest(dtypes[1]) if reducers[0].indexed else 0
    return tuple(format_value(np.array(v, d.numpy)) for v, d in zip(values, dtypes, strict=True))
