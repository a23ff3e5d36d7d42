"""Every built-in backend, with its limits."""

from dataclasses import replace

from conformance.backends.backend import Backend

DEFAULT = ("jax", "tflite", "tflite-stablehlo", "tvm")

# What a format, or our generator for it, cannot say. Every route through that format has these.
_VERIFIED = {"signature, not invalid": "only a verifier takes a written-out signature"}
_JAX_SOURCE = _VERIFIED | {
    "accumulator": "JAX cannot express a wider accumulator",
    "written_body or written_results or dynamic_shape": "JAX derives the types of body and results",
}
_MODEL = _VERIFIED | {
    "logaddexp or argmax or argmin or select_ge or select_le": "our models have a body of one op",
    "C3, accumulator": "the CAST to the accumulator's type would mend the init",
    "written_body or dynamic_shape": "our models do not state this signature",
    "C1 or C2 or C13 or C14 or C15": "our models derive each op's types from its one operand",
}
_BUILTIN_MODEL = _MODEL | {
    "bitwise_and or bitwise_or": "the builtin has only the logical ALL and ANY",
    "base_dilation > 2147483647": "DILATE takes 32-bit numbers",
    "C8 or C9 or C12 or no_window": "the builtin has no such attribute to get wrong",
}
_STABLEHLO_MODEL = _MODEL | {
    "misshapen_padding": "a model's padding is a flat list",
    "empty_attribute": "in a model, an empty attribute means an omitted one",
}
_RELAX_SOURCE = _VERIFIED | {
    "invalid": "Relax has no reduce_window op that could be asked to refuse",
}
_FUNCTION_CALL = {
    "signature or no_window or misshapen_padding or C13": "its arguments cannot say this",
    "select_ge or select_le": "a function is not given this reducer",
}
_BEHIND_JAX = {"invalid": "JAX refuses these before the converter sees them"}
_BEHIND_JAXLIB = {"invalid": "jaxlib refuses these before the importer sees them"}

# What would run, at too high a cost.
_SLIDING_COST = {"gathered > 268435456": "the sliding window would hold over 2^28 elements"}
_INTERPRETER_COST = {
    "gathered > 300000": "the interpreter is too slow for over 300,000 window elements"
}

# Any other limit is a framework's own refusal, which benchmarks/lifted_limits.py checks.
INEXPRESSIBLE = (
    _JAX_SOURCE,
    _BUILTIN_MODEL,
    _STABLEHLO_MODEL,
    _RELAX_SOURCE,
    _FUNCTION_CALL,
    _BEHIND_JAX,
    _BEHIND_JAXLIB,
)
COSTLY = (_SLIDING_COST, _INTERPRETER_COST)

_JAX_LIMITS = _JAX_SOURCE | {"bool_arithmetic": "lax.add and lax.mul refuse bool"}
_TFLITE_KERNEL = {
    "half_body or wide_unsigned_body or complex": "the kernel has no such element type",
    "rank < 1 or rank > 6": "the kernel takes rank 1 to 6",
}
_TVM = ("apache-tvm{}", "tflite")
_TENSORFLOW = ("tensorflow{}", "numpy<2.6")  # TensorFlow 2.22 fails to import with NumPy 2.6

_jax = Backend(
    "jax",
    "jax.lax.reduce_window under jit",
    "jax_source:generate",
    "jax_jit",
    ("jax[cpu]{}",),
    _JAX_LIMITS,
    options={"platform": "cpu"},
    batch=32,
    # XLA has faults that show only where such an op's tuple is the whole module's result.
    unbatched="several_operands",
)
_tflite = Backend(
    "tflite",
    "the builtin REDUCE_WINDOW on TensorFlow's interpreter",
    "tflite_model:builtin",
    "tf_lite",
    _TENSORFLOW,
    _BUILTIN_MODEL | _TFLITE_KERNEL,
    options={"delegates": "on"},
)
_tflite_stablehlo = replace(
    _tflite,
    name="tflite-stablehlo",
    summary="STABLEHLO_REDUCE_WINDOW on TensorFlow's interpreter",
    generator="tflite_model:stablehlo",
    limits=_STABLEHLO_MODEL | _TFLITE_KERNEL | {"bitwise_or": "TFLite has no STABLEHLO_OR op"},
)
_stablehlo = Backend(
    "stablehlo",
    "StableHLO's verifier and reference interpreter, from jaxlib",
    "mlir_text:generate",
    "mlir_reference",
    _jax.packages,
    _INTERPRETER_COST,
    options={"interprets": True},
    verifies_only="signature or invalid",
)

