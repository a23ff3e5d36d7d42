"""A failing case without what a fault needs. If that fails too, another fault is at work."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from conformance.spec.dtypes import Array, parts
from conformance.suite.case import Case
from conformance.triage.trigger import Trigger
from conformance.triage.variants import resized, with_fill_as_data

_FILL = {"padding", "negative_padding", "base_dilation"}
_STEPS = {"stride", "window_dilation"}  # fields of an axis too
_REMOVABLE = {*_FILL, *_STEPS, "custom_init"}
_ORDINARY = 100  # every type but bool holds the numbers up to here


def without_needs(case: Case, triggers: Sequence[Trigger]) -> Case | None:
    """Only attributes, init and special values are taken away. All else stays as it is."""
    topics = {topic for trigger in triggers for topic in trigger.topics}
    if "custom_init" in topics:
        operands = (replace(operand, init=operand.identity) for operand in case.layer.operands)
        case = replace(case, op=case.layer.with_operands(operands))
    ones = dict.fromkeys(topics & _STEPS, 1)
    control = resized(case, [axis._replace(**ones) for axis in case.layer.window.axes])
    if control and topics & _FILL:
        control = with_fill_as_data(control)
    # A fault that needs none of those is likely to lie in values, even if its trigger names none.
    if control and any(trigger.topics.isdisjoint(_REMOVABLE) for trigger in triggers):
        control = replace(control, data=tuple(map(_with_ordinary_values, control.inputs())))
    return control


def _with_ordinary_values(array: Array) -> Array:
    """Small positive numbers, with the ties that the array has."""
    ordinary = array.copy()
    for part in parts(ordinary) if np.iscomplexobj(array) else [ordinary]:
        with np.errstate(all="ignore"):
            _, ranks = np.unique(part.astype(float), return_inverse=True)
        part[...] = (1 + ranks % _ORDINARY).reshape(part.shape)
    return ordinary
