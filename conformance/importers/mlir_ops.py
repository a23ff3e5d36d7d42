"""The keys of a case for one reduce_window or select_and_scatter in MLIR, and for a pad."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from jaxlib.mlir import ir

from conformance.importers.bodies import Tree, reducer_of, reducer_of_gradient
from conformance.importers.dataflow import Value
from conformance.importers.found import Found, Scaling
from conformance.importers.pads import NOT_CONSTANT_AMOUNTS, pad_of
from conformance.importers.sizes import Sizes
from conformance.spec.dtypes import SPELLINGS, Array, DType, format_value
from conformance.spec.steps import Pad
from conformance.spec.window import ATTRIBUTES

# jaxlib has no bindings for quantized types, so their text is read.
_QUANTIZED = re.compile(
    r"!quant\.uniform<(?P<stored>\w+)(?:<(?P<least>-?\d+):(?P<most>-?\d+)>)?:\w+, "
    r"(?P<scale>[^:>{]+)(?::(?P<zero_point>-?\d+))?>"
)


class _Element(NamedTuple):
    dtype: DType
    scaling: Scaling | None = None
    range: tuple[int, int] | None = None  # of a quantized type's stored integers


def operations_in(holder: Any) -> Iterator[Any]:
    for region in holder.regions:
        for block in region.blocks:
            yield from (view.operation for view in block.operations)


def has_body(function: Any) -> bool:
    return bool(len(function.regions) and len(function.regions[0].blocks))


def shape_of(tensor_type: Any) -> list[int | None]:
    return [None if size < 0 else size for size in tensor_type.shape]


def _element(value: Any) -> _Element:
    text = str(value.type.element_type)
    if text in SPELLINGS:
        return _Element(SPELLINGS[text])
    quantized = _QUANTIZED.fullmatch(text)
    if not quantized or quantized["stored"] not in SPELLINGS:
        raise ValueError(f"its element type {text[:80]} is not one that a case can have")
    dtype = SPELLINGS[quantized["stored"]]
    scaling = Scaling(float(quantized["scale"]), int(quantized["zero_point"] or 0))
    narrow = quantized["least"] and (int(quantized["least"]), int(quantized["most"]))
    return _Element(dtype, scaling, narrow or dtype.range)


def describe(
    op: Any, operands: Sequence[Value], functions: Mapping[str, Any], sizes: Sizes, found: Found
) -> None:
    """Fill in `found`. ValueError, with the reason, if the op has no case."""
    count = len(op.results)
    _check_types(op)
    elements = [_element(op.operands[n]) for n in range(count)]
    results = [_element(result) for result in op.results]
    trees = _trees(op.regions[0], [("argument", n) for n in range(2 * count)], functions)
    reducer = reducer_of(trees, [element.dtype for element in elements])
    found.fields = {
        "dtype": [element.dtype.name for element in elements],
        "accumulator": [result.dtype.name for result in results],
        "shape": sizes.at_layer(operands[0].shape, found),
        "reducer": reducer,
    }
    if any(element.scaling for element in elements):
        if reducer not in (["max"], ["min"]):
            raise ValueError("it is quantized, and is neither a max nor a min of one operand")
        found.fields["accumulator"] = found.fields["dtype"]
        found.quantize(elements[0].scaling, results[0].scaling)
    _add_window_and_data(op, operands[:count], found)
    inits = list(map(_scalar, operands[count:], elements))
    if any(init is None for init in inits):
        found.fields["init_as"] = "argument"
    elif not _is_a_quantized_identity(inits[0], elements[0], is_min=reducer == ["min"]):
        found.fields["init"] = list(map(format_value, inits))


def _is_a_quantized_identity(init: Array | None, element: _Element, is_min: bool) -> bool:
    """A quantized type's range may be narrower than that of its stored integers."""
    if not element.range:
        return False
    lowest, highest = element.range
    return bool(init == (highest if is_min else lowest))