BACKENDS = {
    backend.name: backend
    for backend in (
        _jax,
        _tflite,
        _tflite_stablehlo,
        Backend(
            "tvm",
            "a Relax module compiled with LLVM, on TVM's VM",
            "relax_source:generate",
            "tvm_relax",
            _TVM[:1],
            _RELAX_SOURCE | _SLIDING_COST | {"complex": "TVM has no complex types"},
            batch=16,
        ),
        replace(
            _jax,
            name="jax-eager",
            summary="jax.lax.reduce_window without jit",
            options={"platform": "cpu", "eager": True},
            batch=1,
        ),
        replace(
            _jax,
            name="jax-vmap",
            summary="jax.lax.reduce_window under vmap and jit",
            generator="jax_source:vmapped",
        ),
        _stablehlo,
        replace(
            _stablehlo,
            name="mhlo",
            summary="MHLO's verifier, from jaxlib; nothing is run",
            generator="mlir_text:mhlo",
            limits={},
            options={"interprets": False},
            verifies_only="rank >= 0",
        ),
        replace(
            _tflite,
            name="tflite-converter",
            summary="JAX through jax2tf and the TFLite converter, on TensorFlow's interpreter",
            generator=_jax.generator,
            runtime="tf_converter",
            packages=(*_TENSORFLOW, "jax"),
            limits=_JAX_LIMITS
            | _BEHIND_JAX
            | {
                "bf16": "the converter takes no bfloat16 input",
                "rank < 1": "the converter's reduce_window needs rank 1 or more",
                "bitwise_and or bitwise_or": "the converter has no bitwise and or or",
            },
            # What it can do depends on the pattern that it matches, so it has to be asked.
            refusals={
                "that was explicitly marked illegal": "TFLite lacks this reducer for this type",
                "unsupported kernel data type": "the kernel has no such element type",
                "Only one kernel is allowed within": "the kernel takes a body of one op",
                "!= kNumInputTensors": "the kernel takes one operand",
                "<= kMaxReduceWindowRank": "the kernel takes rank 1 to 6",
            },
        ),
        Backend(
            "tvm-tflite",
            "the model of `tflite`, imported into TVM with a REDUCE_WINDOW converter",
            _tflite.generator,
            "tvm_tflite",
            _TVM,
            _BUILTIN_MODEL | _SLIDING_COST,
            {
                "negative edge padding (crop) is not supported": "TVM's STABLEHLO_PAD cannot crop",
                "NotImplementedError: Tensor type": "TVM's TFLite frontend lacks this type",
                "REDUCE_WINDOW does not support complex": "our converter takes no complex tensors",
            },
            options={"stock": False},
        ),
        Backend(
            "tvm-tflite-stablehlo",
            "the model of `tflite-stablehlo`, through TVM's unmodified importer",
            _tflite_stablehlo.generator,
            "tvm_tflite",
            _TVM,
            _STABLEHLO_MODEL
            | {
                "not max or min or add or mul or and or or": "the importer takes only max",
                "not spatial or base_dilation": "the importer takes only an NHWC pool",
                "custom_init or init_argument or accumulator": "its init must be the identity",
            },
            options={"stock": True},
        ),
        Backend(
            "tvm-stablehlo",
            "StableHLO text through TVM's unmodified importer",
            _stablehlo.generator,
            "tvm_stablehlo",
            (_TVM[0], "jax"),
            _VERIFIED | _BEHIND_JAXLIB,
            {"in reduce_window is not supported": "the importer takes only max"},
        ),
        *(
            replace(
                row,
                name=row.name.replace("tflite", "litert"),
                summary=row.summary.replace("TensorFlow", "LiteRT"),
                runtime="litert",
                packages=("ai-edge-litert{}",),
            )
            for row in (_tflite, _tflite_stablehlo)
        ),
        Backend(
            "iree",
            "StableHLO text compiled by IREE for this CPU",
            _stablehlo.generator,
            "iree_cpu",
            ("iree-base-compiler{}", "iree-base-runtime{}"),
            _VERIFIED,
            {
                "map dtype dtype(bfloat16)": "this release's Python bindings cannot take bfloat16",
                "VM Buffer -> numpy dtype": "this release's Python bindings cannot return bfloat16",
            },
            batch=48,
        ),
    )
}

FUNCTION = Backend(
    "",
    "a Python function",
    "function_source:generate",
    "user_function",
    limits=_FUNCTION_CALL,
    probed=True,
)
COMMANDS = {
    form: Backend("", "a command", generator, "user_command", limits=limits)
    for form, generator, limits in (
        ("stablehlo", _stablehlo.generator, _VERIFIED),
        ("tflite", _tflite.generator, _BUILTIN_MODEL),
        ("tflite-stablehlo", _tflite_stablehlo.generator, _STABLEHLO_MODEL),
    )
}
