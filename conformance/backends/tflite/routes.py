"""The routes that end on a TFLite interpreter."""

from dataclasses import replace

from conformance.backends.jax.routes import LAX_LIMITS
from conformance.backends.route import Installation, Route
from conformance.backends.tflite import scripts
from conformance.generators import jax_source, tflite_model, tflite_pool

# TensorFlow 2.22 fails to import with NumPy 2.6.
_TENSORFLOW = Installation("tensorflow", companions=("numpy<2.6",))
_NO_SUCH_TYPE = "the kernel has no such element type"
_KERNEL_LIMITS = {
    "half_body or wide_unsigned_body or complex": _NO_SUCH_TYPE,
    "rank < 1 or rank > 6": "the kernel takes rank 1 to 6",
}
# The ops around the window.
_OTHER_OPS_REFUSE = {
    "Div only supports": "a mean needs DIV, which has no such element type",
    "not supported by Pad": "PADV2 has no such element type",
    "is unsupported by op Cast": "CAST has no such element type",
    "is not supported by reverse": "REVERSE_V2 has no such element type",
}
# The gradient of a broadcast is a further window, whose type `_KERNEL_LIMITS` does not see.
_KERNEL_REFUSES = {
    "kernel data type (TfliteType: 10 a.k.a FLOAT16)": _NO_SUCH_TYPE,
    "kernel data type (TfliteType: 19 a.k.a BFLOAT16)": _NO_SUCH_TYPE,
}

_BUILTIN = Route(
    name="tflite",
    summary="the builtin REDUCE_WINDOW on TensorFlow's interpreter",
    generator=tflite_model.BUILTIN,
    runtime="tflite.tensorflow_runtime",
    scripting=scripts.ON_TENSORFLOW,
    installation=_TENSORFLOW,
    options={"delegates": "on"},
    limits=_KERNEL_LIMITS,
    refusals=_OTHER_OPS_REFUSE | _KERNEL_REFUSES,
)
_STABLEHLO = replace(
    _BUILTIN,
    name="tflite-stablehlo",
    summary="STABLEHLO_REDUCE_WINDOW on TensorFlow's interpreter",
    generator=tflite_model.STABLEHLO,
    limits=_KERNEL_LIMITS | {"bitwise_or": "TFLite has no STABLEHLO_OR op"},
)
_POOL = replace(
    _BUILTIN,
    name="tflite-pool",
    summary="MAX_POOL_2D, AVERAGE_POOL_2D and CUMSUM on TensorFlow's interpreter",
    generator=tflite_pool.POOL,
    limits={},
    # Which types the pools take depends on the delegate, so the interpreter has to be asked.
    refusals={
        **_OTHER_OPS_REFUSE,
        "not currently supported.Node number": "the pools have no such element type",
        "input->type == kTfLiteInt32 || input->type": "CUMSUM has no such element type",
    },
)
CONVERTER = Route(
    name="tflite-converter",
    summary="JAX through jax2tf and the TFLite converter, on TensorFlow's interpreter",
    generator=jax_source.PLAIN,
    runtime="tflite.converter_runtime",
    scripting=scripts.CONVERTED,
    installation=replace(_TENSORFLOW, companions=(*_TENSORFLOW.companions, "jax")),
    options={"delegates": "on"},
    not_tried={
        "invalid": "JAX refuses these before the converter sees them",
        "sharded": "a TFLite model runs on one device",
    },
    limits={
        **LAX_LIMITS,
        "bf16 or from_bfloat16": "the converter takes no bfloat16 input",
        "rank < 1": "the converter's reduce_window needs rank 1 or more",
        "bitwise_and or bitwise_or": "the converter has no bitwise and or or",
    },
    # What it can do depends on the pattern that it matches, so it has to be asked.
    refusals={
        **_OTHER_OPS_REFUSE,
        "failed to verify that operand 0 is at most": "TFLite's op has no such rank",
        "op operand #0 must be tensor of 32-bit float": "TFLite's op has no such element type",
        "not part of the vhlo support yet": "the converter says that it lacks one of the ops",
        "that was explicitly marked illegal": "TFLite lacks this reducer for this type",
        "unsupported kernel data type": _NO_SUCH_TYPE,
        "Only one kernel is allowed within": "the kernel takes a body of one op",
        "!= kNumInputTensors": "the kernel takes one operand",
        "<= kMaxReduceWindowRank": "the kernel takes rank 1 to 6",
    },
)
_INT8 = replace(
    CONVERTER,
    name="tflite-int8",
    summary="as tflite-converter, with int8 post-training quantization",
    options={"delegates": "on", "int8": True},
    not_tried={
        **CONVERTER.not_tried,
        "not f32 or several_operands or init_argument": "it quantizes a layer on one f32 input",
        "derivative or dynamic or convert": "it quantizes a layer's value, on static f32 input",
        "not add, not mean, not max, not min": "this reducer has no bound in int8 steps",
        "empty_input or empty_output": "there is nothing to calibrate on",
    },
    calibrated=True,
)


def _on_litert(route: Route) -> Route:
    return replace(
        route,
        name=route.name.replace("tflite", "litert"),
        summary=route.summary.replace("TensorFlow", "LiteRT"),
        runtime="tflite.litert_runtime",
        scripting=scripts.ON_LITERT,
        installation=Installation("ai-edge-litert"),
    )


_INTERPRETED = (_BUILTIN, _STABLEHLO, _POOL)
ROUTES = (*_INTERPRETED, CONVERTER, _INT8, *map(_on_litert, _INTERPRETED))
