"""An op under the keys of a case file. A case's identity is a digest of these."""

from dataclasses import asdict
from typing import Any, NotRequired, TypedDict, TypeVar

from conformance.spec.form import InitAs
from conformance.spec.op import Op, has_other_accumulator, valid_layer
from conformance.spec.written_op import WrittenOp

T = TypeVar("T")


class FullFields(TypedDict):
    dtype: str | list[str]
    shape: list[int]
    reducer: str | list[str]
    init: str | list[str]
    window_dimensions: list[int]
    window_strides: list[int]
    base_dilations: list[int]
    window_dilations: list[int]
    padding: list[list[int] | int]
    count_include_pad: NotRequired[bool]
    overhang: NotRequired[list[int]]
    quantization: NotRequired[dict[str, float | int]]
    before: NotRequired[list[dict[str, Any]]]
    derivative: NotRequired[str]
    dynamic: NotRequired[list[int]]
    sharded: NotRequired[dict[str, int]]


def one_or_all(values: list[T]) -> T | list[T]:
    """A case file gives a bare value for one operand, and a list for several."""
    return values[0] if len(values) == 1 else values


def full_fields(op: Op) -> FullFields:
    """The op's types and geometry, with nothing left out."""
    layer, attributes = valid_layer(op), op.attributes
    reducers = list(layer.reducer_names)
    fields = FullFields(
        dtype=one_or_all([dtype.name for dtype, _ in layer.input_types]),
        shape=list(layer.input_shape),
        reducer=reducers[0] if layer.joint else one_or_all(reducers),
        init=one_or_all([operand.init for operand in layer.operands]),
        window_dimensions=list(attributes.window_dimensions),
        window_strides=list(attributes.window_strides),
        base_dilations=list(attributes.base_dilations),
        window_dilations=list(attributes.window_dilations),
        padding=[list(pair) if isinstance(pair, tuple) else pair for pair in attributes.padding],
    )
    axes = layer.window.axes
    if layer.mean and any(axis.has_fill for axis in axes):
        fields["count_include_pad"] = layer.mean.count_include_pad
    if any(axis.overhang for axis in axes):
        fields["overhang"] = [axis.overhang for axis in axes]
    if layer.quantization:
        fields["quantization"] = asdict(layer.quantization)
    if layer.steps:
        fields["before"] = [{step.key: step.written()} for step in layer.steps]
    if layer.derivative:
        fields["derivative"] = str(layer.derivative)
    if layer.dynamic:
        fields["dynamic"] = list(layer.dynamic)
    if layer.sharding:
        fields["sharded"] = asdict(layer.sharding)
    return fields


def op_fields(op: Op) -> dict[str, object]:
    """The fewest fields that load back to this op. Their order is part of its identity."""
    layer = valid_layer(op)
    fields = {key: value for key, value in full_fields(op).items() if key not in op.form.omitted}
    fields.setdefault("window_dimensions", "absent")
    if not layer.has_custom_init:
        del fields["init"]
    if op.form.init_as != InitAs.CONSTANT:
        fields["init_as"] = str(op.form.init_as)
    if has_other_accumulator(op):
        fields["accumulator"] = one_or_all([dtype.name for dtype in op.accumulators])
    if isinstance(op, WrittenOp) and op.written:
        fields["signature"] = {key: list(map(str, types)) for key, types in op.written_types}
    return fields
