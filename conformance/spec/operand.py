"""What is reduced, and how."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np

from conformance.spec.dtypes import Array, DType, format_value, parse_value
from conformance.spec.reducers import Reducer


def promotable(source: DType, target: DType) -> bool:
    """Whether StableHLO lets an input of one type be reduced in the other."""
    return source.family == target.family and source.itemsize <= target.itemsize


@dataclass(frozen=True)
class Operand:
    dtype: DType
    accumulator: DType  # the element type of the body and of the result
    reducer: Reducer
    init: str  # as text, so that NaN equals itself and -0 differs from 0
    is_payload: bool = False  # the second operand of a joint reducer, which follows the first

    def __post_init__(self) -> None:
        if self.dtype.family not in self.reducer.families:
            raise ValueError(f"{self.reducer.name} is not defined on {self.dtype.name}")
        if not promotable(self.dtype, self.accumulator):
            raise ValueError(f"{self.dtype.name} cannot be promoted to {self.accumulator.name}")

    @classmethod
    def plain(cls, dtype: DType, reducer: Reducer, is_payload: bool = False) -> "Operand":
        """One that is reduced in its own type, from the reducer's identity."""
        return cls(dtype, dtype, reducer, _identity(dtype, reducer, is_payload), is_payload)

    @property
    def identity(self) -> str:
        """The init that changes no result."""
        return _identity(self.dtype, self.reducer, self.is_payload)

    @property
    def has_custom_init(self) -> bool:
        return self.init != self.identity

    @cached_property
    def init_array(self) -> Array:
        return np.array(parse_value(self.init, self.dtype), self.dtype.numpy)

    def with_init(self, value: object) -> "Operand":
        """The value is converted to the operand's type, and wraps if need be."""
        return replace(self, init=format_value(np.array(value).astype(self.dtype.numpy)))


def plain_operands(dtypes: Sequence[DType], reducers: Sequence[Reducer]) -> tuple[Operand, ...]:
    return tuple(
        Operand.plain(dtype, reducer, is_payload=reducer.is_joint and n == 1)
        for n, (dtype, reducer) in enumerate(zip(dtypes, reducers, strict=True))
    )


@cache
def _identity(dtype: DType, reducer: Reducer, is_payload: bool) -> str:
    value = reducer.identity(dtype)
    if is_payload:  # an index that loses every tie
        value = dtype.range[1] if reducer.indexed else 0
    return format_value(np.array(value, dtype.numpy))
