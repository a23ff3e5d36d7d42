"""Writes the JAX models of test_import_jax.py into the current folder, in a process of its own."""

import os
import pickle
from pathlib import Path
from typing import NamedTuple

os.environ["KERAS_BACKEND"] = "jax"

import flax.linen as nn
import jax
import jax.numpy as jnp
import keras
import tensorflow as tf
from jax import export, lax
from jax.experimental import jax2tf

from conformance.api.importing import traced_model


class Stem(nn.Module):
    @nn.compact
    def __call__(self, x):
        x = nn.max_pool(x, (3, 3), (2, 2), "SAME")
        x = nn.avg_pool(x, (3, 3), (2, 2), "SAME", count_include_pad=False)
        x = nn.avg_pool(x, (3, 3), (1, 1), "SAME")
        return jnp.cumsum(x, 1)


class Pair(NamedTuple):
    unused: jax.Array
    image: jax.Array


def stem(x):
    return Stem().apply({}, x)


def total(x):
    return lax.reduce_window(x, 0.0, lax.add, (1, 3, 3, 1), (1, 1, 1, 1), "SAME")


def averages(x):
    return (
        keras.ops.average_pool(x, 3, 2, "same"),
        keras.ops.average_pool(x, 2, 2, "valid"),
        nn.avg_pool(x[0], (3, 3), padding="SAME", count_include_pad=False),
        nn.avg_pool(x.astype(jnp.bfloat16), (3, 3), padding="SAME", count_include_pad=False),
        (1 / 9) * total(x),
        total(x) / 8,
        9 / total(x),
        total(x) / total(jnp.full(x.shape, 2.0)),
    )


def padded_averages(x):
    x = nn.avg_pool(x, (3, 3), (1, 1), ((2, 0), (0, 2)))
    return nn.avg_pool(x, (3, 3), (2, 2), ((2, 0), (0, 2)), count_include_pad=False)


def valid_pool(pair):
    return jax.jit(lambda x: nn.max_pool(x, (3, 3), (2, 2)))(2 * pair.image)


def symbolic(shape):
    return jax.ShapeDtypeStruct(export.symbolic_shape(shape), jnp.float32)


def converted(function, shape):
    """By TFLite's converter, from a function of TensorFlow's."""
    concrete = tf.function(function, autograph=False).get_concrete_function(tf.TensorSpec(shape))
    return tf.lite.TFLiteConverter.from_concrete_functions([concrete], tf.Module()).convert()


def two_pools(x):
    return tf.nn.avg_pool2d(tf.nn.max_pool2d(x, 2, 2, "VALID"), 3, 1, "VALID")


image = jnp.zeros((1, 16, 16, 3))
traced = {
    "stem": traced_model(Stem().apply, {}, image),
    "averages": traced_model(averages, image),
    "gradient": traced_model(jax.grad(lambda x: nn.max_pool(x, (2, 2)).sum()), image),
    "symbolic": traced_model(valid_pool, Pair(jnp.zeros(2), symbolic("b, h, 8, 3"))),
}
Path("traced.pickle").write_bytes(pickle.dumps(traced))
Path("static.jax").write_bytes(export.export(jax.jit(stem))(image).serialize())
for_any_platform = export.export(jax.jit(stem), platforms=("cpu", "tpu"))
Path("symbolic.jax").write_bytes(for_any_platform(symbolic("b, 2*h, 16, 3")).serialize())
Path("averages.tflite").write_bytes(converted(jax2tf.convert(padded_averages), image.shape))
Path("dynamic.tflite").write_bytes(converted(two_pools, (None, None, 8, 3)))
