"""TensorFlow's TFLite interpreter."""

from __future__ import annotations

import tensorflow as tf

from conformance.backends.tflite.interpreter import prepare
from conformance.backends.worker_side import Arrays, Run


def start(delegates: str = "on") -> str:
    return str(tf.__version__)


def load(program: bytes, arguments: Arrays, delegates: str = "on") -> Run:
    return prepare(tf.lite.Interpreter, tf.lite.experimental.OpResolverType, program, delegates)
