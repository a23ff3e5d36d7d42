"""JAX through the TFLite converter, onto TensorFlow's interpreter."""

from __future__ import annotations

import tensorflow as tf

from conformance.backends.tflite.converter import convert, route_of
from conformance.backends.tflite.interpreter import prepare
from conformance.backends.worker_side import Arrays, Run, with_route


def start(delegates: str = "on", int8: bool = False) -> str:
    return str(tf.__version__)


def load(program: str, arguments: Arrays, delegates: str = "on", int8: bool = False) -> Run:
    model = convert(program, arguments, int8)
    run = prepare(tf.lite.Interpreter, tf.lite.experimental.OpResolverType, model, delegates)
    return with_route(run, route_of(model))
