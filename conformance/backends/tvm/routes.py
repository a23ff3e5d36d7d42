"""The routes that end on TVM's virtual machine."""

from dataclasses import replace

from conformance.backends.route import Installation, Route
from conformance.backends.tflite.routes import CONVERTER
from conformance.backends.tvm import scripts
from conformance.generators import mlir_text, onnx_model, relax_source, tflite_model, tflite_pool

_TVM = Installation("apache-tvm")
_WITH_TFLITE_SCHEMA = replace(_TVM, companions=("tflite",))
_SLIDING_COST = {"gathered > 268435456": "the sliding window would hold over 2^28 elements"}

_BINDS_SIZES = {"dynamic": "TVM's TFLite importer compiles for the sizes that a model stores"}
_IMPORTER_REFUSES = {
    "NotImplementedError: Tensor type": "TVM's TFLite frontend lacks this type",
    "negative edge padding (crop) is not supported": "TVM's STABLEHLO_PAD cannot crop",
    "with interior (dilation) padding is not supported": "TVM's STABLEHLO_PAD has no interior",
}

_RELAX = Route(
    name="tvm",
    summary="a Relax module compiled with LLVM, on TVM's VM",
    generator=relax_source.RELAX,
    runtime="tvm.relax_runtime",
    scripting=scripts.RELAX,
    installation=_TVM,
    not_tried=_SLIDING_COST,
    limits={"complex": "TVM has no complex types"},
    batch=16,
)
_FROM_BUILTIN = Route(
    name="tvm-tflite",
    summary="the model of `tflite`, imported into TVM with a REDUCE_WINDOW converter",
    generator=tflite_model.BUILTIN,
    runtime="tvm.tflite_runtime",
    scripting=scripts.FROM_TFLITE,
    installation=_WITH_TFLITE_SCHEMA,
    options={"stock": False},
    not_tried=_SLIDING_COST | _BINDS_SIZES,
    refusals={
        **_IMPORTER_REFUSES,
        "REDUCE_WINDOW does not support complex": "our converter takes no complex tensors",
    },
)
_FROM_TFLITE_STABLEHLO = Route(
    name="tvm-tflite-stablehlo",
    summary="the model of `tflite-stablehlo`, through TVM's unmodified importer",
    generator=tflite_model.STABLEHLO,
    runtime="tvm.tflite_runtime",
    scripting=scripts.FROM_TFLITE,
    installation=_WITH_TFLITE_SCHEMA,
    options={"stock": True},
    not_tried=_BINDS_SIZES,
    limits={
        "not max or min or add or mul or and or or": "the importer takes only max",
        "not spatial or base_dilation": "the importer takes only an NHWC pool",
        "custom_init or init_argument or accumulator": "its init must be the identity",
    },
    refusals=_IMPORTER_REFUSES,
)
_FROM_POOL = Route(
    name="tvm-tflite-pool",
    summary="the model of `tflite-pool`, through TVM's unmodified importer",
    generator=tflite_pool.POOL,
    runtime="tvm.tflite_runtime",
    scripting=scripts.FROM_TFLITE,
    installation=_WITH_TFLITE_SCHEMA,
    options={"stock": True},
    not_tried=_BINDS_SIZES,
    refusals={
        **_IMPORTER_REFUSES,
        "does not support reverse CUMSUM": "the importer takes no reverse CUMSUM",
        "quantized TFLite operators are not supported": "the importer takes no quantized pad",
    },
)
_FROM_STABLEHLO = Route(
    name="tvm-stablehlo",
    summary="StableHLO text through TVM's unmodified importer",
    generator=mlir_text.RUNNABLE,
    runtime="tvm.stablehlo_runtime",
    scripting=scripts.FROM_STABLEHLO,
    installation=replace(_TVM, companions=("jax",)),
    not_tried={"invalid": "jaxlib refuses these before the importer sees them"},
    refusals={"in reduce_window is not supported": "the importer takes only max"},
)
_FROM_CONVERTER = Route(
    name="tvm-converter",
    summary="the model of `tflite-converter`, through TVM's unmodified importer",
    generator=CONVERTER.generator,
    runtime="tvm.converter_runtime",
    scripting=scripts.FROM_CONVERTER,
    installation=replace(_TVM, companions=("tflite", "tensorflow", "numpy<2.6", "jax")),
    not_tried={**CONVERTER.not_tried, **_BINDS_SIZES},
    limits=CONVERTER.limits,
    refusals={
        **CONVERTER.refusals,
        **_FROM_POOL.refusals,
        "does not support multi-axis": "the importer reverses only one axis at a time",
        "only supports MAXIMUM reducer": "of STABLEHLO_REDUCE_WINDOW, the importer takes only max",
        "OpNotImplemented: STABLEHLO_REDUCE_WINDOW": "the importer takes only a plain NHWC pool",
    },
)
_FROM_ONNX = Route(
    name="tvm-onnx",
    summary="the model of `onnxruntime`, through TVM's unmodified importer",
    generator=onnx_model.MODEL,
    runtime="tvm.onnx_runtime",
    scripting=scripts.FROM_ONNX,
    installation=replace(_TVM, companions=("onnx",)),
)
ROUTES = (
    _RELAX,
    _FROM_BUILTIN,
    _FROM_TFLITE_STABLEHLO,
    _FROM_POOL,
    _FROM_CONVERTER,
    _FROM_STABLEHLO,
    _FROM_ONNX,
)
