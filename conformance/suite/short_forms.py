"""`pool` and `scan`, which stand in place of the five attributes."""

from collections.abc import Iterator

from conformance.spec.padding_as import PaddingAs
from conformance.spec.window import Axis, Shape, Window, same_padding
from conformance.suite.document import Node, Nodes
from conformance.suite.values import read_boolean, read_integer, read_integers, untupled

POOL_KEYS = ("layout", "window", "stride", "padding", "dilation", "ceil_mode")
SCAN_KEYS = ("axis", "reverse", "exclusive")
CHANNELS_LAST = ("NHWC", "NWC", "NLC", "NDHWC", "channels_last")
CHANNELS_FIRST = ("NCHW", "NCW", "NCL", "NCDHW", "channels_first")
PADDINGS = ("VALID", "SAME", "SAME_UPPER", "SAME_LOWER")
# What PyTorch, Flax, Keras, TensorFlow and ONNX call these keys.
WINDOW_WORDS = ("kernel_size", "kernel_shape", "window_shape", "pool_size", "ksize")
_POOL_SYNONYMS = {
    **dict.fromkeys(WINDOW_WORDS, "window"),
    "strides": "stride",
    "dilations": "dilation",
    "data_format": "layout",
    "auto_pad": "padding",
}


def parse_pool(node: Node, shape: Shape) -> Window:
    if not 3 <= len(shape) <= 5:
        cause = "a pool needs a batch axis, a channel axis, and one to three spatial axes"
        raise node.error(f"{cause}, but the shape is {list(shape)}")
    nodes = node.fields("pool", POOL_KEYS, _POOL_SYNONYMS)
    for key, example in (("layout", "NHWC` or `layout: NCHW"), ("window", "3")):
        if key not in nodes:
            raise node.error(f"the pool has no `{key}`; add `{key}: {example}`")
    layout = nodes["layout"].word("layout", CHANNELS_LAST + CHANNELS_FIRST)
    first = 1 if layout in CHANNELS_LAST else 2
    spatial = range(first, first + len(shape) - 2)
    axes = [Axis(size) for size in shape]
    axes[spatial.start : spatial.stop] = _spatial_axes(node, nodes, shape, spatial)
    return Window(tuple(axes))


def _spatial_axes(pool: Node, nodes: Nodes, shape: Shape, spatial: range) -> Iterator[Axis]:
    sizes = [shape[at] for at in spatial]
    is_global = str(nodes["window"].value).strip().lower() == "global"
    if "stride" not in nodes and not is_global:
        raise pool.error(
            "the pool has no `stride`, and frameworks differ in its default; add `stride: 1` "
            "as in Flax and ONNX, or the window's size as in PyTorch and Keras"
        )

    def steps(key: str) -> list[int]:
        return _steps(nodes.get(key, pool.holding("1")), key, len(shape), spatial)

    windows = [max(1, size) for size in sizes] if is_global else steps("window")
    axes = [
        Axis(size, window, stride, window_dilation=dilation)
        for size, window, stride, dilation in zip(
            sizes, windows, steps("stride"), steps("dilation"), strict=True
        )
    ]
    pairs = _padding(nodes.get("padding", pool.holding("VALID")), axes, len(shape), spatial)
    for axis, (low, high) in zip(axes, pairs, strict=True):
        padded = axis._replace(low=low, high=high)
        yield padded.with_partial_window() if _has_ceil_mode(nodes) else padded


def _for_each_spatial_axis(
    node: Node, key: str, rank: int, spatial: range
) -> tuple[list[Node], list[Node]]:
    """The entries of the spatial axes; and, if every axis has one, those of the two others."""
    node = untupled(node)
    items = node.items(key) if node.is_list else [node]
    if len(items) == 1:
        return items * len(spatial), []
    if len(items) == len(spatial):
        return items, []
    if len(items) == rank and (key != "padding" or items[0].is_list):
        return [items[at] for at in spatial], [items[at] for at in range(rank) if at not in spatial]
    cause = f"{key} needs one value, or {len(spatial)}: one for each spatial axis"
    if key == "padding":  # ONNX and PyTorch order a flat list of edges differently
        cause += f". For uneven padding, write pairs such as `padding: {[[0, 1]] * len(spatial)}`"
    raise node.error(cause)


def _steps(node: Node, key: str, rank: int, spatial: range) -> list[int]:
    items, others = _for_each_spatial_axis(node, key, rank, spatial)
    if any(read_integer(item, key) != 1 for item in others):
        raise node.error(f"{key} must be 1 on the batch and channel axes; is `layout` right?")
    numbers = [read_integer(item, key) for item in items]
    if min(numbers) < 1:
        raise node.error(f"{key} must be positive, not {numbers}")
    return numbers


def _padding(node: Node, axes: list[Axis], rank: int, spatial: range) -> list[tuple[int, int]]:
    if isinstance(node.value, str) and node.value.strip()[:1].isalpha():
        word = node.word("padding", PADDINGS)
        if word == "VALID":
            return [(0, 0)] * len(axes)
        pairs = [same_padding(axis.size, axis.span, axis.stride) for axis in axes]
        return [(high, low) for low, high in pairs] if word == "SAME_LOWER" else pairs
    items, others = _for_each_spatial_axis(node, "padding", rank, spatial)
    if any(_edges(item) != (0, 0) for item in others):
        raise node.error("padding must be 0 on the batch and channel axes; is `layout` right?")
    return [_edges(item) for item in items]


def _edges(node: Node) -> tuple[int, int]:
    """A [low, high] pair, or one number for both."""
    if not node.is_list:
        return read_integer(node, "padding"), read_integer(node, "padding")
    edges = read_integers(node, "padding")
    if len(edges) != 2:
        raise node.error(f"a pair of padding is [low, high], not {list(edges)}")
    return edges[0], edges[1]


def padding_as_of_pool(node: Node) -> PaddingAs:
    nodes = node.fields("pool", POOL_KEYS, _POOL_SYNONYMS)
    word = str(nodes["padding"].value).strip().upper() if "padding" in nodes else ""
    if word.startswith("SAME"):
        return PaddingAs.SAME_LOWER if word == "SAME_LOWER" else PaddingAs.SAME
    return PaddingAs.CEIL_MODE if _has_ceil_mode(nodes) else PaddingAs.PAIRS


def _has_ceil_mode(nodes: Nodes) -> bool:
    return "ceil_mode" in nodes and read_boolean(nodes["ceil_mode"], "ceil_mode")


def parse_scan(node: Node, shape: Shape) -> Window:
    nodes = node.fields("scan", SCAN_KEYS, {"dim": "axis"})
    if "axis" not in nodes and len(shape) != 1:
        raise node.error("the scan has no `axis`; add `axis: -1` for the last one")
    at = read_integer(nodes["axis"], "axis") if "axis" in nodes else 0
    if not -len(shape) <= at < len(shape):
        raise nodes["axis"].error(f"the shape {list(shape)} has no axis {at}")
    window = max(1, shape[at])
    before, after = window - 1, 0
    if "exclusive" in nodes and read_boolean(nodes["exclusive"], "exclusive"):
        before, after = window, -1  # each window ends one element sooner
    if "reverse" in nodes and read_boolean(nodes["reverse"], "reverse"):
        before, after = after, before
    axes = [Axis(size) for size in shape]
    axes[at] = Axis(shape[at], window, low=before, high=after)
    return Window(tuple(axes))
