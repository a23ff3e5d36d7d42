"""The corpus has no empty cell: a kernel that is wrong in one cell only gets a mismatch there."""

from collections import defaultdict
from dataclasses import replace
from functools import cache
from itertools import islice

import numpy as np
import pytest
from helpers import call
from kernels import Plain

from conformance.spec.dtypes import DTYPES
from conformance.spec.features import op_features
from conformance.spec.judge import Oracle
from conformance.spec.layer import Layer
from conformance.spec.reducers import REDUCERS
from conformance.suite.discovery import corpus_folder
from conformance.suite.fuzzer import stream
from conformance.suite.loader import load
from conformance.suite.patterns import needs_exact_data

VALID = [c for c in load([corpus_folder()]) if isinstance(c.op, Layer)]
SMALL = [
    c
    for c in VALID
    if c.op == c.op.bare and np.prod(c.layer.input_shape) < 50_000 and c.op.window.size <= 128
]
PAIRS = [(d, r) for d in DTYPES.values() for r in REDUCERS.values() if d.family in r.families]
# A kernel may refuse any of these groups, so a case counts for a cell only if it has none but the
# cell's. The features of a group share their programs.
OFTEN_REFUSED = [{"negative_padding", "window_dilation"}, {"base_dilation"}, {"custom_init"}]
# Known faults concern these, and would hide another fault in the same case.
OFTEN_MISHANDLED = {"nan", "infinity", "negative_zero"}


class Right(Plain):
    """`Plain`, which also takes select_ge and select_le."""

    def __call__(self, reducer, **op):
        self.keeps_first = reducer in ("select_ge", "select_le")
        reducer = {"select_ge": "argmax", "select_le": "argmin"}.get(reducer, reducer)
        return super().__call__(reducer=reducer, **op)

    def tie(self, left, right):
        return self.keeps_first or super().tie(left, right)


class Misreads(Right):
    """Misreads an attribute on some axes. The result keeps its shape, so only values can tell."""

    def __init__(self, change, axes):
        self.change, self.wrong_axes = change, axes

    def places(self, axes, shape):
        for n in self.wrong_axes:
            if n < len(axes):
                axes[n] = replace(axes[n], **self.change(axes[n]))
        return super().places(axes, shape)


class ReadsOnIntoPadding(Right):
    """Takes the padding after some axes from the start of the axis."""

    def __init__(self, axes):
        self.wrong_axes = axes

    def places(self, axes, shape):
        self.wrapping = [axes[n] for n in self.wrong_axes if n < len(axes)]
        return super().places(axes, shape)

    def indices(self, axis, positions):
        if any(axis is other for other in self.wrapping):
            positions = np.where(positions >= axis.dilated, 0, positions)
        return super().indices(axis, positions)


def misreading(**changes):
    def change(axis):
        return {field: value(axis) for field, value in changes.items()}

    return lambda axes: Misreads(change, axes)


# For each attribute: the feature that it needs, and its wrong kernel for some axes.
ATTRIBUTES = {
    "window": (None, misreading(window=lambda a: max(1, a.window - 1))),
    "stride": ("stride", misreading(stride=lambda a: 1)),
    "low padding": ("padding", misreading(low=lambda a: min(0, a.low))),
    "high padding": ("padding", ReadsOnIntoPadding),
    "low cropping": ("negative_padding", misreading(low=lambda a: max(0, a.low))),
    "high cropping": ("negative_padding", misreading(low=lambda a: a.low + min(0, a.high))),
    "base dilation": ("base_dilation", misreading(base=lambda a: 1)),
    "window dilation": ("window_dilation", misreading(dilation=lambda a: 1)),
}


def starts_from_identity(case):
    """Padding and holes still hold init, so init has to show in a window without them."""
    identities = [replace(x, init=x.identity).init_array for x in case.op.operands]

    class Kernel(Right):
        def gather(self, x, init, places):
            return super().gather(x, next(self.fills), places)

        def __call__(self, inits, **rest):
            self.fills = iter(inits)
            return super().__call__(inits=list(identities), **rest)

    return Kernel()


def misreading_values(operand, misread):
    def kernel(inputs, **op):
        inputs = [array.copy() for array in inputs]
        reals = inputs[operand].reshape(-1).view(inputs[operand].real.dtype)
        with np.errstate(all="ignore"):
            reals[:] = misread(reals)
        return Right()(inputs=inputs, **op)

    return kernel


