"""The keys of a case for each TFLite op that has one."""

import struct
from typing import Any

import numpy as np
import tflite

from conformance.generators.flatbuffer import camel_case
from conformance.generators.tflite_model import FUNCTIONS
from conformance.importers.found import Found
from conformance.importers.sizes import Sizes
from conformance.importers.tflite_graph import (
    Operator,
    activation_name,
    dtype_of,
    opcode_of,
    operators_of,
    scaling_of,
)
from conformance.spec.dtypes import Array, format_value
from conformance.spec.window import ATTRIBUTES

_BY_FUNCTION = {getattr(tflite.ReduceWindowFunction, f): name for name, (f, _) in FUNCTIONS.items()}
_BY_BODY = {body: name for name, (_, body) in FUNCTIONS.items()} | {
    "ADD": "add",
    "MUL": "mul",
    "MINIMUM": "min",
    "MAXIMUM": "max",
    "STABLEHLO_AND": "and",
    "STABLEHLO_OR": "or",
}
_PADDINGS = {tflite.Padding.SAME: "SAME", tflite.Padding.VALID: "VALID"}
_C_PADDINGS = {1: "SAME", 2: "VALID"}  # TfLitePadding, which differs from the schema's
_POOL_PARAMS = struct.Struct("<6i")  # the start of a TfLitePoolParams
_INPUT_COUNTS = {
    "MAX_POOL_2D": 1,
    "AVERAGE_POOL_2D": 1,
    "MaxPoolingWithArgmax2D": 1,  # MediaPipe's
    "CUMSUM": 2,
    "REDUCE_WINDOW": 5,
    "STABLEHLO_REDUCE_WINDOW": 2,
}


def describe(op: Operator, model: Any, sizes: Sizes, found: Found) -> None:
    """Fill in `found`. ValueError, with the reason, if the op has no case."""
    if op.opcode not in _INPUT_COUNTS:
        raise ValueError(f"{op.opcode} is none of the layers that a case can state")
    if len(op.inputs) != _INPUT_COUNTS[op.opcode]:
        raise ValueError(f"it has {len(op.inputs)} inputs, which TFLite's kernel does not take")
    data = op.result.operands[0]
    found.fields = {
        "dtype": dtype_of(op.inputs[0]).name,
        "shape": sizes.at_layer(data.shape, found),
    }
    found.quantize(scaling_of(op.inputs[0]), scaling_of(op.output))
    if (elements := data.in_full(data.constant)) is not None:
        found.inputs[0] = elements
    match op.opcode:
        case "MAX_POOL_2D" | "AVERAGE_POOL_2D":
            _builtin_pool(op, found)
        case "MaxPoolingWithArgmax2D":
            _pool_with_argmax(op, found)
        case "CUMSUM":
            found.fields |= _cumsum(op)
        case "REDUCE_WINDOW":
            found.fields |= _builtin_window(op) | _init(op)
        case _:
            found.fields |= _stablehlo_window(op, model) | _init(op)


def _pool(
    found: Found, window: list[int], stride: list[int], padding: str | None, activation: int
) -> None:
    if not padding:
        raise ValueError("its padding is neither SAME nor VALID")
    found.fields["pool"] = {
        "layout": "NHWC",
        "window": window,
        "stride": stride,
        "padding": padding,
    }
    found.note_activation(activation_name(activation))


def _builtin_pool(op: Operator, found: Found) -> None:
    options = op.options("Pool2DOptions")
    is_max = op.opcode == "MAX_POOL_2D"
    found.fields |= (
        {"reducer": "max"} if is_max else {"reducer": "mean", "count_include_pad": False}
    )
    _pool(
        found,
        [options.FilterHeight(), options.FilterWidth()],
        [options.StrideH(), options.StrideW()],
        _PADDINGS.get(options.Padding()),
        options.FusedActivationFunction(),
    )


def _pool_with_argmax(op: Operator, found: Found) -> None:
    if op.table.CustomOptionsLength() < _POOL_PARAMS.size:
        raise ValueError("its options are no TfLitePoolParams")
    numbers = _POOL_PARAMS.unpack_from(op.table.CustomOptionsAsNumpy().tobytes())
    padding, stride_w, stride_h, width, height, activation = numbers
    found.fields["reducer"] = "max"
    _pool(found, [height, width], [stride_h, stride_w], _C_PADDINGS.get(padding), activation)
    found.notes.append("only its max pool is checked, and not its indices or its custom kernel")


def _constant(op: Operator, position: int, what: str) -> Array:
    value = op.result.operands[position]
    if (elements := value.in_full(value.constant)) is None:
        raise ValueError(f"its {what} is not a constant")
    return elements


def _cumsum(op: Operator) -> dict[str, object]:
    scan = {"axis": _constant(op, 1, "axis").item()}
    if op.table.BuiltinOptionsType():
        options = op.options("CumsumOptions")
        scan |= {"exclusive": options.Exclusive(), "reverse": options.Reverse()}
    return {"reducer": "add", "scan": scan}


def _init(op: Operator) -> dict[str, object]:
    if (init := op.result.operands[1].constant) is None:
        return {"init_as": "argument"}
    return {
        "init": format_value(init.reshape(())),
        "init_as": "vector" if init.ndim else "constant",
    }


def _builtin_window(op: Operator) -> dict[str, object]:
    function = op.options("ReduceWindowOptions").ReduceFunction()
    if function not in _BY_FUNCTION:
        raise ValueError(f"its reduce function {function} is unsupported")
    if _BY_FUNCTION[function] in ("and", "or") and dtype_of(op.inputs[0]).name != "bool":
        raise ValueError("ALL and ANY on numbers are logical, and a case's are bitwise")
    keys = enumerate(("window_dimensions", "window_strides", "window_dilations"), start=2)
    vectors = {key: _constant(op, position, f"`{key}`").tolist() for position, key in keys}
    return {"reducer": _BY_FUNCTION[function], **vectors}


def _stablehlo_window(op: Operator, model: Any) -> dict[str, object]:
    options = op.options("StablehloReduceWindowOptions")
    body = model.Subgraphs(options.BodySubgraphIndex())
    ops = list(operators_of(body))
    names = [opcode_of(model, inner) for inner in ops]
    if (
        len(ops) != 1
        or names[0] not in _BY_BODY
        or set(ops[0].InputsAsNumpy()) != set(body.InputsAsNumpy())
    ):
        raise ValueError(f"its body ({', '.join(names)}) is not one of the reducers")
    fields: dict[str, object] = {"reducer": _BY_BODY[names[0]], "window_dimensions": []}
    for key in ATTRIBUTES:
        values = getattr(options, f"{camel_case(key)}AsNumpy")()
        if np.ndim(values) and values.size:
            fields[key] = (values.reshape(-1, 2) if key == "padding" else values).tolist()
    return fields
