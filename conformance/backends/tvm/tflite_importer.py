"""The REDUCE_WINDOW converter that TVM's TFLite frontend lacks."""

from __future__ import annotations

from typing import Any

import tflite
import tvm
from tvm import relax
from tvm.relax.frontend.tflite import tflite_frontend

from conformance.backends.tvm.relax_lowering import ieee_reduce_window, output_shape

_REDUCERS = {
    tflite.ReduceWindowFunction.ADD: "add",
    tflite.ReduceWindowFunction.MUL: "mul",
    tflite.ReduceWindowFunction.MINIMUM: "min",
    tflite.ReduceWindowFunction.MAXIMUM: "max",
    tflite.ReduceWindowFunction.ALL: "and",
    tflite.ReduceWindowFunction.ANY: "or",
}


def _shape(wrapper: Any) -> list[int]:
    return [wrapper.tensor.Shape(axis) for axis in range(wrapper.tensor.ShapeLength())]


def _invalid(cause: str) -> Exception:
    return tvm.error.OpAttributeInvalid(f"REDUCE_WINDOW: {cause}")


def _unsupported(what: str) -> Exception:
    return tvm.error.OpNotImplemented(f"REDUCE_WINDOW does not support {what}")


class ReduceWindowConverter(tflite_frontend.OperatorConverter):  # type: ignore[misc]
    """Pass as `op_converter` to TVM's `from_tflite`. A converter of TVM's own takes precedence."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.convert_map.setdefault("REDUCE_WINDOW", self._convert_reduce_window)

    def _convert_reduce_window(self, op: Any) -> Any:
        inputs, outputs = self.get_input_tensors(op), self.get_output_tensors(op)
        if len(inputs) != 5 or len(outputs) != 1 or any(t.tensor_idx < 0 for t in inputs):
            raise _invalid("expected five inputs and one output")
        data, init, output = inputs[0], inputs[1], outputs[0]
        if any(tensor.qnn_params for tensor in (data, init, output)):
            raise _unsupported("quantized tensors")
        if len({tensor.tensor.Type() for tensor in (data, init, output)}) > 1:
            raise _invalid("the input, the init and the output must have one element type")
        if data.tensor.Type() == tflite.TensorType.COMPLEX64:  # TVM holds these as pairs of floats
            raise _unsupported("complex tensors")
        if any(size != 1 for size in _shape(init)):
            raise _invalid(f"init must have one element, not shape {_shape(init)}")
        operand = self.bb.normalize(self.get_tensor_expr(data))
        shape = [int(size) for size in operand.ty.shape]
        window = self._window(inputs[2:], len(shape))
        if _shape(output) != (expected := output_shape(shape, **window)):
            raise _invalid(f"the output shape is {_shape(output)}, but must be {expected}")
        reducer = self._reducer(op, str(operand.ty.dtype))
        scalar = self.get_tensor_expr(init)
        if _shape(init):
            scalar = self.bb.emit(relax.op.reshape(scalar, []))
        return ieee_reduce_window(self.bb, operand, scalar, reducer, **window)

    def _window(self, tensors: list[Any], rank: int) -> dict[str, list[Any]]:
        window: dict[str, list[Any]] = {"base_dilations": [1] * rank, "padding": [(0, 0)] * rank}
        for key, tensor in zip(
            ("window_dimensions", "window_strides", "window_dilations"), tensors
        ):
            if _shape(tensor) != [rank]:
                raise _invalid(f"{key} has shape {_shape(tensor)} for an input of rank {rank}")
            if rank and not (tensor.buffer and tensor.buffer.DataLength()):
                raise _unsupported(f"non-constant {key}")
            window[key] = self.get_tensor_value(tensor).tolist() if rank else []
            if min(window[key], default=1) <= 0:
                raise _invalid(f"{key} must be positive, not {window[key]}")
        return window

    def _reducer(self, op: Any, dtype: str) -> str:
        if op.BuiltinOptions2Type() != tflite.BuiltinOptions2.ReduceWindowOptions:
            raise _invalid("BuiltinOptions2 holds no ReduceWindowOptions")
        options = tflite.ReduceWindowOptions()
        options.Init(op.BuiltinOptions2().Bytes, op.BuiltinOptions2().Pos)
        reducer = _REDUCERS.get(options.ReduceFunction())
        if reducer is None:
            raise _unsupported(f"the reduce function {options.ReduceFunction()}")
        if reducer in ("and", "or") and dtype != "bool":
            raise _unsupported(f"ALL and ANY on {dtype}")
        return reducer


def from_tflite(model: Any, **options: Any) -> Any:
    """TVM's `from_tflite` with REDUCE_WINDOW. `model` is a file's bytes or a `tflite.Model`."""
    if isinstance(model, bytes):
        model = tflite.Model.GetRootAs(model)
    return tflite_frontend.from_tflite(model, op_converter=ReduceWindowConverter, **options)


def tvm_has_converter() -> bool:
    converter = tflite_frontend.OperatorConverter(None, None, tflite_frontend.ExprTable(), None)
    return "REDUCE_WINDOW" in converter.convert_map
