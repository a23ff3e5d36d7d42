"""The module and the input shapes in a serialized jax.export file.

`jax.export.deserialize` would need the model's own pytree types, so the flatbuffer is read here.
"""

import re
from typing import Any

from jax import export
from jax._src.export.serialization_generated import Exported

from conformance.importers.sizes import Sizes

_VARIABLE = re.compile(r"\b[A-Za-z_]\w*\b(?!\()")


def unpack(content: bytes, sizes: Sizes) -> tuple[bytes, list[list[int]]]:
    """The module's bytecode, and the bound shapes of the inputs that it takes."""
    exported = Exported.GetRootAs(content)
    kept = map(exported.ModuleKeptVarIdx, range(exported.ModuleKeptVarIdxLength()))
    shapes = [_bound_shape(_input(exported, n), sizes) for n in kept]
    return exported.MlirModuleSerializedAsNumpy().tobytes(), shapes


def _input(exported: Any, n: int) -> Any:
    if exported.InAvalsLength():
        return exported.InAvals(n)
    return exported.UniqueAvals(exported.InAvalsIdxs(n))


def _bound_shape(value: Any, sizes: Sizes) -> list[int]:
    return [_bound(value.Shape(axis).decode(), axis, sizes) for axis in range(value.ShapeLength())]


def _bound(expression: str, axis: int, sizes: Sizes) -> int:
    """The value of a size such as `2*h + 1`."""
    numeric = _VARIABLE.sub(lambda name: str(sizes.named(name[0], axis)), expression)
    (size,) = export.symbolic_shape(numeric)
    return max(0, int(size))
