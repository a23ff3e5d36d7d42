"""The reducers that a case can name."""

from collections.abc import Callable
from dataclasses import dataclass

from conformance.spec.dtypes import DType, Number

_ANY = ("bool", "integer", "float", "complex")
_BITWISE = ("bool", "integer")
_ORDERED = ("integer", "float")


@dataclass(frozen=True, eq=False)
class Reducer:
    name: str
    families: tuple[str, ...]
    identity: Callable[[DType], Number]
    aliases: tuple[str, ...] = ()
    on_bool: str = ""  # the reducer that it is on bool
    # A joint reducer takes (keys, payloads) and keeps the pair whose key passes this comparison.
    compare: str = ""

    def __reduce__(self) -> tuple[object, ...]:
        return _named, (self.name,)  # there is one object for each reducer, on a cluster too

    @property
    def is_joint(self) -> bool:
        return bool(self.compare)

    @property
    def keeps_greatest(self) -> bool:
        return self.name == "max" or self.compare in ("GT", "GE")

    @property
    def as_joint(self) -> "Reducer":
        """For max and min: the joint reducer that picks the same element."""
        if self.is_joint:
            return self
        return REDUCERS["select_ge" if self.keeps_greatest else "select_le"]

    @property
    def indexed(self) -> bool:
        """Whether equal keys go to the lower payload."""
        return self.compare in ("GT", "LT")


def _lowest(dtype: DType) -> Number:
    return dtype.range[0]


def _highest(dtype: DType) -> Number:
    return dtype.range[1]


def _all_bits_set(dtype: DType) -> Number:
    is_signed = _lowest(dtype) != 0
    return -1 if is_signed else _highest(dtype)


REDUCERS = {
    reducer.name: reducer
    for reducer in (
        Reducer("add", _ANY, lambda _: 0, ("sum",), on_bool="or"),
        Reducer("max", _ANY, _lowest, ("maximum",), on_bool="or"),
        Reducer("min", _ANY, _highest, ("minimum",), on_bool="and"),
        Reducer("mul", _ANY, lambda _: 1, ("multiply", "prod"), on_bool="and"),
        Reducer("or", _BITWISE, lambda _: 0, ("any",), on_bool="or"),
        Reducer("and", _BITWISE, _all_bits_set, ("all",), on_bool="and"),
        Reducer("logaddexp", ("float",), _lowest),
        Reducer("argmax", _ORDERED, _lowest, compare="GT"),
        Reducer("argmin", _ORDERED, _highest, compare="LT"),
        Reducer("select_ge", _ORDERED, _lowest, compare="GE"),
        Reducer("select_le", _ORDERED, _highest, compare="LE"),
    )
}
SPELLINGS = {word: r for r in REDUCERS.values() for word in (r.name, *r.aliases)}
# A mean is a layer that divides after `add`.
MEAN_SPELLINGS = ("mean", "avg", "average")


def _named(name: str) -> Reducer:
    return REDUCERS[name]
