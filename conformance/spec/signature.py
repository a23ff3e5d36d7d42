"""The types of a reduce_window op, as MLIR states them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from conformance.spec.dtypes import DType
from conformance.spec.window import Window


@dataclass(frozen=True)
class ValueType:
    """An MLIR type. A `None` size is dynamic and a `None` shape is unranked."""

    dtype: DType
    shape: tuple[int | None, ...] | None = ()
    form: str = "tensor"  # "scalar" and "tuple" occur only in malformed bodies

    def __str__(self) -> str:
        sizes = ["*"] if self.shape is None else ["?" if n is None else str(n) for n in self.shape]
        text = "x".join([*sizes, self.dtype.mlir])
        return text if self.form == "tensor" else f"{self.form} {text}"


Types = tuple[ValueType, ...]


class Signature(NamedTuple):
    inputs: Types
    inits: Types
    body_arguments: Types
    body_results: Types
    results: Types

    @classmethod
    def of(
        cls, window: Window, dtypes: Sequence[DType], accumulators: Sequence[DType]
    ) -> "Signature":
        scalars = tuple(ValueType(dtype) for dtype in accumulators)
        return cls(
            inputs=tuple(ValueType(dtype, window.input_shape) for dtype in dtypes),
            inits=tuple(ValueType(dtype) for dtype in dtypes),
            body_arguments=scalars + scalars,
            body_results=scalars,
            results=tuple(ValueType(dtype, window.output_shape) for dtype in accumulators),
        )
