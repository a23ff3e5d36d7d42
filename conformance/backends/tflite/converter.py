"""From a JAX program to a .tflite model, through jax2tf and the TFLite converter."""

from __future__ import annotations

import jax
import tensorflow as tf
from jax.experimental import jax2tf

from conformance.backends.worker_side import Arrays, defined_by


def convert(program: str, arguments: Arrays, int8: bool = False) -> bytes:
    """With `int8`, the model is quantized after calibration on these very arguments."""
    jax.config.update("jax_enable_x64", True)
    jax.config.update("jax_platforms", "cpu")
    defined = defined_by(program)
    shapes, options = [array.shape for array in arguments], {}
    if "symbolic_arguments" in defined:
        symbolic = [argument.shape for argument in defined["symbolic_arguments"]()]
        shapes = [[n if isinstance(n, int) else None for n in shape] for shape in symbolic]
        options["polymorphic_shapes"] = list(map(str, symbolic))
        options["polymorphic_constraints"] = defined["CONSTRAINTS"]
    converted = jax2tf.convert(defined["main"], with_gradient=False, **options)
    specs = [tf.TensorSpec(shape, array.dtype) for shape, array in zip(shapes, arguments)]
    concrete = tf.function(converted, autograph=False).get_concrete_function(*specs)
    converter = tf.lite.TFLiteConverter.from_concrete_functions([concrete])
    if int8:
        converter.optimizations = [tf.lite.Optimize.DEFAULT]
        converter.representative_dataset = lambda: [arguments]
        converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS_INT8]
    return bytes(converter.convert())


def route_of(model: bytes) -> str:
    opcodes = [op["op_name"] for op in tf.lite.Interpreter(model_content=model)._get_ops_details()]
    return " > ".join(["jax2tf", *dict.fromkeys(opcodes)])