def describe_gradient(
    op: Any, operands: Sequence[Value], functions: Mapping[str, Any], sizes: Sizes, found: Found
) -> None:
    """As `describe`, for a select_and_scatter."""
    _check_types(op)
    data, cotangent, init = operands
    dtype, pair = _element(op.operands[0]).dtype, [("argument", 0), ("argument", 1)]
    (select,), (scatter,) = (_trees(region, pair, functions) for region in op.regions)
    reducer = reducer_of_gradient(select, scatter)
    if init.constant is None or init.constant.any():
        raise ValueError("it does not add from a constant zero")
    if _element(op.results[0]).dtype != dtype:
        raise ValueError("it adds in another type than that of its input")
    found.fields = {
        "dtype": dtype.name,
        "shape": sizes.at_layer(data.shape, found),
        "reducer": reducer,
        "derivative": "vjp",
        "window_dimensions": [1] * len(data.shape),
    }
    _add_window_and_data(op, [data], found)
    found.cotangent = cotangent.in_full(cotangent.constant)


def read_pad(op: Any, operands: Sequence[Value]) -> Pad:
    """Of a pad or a dynamic_pad. ValueError, with the reason, if no case can state it."""
    _, value, *given = operands
    amounts = []
    for n, key in enumerate(("edge_padding_low", "edge_padding_high", "interior_padding")):
        vector = given[n].in_full(given[n].constant) if given else op.attributes[key]
        if vector is None:
            raise ValueError(NOT_CONSTANT_AMOUNTS)
        amounts.append(list(vector))
    lows, highs, interior = amounts
    return pad_of(lows, highs, interior, _scalar(value, _element(op.operands[1])))


def _check_types(op: Any) -> None:
    if not all(isinstance(operand.type, ir.RankedTensorType) for operand in op.operands):
        raise ValueError("the rank of its input is unknown")
    if any(argument.type.shape for argument in op.regions[0].blocks[0].arguments):
        raise ValueError("its body does not take scalars")


def _add_window_and_data(op: Any, inputs: Sequence[Value], found: Found) -> None:
    for key in (key for key in ATTRIBUTES if key in op.attributes):
        numbers = np.array(list(op.attributes[key]), np.int64)
        found.fields[key] = (numbers.reshape(-1, 2) if key == "padding" else numbers).tolist()
    for n, data in enumerate(inputs):
        if (array := data.in_full(data.constant)) is not None:
            found.inputs[n] = array


def _scalar(value: Value, element: _Element) -> Array | None:
    if value.kind != "uniform_quantize" or not (element.scaling and element.range):
        return None if value.constant is None else value.constant.view(element.dtype.numpy)
    (real,), (scale, zero_point) = value.operands, element.scaling
    if real.constant is None or not real.dtype:
        return None
    stored = np.rint(real.constant.astype(np.float64) / scale) + zero_point
    return np.clip(stored, *element.range).astype(element.dtype.numpy)


def _trees(
    region: Any, arguments: list[Tree], functions: Mapping[str, Any], depth: int = 0
) -> list[Tree]:
    values = dict(zip(region.blocks[0].arguments, arguments, strict=True))
    operands: list[Tree] = []
    for count, op in enumerate(view.operation for view in region.blocks[0].operations):
        if count > 40 or depth > 8:
            raise ValueError("its body is too long to be one of the reducers")
        operands = [values.get(operand, ("an outer value",)) for operand in op.operands]
        kind = op.name.partition(".")[2]
        if kind == "compare":
            kind = re.findall(r"[A-Z]{2}", str(op.attributes["comparison_direction"]))[0]
        results = [(kind, *operands)] * len(op.results)
        if kind == "call" and has_body(callee := functions[op.attributes["callee"].value]):
            results = _trees(callee.regions[0], operands, functions, depth + 1)
        values.update(zip(op.results, results, strict=True))
    return operands
