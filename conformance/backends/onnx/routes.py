"""The route through ONNX Runtime."""

from conformance.backends.onnx import scripts
from conformance.backends.route import Installation, Route
from conformance.generators import onnx_model

_CPU = Route(
    name="onnxruntime",
    summary="MaxPool, AveragePool, their global forms and CumSum on ONNX Runtime",
    generator=onnx_model.MODEL,
    runtime="onnx.runtime",
    scripting=scripts.SESSION,
    installation=Installation("onnxruntime", pins_below={"1.19": ("numpy<2",)}),
    not_tried={"from_bfloat16": "its Python bindings take no bfloat16 array"},
    refusals={
        "Could not find an implementation for": "ONNX Runtime has no kernel for this type",
        "Pad should be smaller than kernel": "its padding must be below the window's size",
        "official support for domain ai.onnx is till": "this release lacks the operator set",
        "Unsupported model IR version": "this release lacks the operator set",
    },
)
ROUTES = (_CPU,)
