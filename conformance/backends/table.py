"""Every built-in backend, with its limits."""

from dataclasses import replace

from conformance.backends.backend import Backend

DEFAULT = ("jax", "tflite", "tflite-stablehlo", "tvm")

_VERIFIED = {"signature, not invalid": "only a verifier takes a written-out signature"}
_JOINT = "argmax or argmin or select_ge or select_le"

_JAX_LIMITS = _VERIFIED | {
    "bool, add or mul": "lax.add and lax.mul refuse bool",
    "accumulator": "JAX cannot express a wider accumulator",
    "written_body or written_results or dynamic_shape": "JAX derives the types of body and results",
}
_KERNEL_LIMITS = _VERIFIED | {
    "f16 or bf16 or u16 or u32 or u64 or complex": "the kernel has no such element type",
    "rank < 1 or rank > 6": "the kernel takes rank 1 to 6",
    f"logaddexp or {_JOINT}": "the kernel has no such reducer",
    "C3, accumulator": "the CAST to the accumulator's type would mend the init",
    "integer, and or or": "the kernel's and and or are logical, not bitwise",
    "written_body or dynamic_shape": "a model cannot state this signature",
    "C1 or C2 or C13 or C14 or C15": "a model cannot break this constraint",
}
_BUILTIN_LIMITS = _KERNEL_LIMITS | {
    "C8 or C9 or C12 or no_window": "the builtin has no such attribute to get wrong",
}
_STABLEHLO_KERNEL_LIMITS = _KERNEL_LIMITS | {
    "misshapen_padding": "a model's padding is a flat list",
    "empty_attribute": "in a model, an empty attribute means an omitted one",
}
_SLIDING_LIMIT = {"gathered > 268435456": "the sliding window would hold over 2^28 elements"}
_TVM_IMPORT_LIMITS = _SLIDING_LIMIT | {"f64": "TVM's TFLite frontend has no float64"}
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
)
_tflite = Backend(
    "tflite",
    "the builtin REDUCE_WINDOW on TensorFlow's interpreter",
    "tflite_model:builtin",
    "tf_lite",
    _TENSORFLOW,
    _BUILTIN_LIMITS,
    options={"delegates": "on"},
)
_tflite_stablehlo = replace(
    _tflite,
    name="tflite-stablehlo",
    summary="STABLEHLO_REDUCE_WINDOW on TensorFlow's interpreter",
    generator="tflite_model:stablehlo",
    limits=_STABLEHLO_KERNEL_LIMITS,
)
_stablehlo = Backend(
    "stablehlo",
    "StableHLO's verifier and reference interpreter, from jaxlib",
    "mlir_text:generate",
    "mlir_reference",
    _jax.packages,
    {"gathered > 300000": "the interpreter is too slow for over 300,000 window elements"},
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
            _VERIFIED
            | _SLIDING_LIMIT
            | {
                "complex": "TVM has no complex types",
                "invalid": "Relax has no reduce_window op that could be asked to refuse",
            },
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
            | {
                "invalid": "JAX refuses these before the converter sees them",
                "bf16": "the converter takes no bfloat16 input",
                "rank < 1": "the converter's reduce_window needs rank 1 or more",
                "integer, and or or": "TFLite has no bitwise and or or",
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
            _BUILTIN_LIMITS | _TVM_IMPORT_LIMITS,
            {"negative edge padding (crop) is not supported": "TVM's STABLEHLO_PAD cannot crop"},
            options={"stock": False},
            batch=16,
        ),
        Backend(
            "tvm-tflite-stablehlo",
            "the model of `tflite-stablehlo`, through TVM's unmodified importer",
            _tflite_stablehlo.generator,
            "tvm_tflite",
            _TVM,
            _STABLEHLO_KERNEL_LIMITS
            | _TVM_IMPORT_LIMITS
            | {
                "not max or min or add or mul or and or or": "the importer takes only max",
                "not spatial or base_dilation": "the importer takes only an NHWC pool",
                "custom_init or init_argument or accumulator": "its init must be the identity",
            },
            options={"stock": True},
            batch=16,
        ),
        Backend(
            "tvm-stablehlo",
            "StableHLO text through TVM's unmodified importer",
            _stablehlo.generator,
            "tvm_stablehlo",
            (_TVM[0], "jax"),
            _VERIFIED
            | {
                "not max or not rank_4 or several_operands": "it takes only a rank-4 max pool",
                "complex": "TVM has no complex types",
                "invalid": "jaxlib refuses these before the importer sees them",
            },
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
            {"VM Buffer -> numpy dtype": "this release's Python bindings cannot return bfloat16"},
            batch=48,
        ),
    )
}

FUNCTION = Backend(
    "",
    "a Python function",
    "function_source:generate",
    "user_function",
    limits={
        "signature or no_window or misshapen_padding or C13": "its arguments cannot say this",
        "select_ge or select_le": "a function is not given this reducer",
    },
    probed=True,
)
COMMANDS = {
    form: Backend("", "a command", generator, "user_command", limits=limits)
    for form, generator, limits in (
        ("stablehlo", _stablehlo.generator, _VERIFIED),
        ("tflite", _tflite.generator, _BUILTIN_LIMITS),
        ("tflite-stablehlo", _tflite_stablehlo.generator, _STABLEHLO_KERNEL_LIMITS),
    )
}