def special_values(dtype):
    """For each kind of special value that the type has, a function that misreads it."""

    def replacing(test, value):
        return lambda x: np.where(test(x), x.dtype.type(value), x)

    if dtype.family == "bool":
        return {}
    limits = dtype.limits
    found = {"largest": replacing(lambda x: x == limits.max, 3)}
    if limits.min:
        found["least"] = replacing(lambda x: x == limits.min, 3)
    if dtype.inexact:
        found |= {
            "nan": replacing(np.isnan, 0.75),
            "inf": replacing(lambda x: x == np.inf, limits.max / 4),
            "-inf": replacing(lambda x: x == -np.inf, -0.75),
            # A sum's zero may have either sign, and a subnormal may be flushed.
            "-0": replacing(lambda x: (x == 0) & np.signbit(x), 0.75),
            "subnormal": replacing(lambda x: (x != 0) & (abs(x) < limits.tiny), 0.75),
        }
    return found


@cache
def inputs_and_oracle(case):
    inputs = case.inputs()
    return inputs, Oracle(case.op, inputs)


def mismatches(kernel, case):
    inputs, oracle = inputs_and_oracle(case)
    return oracle.judge(call(kernel, case, inputs)).status == "mismatch"


def caught(kernel_for, cases):
    """Whether a case blames the wrong kernel, and so not for a mistake in the right one."""
    return any(mismatches(kernel_for(c), c) and not mismatches(Right(), c) for c in cases)


def fit_for(feature, cases):
    """The cases that have the feature, and nothing that could keep a kernel from showing it."""

    def fits(case):
        features = op_features(case.op)
        if feature and feature not in features:
            return False
        if case.features & OFTEN_MISHANDLED:
            return False
        # A joint reducer has one program for everything, to keep the corpus quick.
        others = [group for group in OFTEN_REFUSED if feature not in group]
        return case.op.joint or not any(features & group for group in others)

    return filter(fits, cases)


def grouped(key):
    """The small cases with one reducer and no wider accumulator."""
    groups = defaultdict(list)
    for case in SMALL:
        op = case.op
        if (op.joint or len(op.operands) == 1) and "accumulator" not in case.features:
            groups[key(op)].append(case)
    return groups


def assert_filled(cells):
    empty = [cell for cell, filled in cells.items() if not filled]
    assert not empty, f"no case catches a fault in {empty}"


def test_every_type_and_reducer_meets_every_attribute_a_custom_init_and_its_special_values():
    groups = grouped(lambda op: (op.operands[0].dtype, op.operands[0].reducer))
    cells = {}
    for dtype, reducer in PAIRS:
        cases, pair = groups[dtype, reducer], f"{dtype.short} {reducer.name}"
        for name, (feature, kernel_on) in ATTRIBUTES.items():
            kernel = kernel_on(range(7))
            cells[pair, name] = caught(lambda _, k=kernel: k, fit_for(feature, cases))
        cells[pair, "init"] = caught(starts_from_identity, fit_for("custom_init", cases))
        for name, misread in special_values(dtype).items():
            kernel = misreading_values(0, misread)
            cells[pair, name] = caught(lambda _, k=kernel: k, cases)
    assert_filled(cells)
    assert len(cells) == 1598


def test_every_axis_of_every_rank_meets_every_attribute():
    groups = grouped(lambda op: None if op.joint else op.window.rank)
    cells = {}
    for rank in range(1, 8):
        for axis in range(rank):
            for name, (feature, kernel_on) in ATTRIBUTES.items():
                kernel = kernel_on([axis])
                cases = fit_for(feature, groups[rank])
                cells[rank, axis, name] = caught(lambda _, k=kernel: k, cases)
    assert_filled(cells)
    assert len(cells) == 224


def test_every_payload_type_is_used_to_its_full_width():
    def narrowed(x):
        """An integer loses the upper half of its bits, and a float its last bit."""
        bits = x.view(f"u{x.itemsize}")
        if x.dtype.kind in "iu":
            return bits & (2 ** (4 * x.itemsize) - 1)
        return (bits >> 1 << 1).view(x.dtype)

    groups = grouped(lambda op: (op.operands[-1].dtype, op.operands[0].reducer))
    kernel = misreading_values(1, narrowed)
    cells = {
        (dtype.short, reducer.name): caught(lambda _: kernel, groups[dtype, reducer])
        for dtype, reducer in PAIRS
        if reducer.compare and (dtype.family == "integer" or not reducer.indexed)
    }
    assert_filled(cells)
    assert len(cells) == 40


@pytest.mark.parametrize("source", ["corpus", "fuzzer"])
def test_every_long_window_gets_exact_data(source):
    cases = VALID
    if source == "fuzzer":
        cases = [case for case in islice(stream(1), 4000) if not case.invalid]
        cases = [case for case in cases if case.op != cases[-1].op]  # its data sets were cut short
    long = {case.op: case.name for case in cases if needs_exact_data(case.op)}
    assert len(long) >= 30
    for case in cases:
        if all(isinstance(data, str) and data == "exact" for data in case.data):
            long.pop(case.op, None)
    assert list(long.values()) == []
