"""The moves that take away or simplify what is around a window: steps, derivative, placement."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from conformance.spec.before import Before
from conformance.spec.derivative import Derivative
from conformance.spec.steps import Step
from conformance.spec.window import Axis
from conformance.suite.case import Case
from conformance.triage.moves import Candidates, Index, smaller
from conformance.triage.variants import if_valid


def _with_fields(case: Case, fields: dict[str, object]) -> Case:
    return replace(case, op=case.layer.with_axes(case.layer.window.axes, **fields))


def plainer_placement(case: Case, _: Index) -> Candidates:
    layer = case.layer
    if layer.sharding:
        yield _with_fields(case, {"sharding": None})
        for devices in smaller(layer.sharding.devices, 2):
            yield _with_fields(case, {"sharding": replace(layer.sharding, devices=devices)})
    if layer.dynamic:
        # The fault may be that of another size, and have nothing to do with being dynamic.
        yield from (_with_fields(size, {"dynamic": ()}) for size in case.at_each_size())
        yield from (_with_fields(case, {"dynamic": (at,)}) for at in layer.dynamic)


def no_derivative(case: Case, _: Index) -> Candidates:
    layer = case.layer
    if not layer.derivative:
        return
    value = _with_fields(case, {"derivative": None})
    yield value
    if layer.operands[0].reducer.name != "add":
        return
    # The derivative of a sum is itself a sum, of the tangent or of the cotangent.
    directions = tuple(case.directions())
    if layer.derivative == Derivative.JVP:
        yield replace(value, data=directions)
    else:
        yield replace(case, op=layer.transposed_sum, data=directions)


def _with_first_steps_done(case: Case, count: int) -> Case:
    """Their result becomes the input."""
    layer, before = case.layer, case.layer.before
    done = before.with_steps(before.steps[:count])
    dynamic = tuple(sorted(map(done.axis_after, layer.dynamic)))
    sharding = layer.sharding and replace(layer.sharding, axis=done.axis_after(layer.sharding.axis))
    rest = Before(done.shapes[-1], before.steps[count:])
    op = layer.with_before(rest, dynamic=dynamic, sharding=sharding)
    return replace(case, op=op, data=tuple(map(done.apply, case.inputs())))


def _with_steps(case: Case, steps: Sequence[Step]) -> Case:
    layer = case.layer.with_before(case.layer.before.with_steps(steps))
    types = zip(case.data, layer.input_types, strict=True)  # they change if a convert goes
    data = (x if isinstance(x, str) else x.astype(dtype.numpy) for x, (dtype, _) in types)
    return replace(case, op=layer, data=tuple(data))


def _with_first_steps_alone(case: Case, count: int) -> Case:
    """The window then passes their result through."""
    before = case.layer.before.with_steps(case.layer.before.steps[:count])
    if len(before.converts) < len(case.layer.before.converts):
        raise ValueError("the input's type would change")
    return replace(case, op=case.layer.with_before(before, map(Axis, before.shapes[-1])))


def _with_only_converts(case: Case) -> Case:
    """A convert is the same before a step that moves elements as after it."""
    before = case.layer.before
    converts = Before(before.shapes[-1], tuple(before.converts))
    op = case.layer.with_before(converts, dynamic=(), sharding=None)
    return replace(case, op=op, data=tuple(np.resize(x, converts.shape) for x in case.inputs()))


def fewer_steps(case: Case, _: Index) -> Candidates:
    steps = case.layer.before.steps
    for count in range(len(steps), 0, -1):
        yield if_valid(_with_first_steps_done, case, count)
    for at in range(len(steps)):
        yield if_valid(_with_steps, case, [*steps[:at], *steps[at + 1 :]])
    for count in range(1, len(steps)):
        yield if_valid(_with_first_steps_alone, case, count)
    if case.layer.before.converts:
        yield if_valid(_with_only_converts, case)


def simpler_steps(case: Case, _: Index) -> Candidates:
    steps = case.layer.before.steps
    for at, step in enumerate(steps):
        for simpler in step.simpler():
            yield if_valid(_with_steps, case, [*steps[:at], simpler, *steps[at + 1 :]])


def _with_shorter_axis(case: Case, at: int, size: int) -> Case:
    shape = list(case.layer.input_shape)
    shape[at] = size
    data = tuple(np.take(x, range(size), at) for x in case.inputs())
    return replace(case.resized(shape), data=data)


def shorter_input(case: Case, _: Index) -> Candidates:
    """With steps, the window's sizes follow from the input's, and cannot be changed themselves."""
    if case.layer.steps:
        for at, size in enumerate(case.layer.input_shape):
            for shorter in smaller(size, min(1, size)):
                yield if_valid(_with_shorter_axis, case, at, shorter)
