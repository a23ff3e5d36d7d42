"""Converters for the two reduce_window ops, which TVM's TFLite frontend lacks or takes in part."""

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
_BODIES = {
    "add": ("STABLEHLO_ADD", "ADD"),
    "mul": ("STABLEHLO_MULTIPLY", "MUL"),
    "min": ("STABLEHLO_MINIMUM", "MINIMUM"),
    "max": ("STABLEHLO_MAXIMUM", "MAXIMUM"),
    "and": ("STABLEHLO_AND", "LOGICAL_AND"),
    "or": ("STABLEHLO_OR", "LOGICAL_OR"),
}
_VECTORS = ("window_dimensions", "window_strides", "window_dilations")
Attributes = dict[str, list[Any]]


def _shape(wrapper: Any) -> list[int]:
    return [wrapper.tensor.Shape(axis) for axis in range(wrapper.tensor.ShapeLength())]


def _invalid(cause: str) -> Exception:
    return tvm.error.OpAttributeInvalid(f"REDUCE_WINDOW: {cause}")


def _unsupported(what: str) -> Exception:
    return tvm.error.OpNotImplemented(f"REDUCE_WINDOW does not support {what}")


def _options(op: Any, kind: str) -> Any:
    if op.BuiltinOptions2Type() != getattr(tflite.BuiltinOptions2, kind):
        raise _invalid(f"BuiltinOptions2 holds no {kind}")
    options = getattr(tflite, kind)()
    options.Init(op.BuiltinOptions2().Bytes, op.BuiltinOptions2().Pos)
    return options


class ReduceWindowConverter(tflite_frontend.OperatorConverter):  # type: ignore[misc]
    """Pass as `op_converter` to TVM's `from_tflite`."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.convert_map.setdefault("REDUCE_WINDOW", self._builtin_window)
        # TVM's own takes only a max pool.
        self.convert_map["STABLEHLO_REDUCE_WINDOW"] = self._stablehlo_window

    def _builtin_window(self, op: Any) -> Any:
        data, _, *tensors = self._checked_inputs(op, count=5)
        rank = len(_shape(data))
        window: Attributes = {"base_dilations": [1] * rank, "padding": [(0, 0)] * rank}
        for key, tensor in zip(_VECTORS, tensors):
            if _shape(tensor) != [rank]:
                raise _invalid(f"{key} has shape {_shape(tensor)} for an input of rank {rank}")
            if rank and not (tensor.buffer and tensor.buffer.DataLength()):
                raise _unsupported(f"non-constant {key}")
            window[key] = self.get_tensor_value(tensor).tolist() if rank else []
        function = _options(op, "ReduceWindowOptions").ReduceFunction()
        if function not in _REDUCERS:
            raise _unsupported(f"the reduce function {function}")
        if _REDUCERS[function] in ("and", "or") and data.tensor.Type() != tflite.TensorType.BOOL:
            raise _unsupported(f"ALL and ANY on {self.get_tensor_type_str(data.tensor.Type())}")
        return self._emit_window(op, _REDUCERS[function], window)

    def _stablehlo_window(self, op: Any) -> Any:
        data, _ = self._checked_inputs(op, count=2)
        options, rank = _options(op, "StablehloReduceWindowOptions"), len(_shape(data))
        window: Attributes = {}
        for key in (*_VECTORS, "base_dilations", "padding"):
            name = key.title().replace("_", "")
            values = [getattr(options, name)(n) for n in range(getattr(options, f"{name}Length")())]
            default = [0] * 2 * rank if key == "padding" else [1] * rank
            if len(values) != len(default) and (values or key == "window_dimensions"):
                raise _invalid(f"{key} has {len(values)} numbers for an input of rank {rank}")
            window[key] = values or default
        window["padding"] = list(zip(window["padding"][::2], window["padding"][1::2]))
        return self._emit_window(op, self._body_reducer(options.BodySubgraphIndex()), window)

    def _body_reducer(self, subgraph: int) -> str:
        if not 0 < subgraph < self.model.SubgraphsLength():
            raise _invalid(f"the model has no subgraph {subgraph} for its body")
        body = self.model.Subgraphs(subgraph)
        ops = [body.Operators(n) for n in range(body.OperatorsLength())]
        names = list(map(self.get_op_code_str, ops))
        if len(ops) == 1 and set(ops[0].InputsAsNumpy()) == set(body.InputsAsNumpy()):
            for reducer, opcodes in _BODIES.items():
                if names[0] in opcodes:
                    return reducer
        raise _unsupported(f"a body of {', '.join(names) or 'no op'}")

    def _checked_inputs(self, op: Any, count: int) -> list[Any]:
        inputs, outputs = self.get_input_tensors(op), self.get_output_tensors(op)
        if len(inputs) != count or len(outputs) != 1 or any(t.tensor_idx < 0 for t in inputs):
            raise _invalid(f"expected {count} inputs and one output")
        data, init, output = inputs[0], inputs[1], outputs[0]
        if any(tensor.qnn_params for tensor in (data, init, output)):
            raise _unsupported("quantized tensors")
        if len({tensor.tensor.Type() for tensor in (data, init, output)}) > 1:
            raise _invalid("the input, the init and the output must have one element type")
        if data.tensor.Type() == tflite.TensorType.COMPLEX64:  # TVM holds these as pairs of floats
            raise _unsupported("complex tensors")
        if any(size != 1 for size in _shape(init)):
            raise _invalid(f"init must have one element, not shape {_shape(init)}")
        return list(inputs)

    def _emit_window(self, op: Any, reducer: str, window: Attributes) -> Any:
        (data, init, *_), (output,) = self.get_input_tensors(op), self.get_output_tensors(op)
        for key in (*_VECTORS, "base_dilations"):
            if min(window[key], default=1) <= 0:
                raise _invalid(f"{key} must be positive, not {window[key]}")
        operand = self.bb.normalize(self.get_tensor_expr(data))
        expected = output_shape([int(size) for size in operand.ty.shape], **window)
        if _shape(output) != expected:
            raise _invalid(f"the output shape is {_shape(output)}, but must be {expected}")
        scalar = self.get_tensor_expr(init)
        if _shape(init):
            scalar = self.bb.emit(relax.op.reshape(scalar, []))
        return ieee_reduce_window(self.bb, operand, scalar, reducer, **window)


def from_tflite(model: Any, **options: Any) -> Any:
    """TVM's `from_tflite` with both ops. `model` is a file's bytes or a `tflite.Model`."""
    if isinstance(model, bytes):
        model = tflite.Model.GetRootAs(model)
    return tflite_frontend.from_tflite(model, op_converter=ReduceWindowConverter, **options)


def tvm_has_converter() -> bool:
    converter = tflite_frontend.OperatorConverter(None, None, tflite_frontend.ExprTable(), None)
    return "REDUCE_WINDOW" in converter.convert_map
