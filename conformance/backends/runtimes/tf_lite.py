"""TensorFlow's TFLite interpreter."""

from __future__ import annotations

import tensorflow as tf

from conformance.backends.runtimes.common import Arrays, Run
from conformance.backends.runtimes.interpreter import prepare


def start(delegates: str = "on") -> str:
    return str(tf.__version__)


def load(program: bytes, arguments: Arrays, delegates: str = "on") -> Run:
    return prepare(tf.lite.Interpreter, tf.lite.experimental.OpResolverType, program, delegates)
