"""What the ops of a route promise, for a report that says which promise is broken."""

import math
import re
from typing import NamedTuple

from conformance.records.finding import Finding
from conformance.records.row import Row
from conformance.spec.differences import Kind
from conformance.spec.verdict import Status


class Contract(NamedTuple):
    op: str
    promise: str
    link: str = ""


def _stablehlo(op: str, promise: str) -> Contract:
    return Contract(f"StableHLO's {op}", promise, f"https://openxla.org/stablehlo/spec#{op}")


def _tflite(op: str, promise: str) -> Contract:
    if op.startswith("STABLEHLO_"):
        return _stablehlo(op.removeprefix("STABLEHLO_").lower(), promise)._replace(op=op)
    return Contract(f"TFLite's {op}", promise, "https://www.tensorflow.org/mlir/tfl_ops")


def _onnx(op: str, promise: str) -> Contract:
    return Contract(f"ONNX's {op}", promise, f"https://onnx.ai/onnx/operators/onnx__{op}.html")


_PADS = "every input element is kept, and each new place holds exactly the pad value"
_SLICES = "the result holds the chosen elements, unchanged"
_TRANSPOSES = "the result holds the same elements, with the axes in the given order"
_REVERSES = "the result holds the same elements, backwards along the given axes"
_RESHAPES = "the result holds the same elements in the same order"
_BROADCASTS = "the result repeats the input along the new or longer axes"
_CONVERTS = "a value that the new type can hold stays as it is"
_MAX = "each result is the largest element of its window, and padding never wins"
_MEAN = "each result is the sum of its window, divided by the number of elements that count"
_CUMSUM = "each result is the sum of the elements up to it along the axis"
_REDUCES = "each result reduces init and its window, in which holes and padding hold init"

# The keys are the words of a row's route.
_HELPERS = {
    "pad": _stablehlo("pad", _PADS),
    "slice": _stablehlo("slice", _SLICES),
    "transpose": _stablehlo("transpose", _TRANSPOSES),
    "reverse": _stablehlo("reverse", _REVERSES),
    "reshape": _stablehlo("reshape", _RESHAPES),
    "broadcast": _stablehlo("broadcast_in_dim", _BROADCASTS),
    "convert": _stablehlo("convert", _CONVERTS),
    **{op: _tflite(op, _PADS) for op in ("PAD", "PADV2", "STABLEHLO_PAD")},
    **{op: _tflite(op, _SLICES) for op in ("SLICE", "STRIDED_SLICE")},
    "DILATE": _tflite("DILATE", "every input element is kept, and each hole holds the fill value"),
    "TRANSPOSE": _tflite("TRANSPOSE", _TRANSPOSES),
    "REVERSE_V2": _tflite("REVERSE_V2", _REVERSES),
    "RESHAPE": _tflite("RESHAPE", _RESHAPES),
    "BROADCAST_TO": _tflite("BROADCAST_TO", _BROADCASTS),
    "CAST": _tflite("CAST", _CONVERTS),
    "Pad": _onnx("Pad", _PADS),
    "Slice": _onnx("Slice", _SLICES),
    "Transpose": _onnx("Transpose", _TRANSPOSES),
    "Reshape": _onnx("Reshape", _RESHAPES),
    "Expand": _onnx("Expand", _BROADCASTS),
    "Cast": _onnx("Cast", _CONVERTS),
}
_REDUCE_WINDOW = _stablehlo("reduce_window", _REDUCES)
_RELAX_OPS = "https://tvm.apache.org/docs/reference/api/python/relax/op.html"
_IN_RELAX = {
    "pad": "nn.pad",
    "slice": "strided_slice",
    "transpose": "permute_dims",
    "reverse": "flip",
    "broadcast": "broadcast_to",
    "convert": "astype",
}
_WINDOWS = {
    "lax.reduce_window": _REDUCE_WINDOW,
    "stablehlo.select_and_scatter": _stablehlo(
        "select_and_scatter", "each window's source value goes to the element that it selects"
    ),
    "REDUCE_WINDOW": Contract(
        "TFLite's REDUCE_WINDOW", "each result reduces init and the elements of its window"
    ),
    "MAX_POOL_2D": _tflite("MAX_POOL_2D", _MAX),
    "AVERAGE_POOL_2D": _tflite("AVERAGE_POOL_2D", _MEAN),
    "CUMSUM": _tflite("CUMSUM", _CUMSUM),
    **{op: _onnx(op, _MAX) for op in ("MaxPool", "GlobalMaxPool")},
    **{op: _onnx(op, _MEAN) for op in ("AveragePool", "GlobalAveragePool")},
    "CumSum": _onnx("CumSum", _CUMSUM),
    "sliding_window": Contract(
        "Relax's reductions", "each result reduces the elements along the given axes", _RELAX_OPS
    ),
    "pool function": Contract("A pool", "each result reduces the elements of its window"),
}
_WORDS_FOR_THE_WINDOW = re.compile("window|pool|average|init", re.IGNORECASE)
_ARITHMETIC = {
    Kind.NAN: "In IEEE 754 arithmetic, a sum, a minimum or a maximum with a NaN in it is NaN.",
    Kind.INFINITY: "In IEEE 754 arithmetic, a finite limit does not stand for an infinity.",
    Kind.ZERO_SIGN: (
        "In IEEE 754 arithmetic, -0 lies below +0, and a product's sign is that of its factors."
    ),
}


