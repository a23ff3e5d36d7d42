"""The keys of a case that make its layer more than a window."""

from dataclasses import replace

from conformance.spec.before import Before
from conformance.spec.derivative import Derivative
from conformance.spec.dtypes import DTYPES, parse_value
from conformance.spec.layer import Layer
from conformance.spec.mean import Mean
from conformance.spec.op import Op
from conformance.spec.padding_as import PaddingAs
from conformance.spec.placement import Sharding
from conformance.spec.quantization import Quantization
from conformance.spec.reducers import MEAN_SPELLINGS
from conformance.suite.document import Node, Nodes
from conformance.suite.short_forms import padding_as_of_pool, parse_pool
from conformance.suite.values import read_axes, read_boolean, read_integer, read_integers

_NEED_A_VALID_OP = ("quantization", "before", "derivative", "dynamic", "sharded")
LAYER_KEYS = ("count_include_pad", "overhang", "padding_as", *_NEED_A_VALID_OP)
_DERIVATIVES = {"vjp": Derivative.VJP, "grad": Derivative.VJP, "jvp": Derivative.JVP, "none": None}


def parse_layer(nodes: Nodes, op: Op, before: Before) -> Op:
    reducers = nodes["reducer"].one_or_more("reducer")
    is_mean = any(node.text("reducer").strip().lower() in MEAN_SPELLINGS for node in reducers)
    if "overhang" in nodes and not is_mean:
        raise nodes["overhang"].error("only a mean has an `overhang`")
    if not isinstance(op, Layer):
        extras = ["a mean"] if is_mean else [f"`{key}`" for key in _NEED_A_VALID_OP if key in nodes]
        if extras and ("invalid" in nodes or op.written):
            raise nodes["reducer"].error(f"a case with {extras[0]} must be valid, and be run")
        return op  # the constraint that it breaks is reported next
    if is_mean:
        op = _as_mean(nodes, op)
    if "quantization" in nodes:
        with nodes["quantization"].blamed():
            op = replace(op, quantization=_quantization(nodes["quantization"]))
    op = _with_padding_as(nodes, op)
    if before.steps:
        with nodes["before"].blamed():
            op = op.with_before(before)
    if "derivative" in nodes:
        with nodes["derivative"].blamed():
            word = nodes["derivative"].word("derivative", _DERIVATIVES)
            op = replace(op, derivative=_DERIVATIVES[word])
    return _placed(nodes, op)


def _placed(nodes: Nodes, layer: Layer) -> Layer:
    rank = len(layer.input_shape)
    if "dynamic" in nodes:
        if str(nodes["dynamic"].value).lower() in ("true", "yes"):
            raise nodes["dynamic"].error("say which axes are dynamic, such as `dynamic: [0]`")
        axes = sorted(set(read_axes(nodes["dynamic"], "dynamic", rank)))
        with nodes["dynamic"].blamed():
            layer = layer.with_axes(layer.window.axes, dynamic=tuple(axes))
    if "sharded" in nodes:
        is_mapping = nodes["sharded"].is_mapping
        keys = nodes["sharded"].fields("sharded", ("axis", "devices")) if is_mapping else {}
        if len(keys) < 2:
            raise nodes["sharded"].error("write `sharded: {axis: 0, devices: 2}` with your numbers")
        (axis,) = read_axes(keys["axis"].holding(keys["axis"].text("axis")), "axis", rank)
        with nodes["sharded"].blamed():
            layer = replace(
                layer, sharding=Sharding(axis, read_integer(keys["devices"], "devices"))
            )
    return layer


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
