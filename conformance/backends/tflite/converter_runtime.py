"""JAX through jax2tf and the TFLite converter, onto TensorFlow's interpreter."""

from __future__ import annotations

import jax
import tensorflow as tf
from jax.experimental import jax2tf

from conformance.backends.tflite.interpreter import prepare
from conformance.backends.worker_side import Arrays, Run, main_of, with_route

jax.config.update("jax_enable_x64", True)
jax.config.update("jax_platforms", "cpu")


def start(delegates: str = "on") -> str:
    return str(tf.__version__)


def load(program: str, arguments: Arrays, delegates: str = "on") -> Run:
    function = tf.function(jax2tf.convert(main_of(program), with_gradient=False), autograph=False)
    concrete = function.get_concrete_function(*(tf.TensorSpec(a.shape, a.dtype) for a in arguments))
    model = tf.lite.TFLiteConverter.from_concrete_functions([concrete]).convert()
    run = prepare(tf.lite.Interpreter, tf.lite.experimental.OpResolverType, model, delegates)
    opcodes = [op["op_name"] for op in tf.lite.Interpreter(model_content=model)._get_ops_details()]
    return with_route(run, " > ".join(["jax2tf", *dict.fromkeys(opcodes)]))