def contracts(finding: Finding) -> list[Contract]:
    """Those of the ops that the fault is in, as far as the finding tells.

    A smallest case has an op besides the window only if the fault needs it. The window is cleared
    if it does nothing, or if the error or the known issue names only that other op.
    """
    row = finding.results[0]
    ops = row.route.split(" > ")
    if "jax2tf" in ops:  # the rest is what the converter made of the program
        ops = ops[: ops.index("jax2tf")]
    window = next((_WINDOWS[op] for op in ops if op in _WINDOWS), _REDUCE_WINDOW)
    helpers = {op: _HELPERS[op] for op in ops if op in _HELPERS}
    if "sliding_window" in ops:
        helpers = {
            op: Contract(f"Relax's {_IN_RELAX.get(op, op)}", contract.promise, _RELAX_OPS)
            for op, contract in helpers.items()
        }
    told = f"{finding.reason or ''} {finding.happened}"
    named = [op for op in helpers if re.search(rf"\b{op}\b", told)]
    is_cleared = named and not _WORDS_FOR_THE_WINDOW.search(told)
    if is_cleared or (helpers and _window_does_nothing(row, "REDUCE_WINDOW" in ops)):
        return [helpers[op] for op in named or helpers]
    if row.reducer == "mean" and _MEAN not in window.promise:
        window = window._replace(promise=f"{window.promise}; a mean then divides the sum")
    return [window, *helpers.values()]


def _window_does_nothing(row: Row, others_pad_and_dilate: bool) -> bool:
    is_plain = set(row.base_dilations) <= {1} and all(pair == [0, 0] for pair in row.padding)
    is_unit = math.prod(row.window_dimensions) == 1 and set(row.window_strides) <= {1}
    return is_unit and (is_plain or others_pad_and_dilate) and not row.invalid


def how_it_is_broken(row: Row) -> str:
    if row.invalid and not row.on_valid_twin:
        return f"The op breaks StableHLO's constraint {row.invalid}, so it must be refused cleanly."
    if row.status != Status.MISMATCH:
        return "The program is valid, so it must run."
    if row.kind == Kind.INIT:
        return "Init takes part in every result at least once: a convention that programs rely on."
    if row.kind in (Kind.SHAPE, Kind.DTYPE):
        return f"The result's {'shape' if row.kind == Kind.SHAPE else 'type'} follows from the op."
    if row.kind in _ARITHMETIC:
        return _ARITHMETIC[row.kind]
    if row.as_int8:
        return (
            "The error is larger than rounding to int8 explains, at the scale that the data needs."
        )
    if row.derivative:
        return (
            f"The {row.derivative} is that of this layer; no way of sharing ties gives this value."
        )
    return "No order of evaluation and no rounding gives this value."
