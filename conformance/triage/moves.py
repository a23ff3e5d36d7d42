"""The ways in which a case can be made simpler. Each move yields candidates, boldest first."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import permutations, product

import numpy as np

from conformance.spec.dtypes import DTYPES, Array, DType, format_value
from conformance.spec.op import ATTRIBUTES, Axis, Op
from conformance.spec.reducers import REDUCERS, Reducer, identities
from conformance.spec.windows import pad
from conformance.suite.case import Case

Index = Sequence[int] | None  # of a wrong output element
Move = Callable[[Case, Index], Iterator[Case]]
SMALL = 64  # up to this many elements, data is shrunk value by value


def _smaller(value: int, least: int) -> Iterator[int]:
    """The steps of a binary search for the least value that still fails."""
    gap = value - least
    while gap:
        yield value - gap
        gap = int(gap / 2)


def _with(case: Case, axes: Sequence[Axis], change: Callable[[Array], Array] = np.asarray) -> Case:
    op = case.op.with_axes(tuple(axes))
    data = tuple(np.array(change(array)).reshape(op.shape) for array in case.inputs())
    return replace(case, op=op, data=data)


def _with_axis(case: Case, at: int, axis: Axis, start: int = 0) -> Case:
    axes = [*case.op.axes[:at], axis, *case.op.axes[at + 1 :]]
    return _with(case, axes, lambda array: array.take(range(start, start + axis.size), at))


def _resized(case: Case, axes: Sequence[Axis]) -> Case:
    return _with(case, axes, lambda array: np.resize(array, [axis.size for axis in axes]))


def retyped(case: Case, dtype: DType, reducer: Reducer) -> Case:
    """The case with another type or reducer for its first operand. An identity init stays one."""
    op = case.op
    dtypes = (dtype, *op.dtypes[1:])
    reducers = (reducer, reducer) if op.joint else (reducer, *op.reducers[1:])

    def cast(array: Array) -> Array:
        with np.errstate(all="ignore"):
            return (array if dtype.family == "complex" else array.real).astype(dtype.numpy)

    inits = identities(reducers, dtypes)
    if op.inits != op.identities:
        inits = (format_value(cast(op.init_arrays[0])), *op.inits[1:])
    wide = op.accumulators if dtype == op.dtypes[0] else (dtype, *op.accumulators[1:])
    op = replace(op, dtypes=dtypes, accumulators=wide, reducers=reducers, inits=inits)
    return replace(case, op=op, data=(cast(case.inputs()[0]), *case.inputs()[1:]))


def fewer_operands(case: Case, _: Index) -> Iterator[Case]:
    op, everyone = case.op, range(len(case.data))
    if op.joint:
        extremum = REDUCERS["max" if op.reducers[0].compare[0] == "G" else "min"]
        yield replace(case, op=replace(op, reducers=(extremum,) * 2)).only([0])
    elif len(everyone) > 1:
        yield from (case.only([n]) for n in everyone)
        yield from (case.only([m for m in everyone if m != n]) for n in everyone)


def plainer_form(case: Case, _: Index) -> Iterator[Case]:
    op = case.op
    yield replace(case, op=replace(op, init_as="constant"))
    yield replace(case, op=replace(op, accumulators=op.dtypes))
    yield replace(case, op=replace(op, inits=op.identities))
    yield replace(case, op=replace(op, omitted=frozenset(filter(op.at_default, ATTRIBUTES[1:]))))
    for value in (0, 1, 10):
        inits = tuple(format_value(np.array(value).astype(dtype.numpy)) for dtype in op.dtypes)
        yield replace(case, op=replace(op, inits=inits))


def _focused(case: Case, at: int, output: int) -> Case:
    """Only what one window along an axis reads, with cropping turned into a shorter input."""
    axis = case.op.axes[at]
    low = axis.low - output * axis.stride
    first = min(axis.size, max(0, -(low // axis.base_dilation)))
    stop = max(first, min(axis.size, (axis.span - 1 - low) // axis.base_dilation + 1))
    kept = axis._replace(size=stop - first, stride=1, low=low + first * axis.base_dilation)
    if not kept.size:  # the window holds only init: put it beside one element
        return _with_axis(case, at, Axis(min(1, axis.size), axis.window, 1, 1, 1, axis.window, 0))
    return _with_axis(case, at, kept._replace(high=axis.span - kept.low - kept.dilated), first)


def one_window(case: Case, index: Index) -> Iterator[Case]:
    if index:
        whole = case
        for at, output in enumerate(index):
            whole = _focused(whole, at, output)
        yield whole
        yield from (_focused(case, at, output) for at, output in enumerate(index))


def fewer_axes(case: Case, _: Index) -> Iterator[Case]:
    axes = case.op.axes
    if not axes:
        yield _resized(case, [Axis(1, 1, 1, 1, 1, 0, 0)])
    for at, axis in enumerate(axes):
        rest = [*axes[:at], *axes[at + 1 :]]
        if not rest:  # rank 0 is a special case, not a simple one
            return
        if not axis.size:
            yield _resized(case, rest)
        for position in dict.fromkeys([*range(axis.size)[:4], *range(axis.size)[-1:]]):
            yield _with(case, rest, lambda array: array.take(position, at))  # noqa: B023


def plainer_attributes(case: Case, _: Index) -> Iterator[Case]:
    op = case.op
    groups = (("stride",), ("base_dilation",), ("window_dilation",), ("low", "high"), ("window",))
    for fields in groups:
        defaults = {field: int(field not in ("low", "high")) for field in fields}
        yield _with(case, [axis._replace(**defaults) for axis in op.axes])
    if min((axis.padded for axis in op.axes), default=0) > 0:
        # The same windows, with padding and holes written into the data.
        flat = [Axis(a.padded, a.window, a.stride, 1, a.window_dilation, 0, 0) for a in op.axes]
        data = tuple(pad(op, *pair) for pair in zip(case.inputs(), op.init_arrays, strict=True))
        yield replace(case, op=op.with_axes(flat), data=data)
    for at, axis in enumerate(op.axes):
        yield _with_axis(case, at, Axis(axis.size, 1, 1, 1, 1, 0, 0))
        for field in Axis._fields[1:]:
            for value in _smaller(getattr(axis, field), int(field not in ("low", "high"))):
                yield _with_axis(case, at, axis._replace(**{field: value}))


def shorter_axes(case: Case, _: Index) -> Iterator[Case]:
    for at, axis in enumerate(case.op.axes):
        for size in _smaller(axis.size, min(1, axis.size)):
            cut = axis.size - size
            window = max(1, axis.window - cut)
            variants = [axis._replace(size=size), axis._replace(size=size, window=window)]
            if axis.window > 2 and max(axis.low, axis.high) >= cut:  # keep a scan a scan
                side = "low" if axis.low > axis.high else "high"
                variants.append(variants[1]._replace(**{side: getattr(axis, side) - cut}))
            for variant in variants:
                yield _with_axis(case, at, variant)
                yield _with_axis(case, at, variant, start=cut)


def other_proportions(case: Case, _: Index) -> Iterator[Case]:
    """Trade one axis for another. A size threshold is then met exactly, and not just nearly."""
    axes = case.op.axes
    for short, long in permutations(range(len(axes)), 2):
        both = axes[short].size * axes[long].size
        merged = list(axes)
        merged[long] = axes[long]._replace(size=both)
        yield _resized(case, merged[:short] + merged[short + 1 :])
        merged[long] = merged[long]._replace(window=axes[short].window * axes[long].window)
        yield _resized(case, merged[:short] + merged[short + 1 :])
        for size in (1, 2, 4, 8, 16, 32, 64):
            if size != axes[short].size and size < both:
                changed = list(axes)
                changed[short] = axes[short]._replace(size=size)
                changed[long] = axes[long]._replace(size=both // size)
                yield _resized(case, changed)


def tiny_geometries(case: Case, _: Index) -> Iterator[Case]:
    """Where no single number can go down, several may have to change together."""
    if case.op.rank == 1 and 4 < case.op.shape[0] <= 16:
        (axis,) = case.op.axes
        steps = [(2, 3) if step > 1 else (1,) for step in axis[2:5]]
        edges = [(edge // abs(edge), 0) if edge else (0,) for edge in axis[5:]]
        for numbers in product((2, 3, 4), (1, 2, 3), *steps, *edges):
            yield _resized(case, [Axis._make(numbers)])


def plainer_data(case: Case, _: Index) -> Iterator[Case]:
    inputs = case.inputs()
    for pattern in ("count", "scattered", "negative"):
        yield replace(case, data=(pattern,) * len(inputs), seed=0)
    yield replace(case, data=tuple(np.asarray(np.abs(x), x.dtype) for x in inputs))
    for n, array in enumerate(inputs):

        def filled(start: int, stop: int, value: object) -> Case:
            changed = array.copy()  # noqa: B023
            changed.flat[start:stop] = np.array(value).astype(changed.dtype)
            return replace(case, data=(*inputs[:n], changed, *inputs[n + 1 :]))  # noqa: B023

        length = array.size
        while length > max(1, array.size // 16):
            yield from (filled(start, start + length, 1) for start in range(0, array.size, length))
            length //= 2
        for at in range(array.size if array.size <= SMALL else 0):
            rounded = (
                np.round(array.flat[at].real.astype(float)) if case.op.dtypes[n].inexact else 1
            )
            yield from (filled(at, at + 1, value) for value in (1, 0, 2, -1, rounded))


def commoner_type(case: Case, _: Index) -> Iterator[Case]:
    for dtype in (DTYPES["float32"], DTYPES["int32"]):
        if dtype.family in case.op.reducers[0].families:
            yield retyped(case, dtype, case.op.reducers[0])


def smaller_invalid(case: Case, _: Index) -> Iterator[Case]:
    op: Op = case.op
    for at, size in enumerate(() if op.signature.written() else op.shape):
        for smaller in _smaller(size, min(1, size)):
            shape = (*op.shape[:at], smaller, *op.shape[at + 1 :])
            yield replace(case, op=replace(op, shape=shape), data=("count",) * len(op.dtypes))


STRUCTURAL: tuple[Move, ...] = (
    fewer_operands,
    one_window,
    fewer_axes,
    plainer_attributes,
    shorter_axes,
    plainer_form,
    other_proportions,
    tiny_geometries,
)
