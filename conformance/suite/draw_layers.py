"""Random layers that are more than the bare op: means, and quantized pools."""

from dataclasses import replace
from random import Random

from conformance.spec.dtypes import DTYPES, DType
from conformance.spec.form import Form
from conformance.spec.layer import Layer
from conformance.spec.mean import Mean
from conformance.spec.operand import Operand
from conformance.spec.padding_as import PaddingAs
from conformance.spec.quantization import QUANTIZED_TYPES, Quantization
from conformance.spec.reducers import REDUCERS
from conformance.spec.window import OPTIONAL_ATTRIBUTES
from conformance.suite.geometries import AVERAGED, draw_axes, weighted

_TYPES = {"float32": 6, "int8": 4, "uint8": 2, "int16": 1, "int32": 0.5}
_TYPES |= {"float16": 1, "bfloat16": 0.5, "float64": 0.5}
_PADDING_AS = {
    PaddingAs.PAIRS: 5.0,
    PaddingAs.SAME: 2.0,
    PaddingAs.SAME_LOWER: 1.0,
    PaddingAs.CEIL_MODE: 2.0,
}


def draw_quantization(rng: Random, dtype: DType) -> Quantization:
    lowest, highest = dtype.range
    zero_point = rng.choice((0, lowest, highest, rng.randint(lowest, highest)))
    # TFLite's 16-bit scheme is symmetric.
    return Quantization(
        rng.choice((1.0, 0.5, 0.02, 3.0)), 0 if dtype.name == "int16" else zero_point
    )


def draw_layer(rng: Random) -> Layer:
    dtype = DTYPES[weighted(rng, _TYPES)]
    quantization = draw_quantization(rng, dtype) if dtype.name in QUANTIZED_TYPES else None
    is_mean = rng.random() < 0.7
    operand = Operand.plain(dtype, REDUCERS["add" if is_mean else "max"])
    padding_as = weighted(rng, _PADDING_AS)
    axes = [padding_as.applied_to(axis) for axis in draw_axes(rng, AVERAGED)]
    if padding_as == PaddingAs.PAIRS and rng.random() < 0.1:
        axes = [axis._replace(overhang=rng.randint(0, max(0, axis.high))) for axis in axes]
    bare = Layer.of(axes, [operand], Form(frozenset(OPTIONAL_ATTRIBUTES), padding_as=padding_as))
    mean = Mean(count_include_pad=rng.random() < 0.5) if is_mean else None
    return replace(bare, mean=mean, quantization=quantization).with_axes(axes)
