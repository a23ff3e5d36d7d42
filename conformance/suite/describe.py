"""A layer in a few words, for a table."""

from collections.abc import Iterable

from conformance.spec.features import op_features
from conformance.spec.layer import Layer


def _sizes(numbers: Iterable[int]) -> str:
    return "x".join(map(str, numbers))


def describe(layer: Layer) -> str:
    """Such as `f32 max 3x3/2x2 padded on 1x112x112x64`."""
    dtypes = ",".join(operand.dtype.short for operand in layer.operands)
    words = [dtypes, ",".join(dict.fromkeys(layer.reducer_names))]
    axes = layer.window.moving_axes.values()
    if op_features(layer) & {"prefix_scan", "suffix_scan", "exclusive_scan"}:
        words.append("scan")
    elif axes:
        words.append(f"{_sizes(a.window for a in axes)}/{_sizes(a.stride for a in axes)}")
        if layer.window.pads_or_crops:
            words.append("padded")
    if layer.steps:
        words.append(f"after {'+'.join(step.key for step in layer.steps)}")
    if layer.derivative:
        words.insert(0, f"{layer.derivative} of")
    return f"{' '.join(words)} on {_sizes(layer.input_shape) or 'a scalar'}"
