"""Moves that put the same computation in other terms.

They may give a case a cause or a type that it lacked. The shrinker takes such a step only if the
backend then gives the very same wrong value, which another fault would hardly do.
"""

from dataclasses import replace

import numpy as np

from conformance.records.row import Row
from conformance.runner.rows import kept_outputs
from conformance.spec.derivative import Derivative
from conformance.spec.folding import sources
from conformance.spec.form import Form
from conformance.spec.layer import Layer
from conformance.spec.operand import Operand
from conformance.spec.reducers import REDUCERS
from conformance.spec.window import OPTIONAL_ATTRIBUTES, Axis
from conformance.suite.case import Case
from conformance.triage.moves import Candidates, Index
from conformance.triage.variants import if_valid


def _is_plain(layer: Layer) -> bool:
    return len(layer.operands) == 1 and not (layer.mean or layer.steps or layer.derivative)


def in_the_accumulators_type(case: Case, _: Index) -> Candidates:
    layer = case.layer
    operand = layer.operands[0]
    if _is_plain(layer) and operand.accumulator != operand.dtype:
        wide = operand.accumulator
        widened = Operand.plain(wide, operand.reducer).with_init(operand.init_array)
        with np.errstate(over="ignore"):  # f16 may be the accumulator of bf16
            data = (case.inputs()[0].astype(wide.numpy),)
        yield replace(case, op=layer.with_operands([widened]), data=data)


def right_answer_as_input(case: Case, index: Index) -> Candidates:
    """The fault may lie in how one value is handled, however the window came by it."""
    if _is_plain(case.layer) and index is not None:
        operand = case.layer.operands[0]
        alone = Operand.plain(operand.accumulator, operand.reducer)
        answer = case.oracle().reference[0][tuple(index)]
        layer = Layer.of([Axis(1)], [alone], Form(frozenset(OPTIONAL_ATTRIBUTES)))
        yield replace(case, op=layer, data=(np.array([answer]),))


def taps_side_by_side(case: Case, index: Index) -> Candidates:
    """The wrong window on its own, as a plain one on a row of the elements that it reads."""
    layer = case.layer
    if index and not (layer.steps or layer.derivative or layer.dynamic or layer.sharding):
        places = sources(layer.window, int(np.ravel_multi_index(index, layer.result_shape)))
        data = tuple(x.flat[places[places >= 0]] for x in case.inputs())
        if count := data[0].size:
            yield replace(case, op=layer.with_axes([Axis(count, count)]), data=data)


def holes_as_padding(case: Case, _: Index) -> Candidates:
    """One element and the holes after it."""
    layer = case.layer
    if layer.window.rank == 1 and layer.window.has_holes and not layer.steps:
        (axis,) = layer.window.axes
        padded = [Axis(1, axis.window, high=max(1, axis.window - 1))]
        for at in range(min(axis.size, 4)):
            data = tuple(x[at : at + 1].copy() for x in case.inputs())
            yield if_valid(lambda data: replace(case, op=layer.with_axes(padded), data=data), data)


def payloads_alone(case: Case, _: Index) -> Candidates:
    """Among equal keys, argmax and argmin take the least payload."""
    layer = case.layer
    if layer.joint:
        least = Operand.plain(layer.operands[1].dtype, REDUCERS["min"])
        yield if_valid(
            lambda: replace(case, op=layer.with_operands([least]), data=(case.inputs()[1],))
        )


def commoner_special_values(case: Case, _: Index) -> Candidates:
    dtype = case.layer.input_types[0].dtype
    if dtype.inexact and case.features & {"nan", "infinity", "negative_zero"}:
        first, *others = case.inputs()
        swamps_one = 4 / dtype.roundoff  # as an infinity does, in a sum
        for is_odd in (~np.isfinite(first), first == 0):
            for value in (-1, swamps_one, np.inf):
                changed = np.where(is_odd, np.array(value, first.dtype), first)
                yield replace(case, data=(changed, *others))


def as_a_vjp(case: Case, index: Index) -> Candidates:
    """The gradient of the one element of a jvp that is wrong."""
    layer = case.layer
    if layer.derivative == Derivative.JVP and len(layer.operands) == 1 and index is not None:
        dtype, shape = layer.result_types[0]
        cotangent = np.zeros(shape, dtype.numpy)
        cotangent[tuple(index)] = 1
        yield if_valid(
            lambda: replace(
                case, op=replace(layer, derivative=Derivative.VJP), direction=(cotangent,)
            )
        )


def gives_the_same_tangent(jvp: Case, jvp_row: Row, vjp: Case, vjp_row: Row) -> bool:
    """Whether both derivatives come from one and the same wrong Jacobian."""
    gradients = kept_outputs(vjp_row, vjp)
    if gradients is None or not vjp_row.failed:
        return False
    with np.errstate(all="ignore"):
        tangent = np.vdot(gradients[0].astype(float), jvp.directions()[0].astype(float))
    return bool(tangent == float(jvp_row.actual))
