"""The keys of a case that make its layer more than a window: a mean, and quantization."""

from dataclasses import replace

from conformance.spec.dtypes import DTYPES, parse_value
from conformance.spec.layer import Layer
from conformance.spec.mean import Mean
from conformance.spec.op import Op
from conformance.spec.padding_as import PaddingAs
from conformance.spec.quantization import Quantization
from conformance.spec.reducers import MEAN_SPELLINGS
from conformance.suite.document import Node, Nodes
from conformance.suite.short_forms import padding_as_of_pool, parse_pool
from conformance.suite.values import read_boolean, read_integer, read_integers

LAYER_KEYS = ("count_include_pad", "overhang", "quantization", "padding_as")


def parse_layer(nodes: Nodes, op: Op) -> Op:
    reducers = nodes["reducer"].one_or_more("reducer")
    is_mean = any(node.text("reducer").strip().lower() in MEAN_SPELLINGS for node in reducers)
    if "overhang" in nodes and not is_mean:
        raise nodes["overhang"].error("only a mean has an `overhang`")
    if not isinstance(op, Layer):
        if (is_mean or "quantization" in nodes) and ("invalid" in nodes or op.written):
            raise nodes["reducer"].error("a mean or a quantized layer must be valid, and be run")
        return op  # the constraint that it breaks is reported next
    if is_mean:
        op = _as_mean(nodes, op)
    if "quantization" in nodes:
        with nodes["quantization"].blamed():
            op = replace(op, quantization=_quantization(nodes["quantization"]))
    return _with_padding_as(nodes, op)


def _with_padding_as(nodes: Nodes, layer: Layer) -> Layer:
    if "padding_as" in nodes:
        way = PaddingAs(nodes["padding_as"].word("padding_as", list(map(str, PaddingAs))))
        if not way.fits(layer.window):
            raise nodes["padding_as"].error(f"{way} does not give this padding")
        return layer.with_padding_as(way)
    return layer.with_padding_as(padding_as_of_pool(nodes["pool"])) if "pool" in nodes else layer


def _as_mean(nodes: Nodes, layer: Layer) -> Layer:
    # A pool's attributes alone do not say what `ceil_mode` added.
    window = parse_pool(nodes["pool"], layer.input_shape) if "pool" in nodes else layer.window
    axes = window.axes
    if "overhang" in nodes:
        overhang = read_integers(nodes["overhang"], "overhang")
        highs = [max(0, axis.high) for axis in axes]
        fits = len(overhang) == len(axes) and all(
            0 <= n <= m for n, m in zip(overhang, highs, strict=True)
        )
        if not fits:
            raise nodes["overhang"].error(f"overhang takes numbers from 0 to those of {highs}")
        axes = tuple(axis._replace(overhang=n) for axis, n in zip(axes, overhang, strict=True))
    if "count_include_pad" in nodes:
        counts_padding = read_boolean(nodes["count_include_pad"], "count_include_pad")
    elif any(axis.has_fill for axis in axes):
        raise nodes["reducer"].error(
            "frameworks differ on whether a mean counts padding; add `count_include_pad: true` "
            "as in PyTorch and Flax, or `count_include_pad: false` as in TensorFlow and ONNX"
        )
    else:
        counts_padding = False
    with nodes["reducer"].blamed():
        return replace(layer, mean=Mean(counts_padding)).with_axes(axes)


def _quantization(node: Node) -> Quantization:
    nodes = node.fields("quantization", ("scale", "zero_point"))
    if "scale" not in nodes:
        raise node.error("quantization needs a `scale`")
    scale = parse_value(nodes["scale"].text("scale"), DTYPES["float32"])
    zero_point = read_integer(nodes["zero_point"], "zero_point") if "zero_point" in nodes else 0
    return Quantization(float(scale.real), zero_point)
