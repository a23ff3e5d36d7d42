"""The ways in which a case's window can be made simpler.

Each move yields candidates, boldest first. A candidate is None where the rest of the layer rules
the change out, as when a step needs the size that it has.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import permutations, product

import numpy as np

from conformance.spec.axis_measures import named_axes
from conformance.spec.derivative import Derivative
from conformance.spec.form import InitAs
from conformance.spec.mean import Mean
from conformance.spec.padding_as import PaddingAs
from conformance.spec.quantization import Quantization
from conformance.spec.reducers import REDUCERS
from conformance.spec.steps import renumbered
from conformance.spec.window import OPTIONAL_ATTRIBUTES, Axis
from conformance.spec.written_op import WrittenOp
from conformance.suite.case import Case
from conformance.triage.variants import if_valid, resized, with_axes, with_axis, with_fill_as_data

Index = Sequence[int] | None  # of a wrong output element
Candidates = Iterator[Case | None]
Move = Callable[[Case, Index], Candidates]
_TINY = 16  # elements
_PERIODS = (64, 48, 32, 24, 16, 12, 8, 6, 4)
# The window, stride and padding of the pools that even a narrow kernel takes.
_COMMON_POOLS = ((1, 1, 0), (2, 1, 0), (3, 1, 0), (2, 2, 0), (3, 2, 0), (3, 1, 1), (3, 2, 1))


def smaller(value: int, least: int) -> Iterator[int]:
    """The steps of a binary search for the least value that still fails."""
    gap = value - least
    while gap:
        yield value - gap
        gap = int(gap / 2)


def fewer_operands(case: Case, _: Index) -> Candidates:
    layer, everyone = case.layer, range(len(case.data))
    if layer.joint:
        keys, keys_data = layer.operands[0], (case.inputs()[0],)
        extremum = replace(keys, reducer=REDUCERS["max" if keys.reducer.keeps_greatest else "min"])
        yield if_valid(lambda: replace(case, op=layer.with_operands([extremum]), data=keys_data))
    elif len(everyone) > 1:
        yield from (case.only([n]) for n in everyone)
        yield from (case.only([m for m in everyone if m != n]) for n in everyone)


def plainer_layer(case: Case, _: Index) -> Candidates:
    layer = case.layer
    if layer.quantization:
        for quantization in (
            None,
            Quantization(),
            Quantization(layer.quantization.scale),
            Quantization(zero_point=layer.zero_point),
        ):
            yield replace(case, op=replace(layer, quantization=quantization))
    if layer.mean:
        yield replace(case, op=layer.without_mean)
        yield replace(case, op=replace(layer, mean=Mean()).with_axes(layer.window.axes))


def plainer_form(case: Case, _: Index) -> Candidates:
    layer, operands = case.layer, case.layer.operands
    terse = replace(layer.form, omitted=frozenset(OPTIONAL_ATTRIBUTES)).fitted_to(layer.window)
    layers = [
        layer.with_padding_as(PaddingAs.PAIRS),
        replace(layer, form=replace(layer.form, init_as=InitAs.CONSTANT)),
        layer.with_operands(replace(x, accumulator=x.dtype) for x in operands),
        layer.with_operands(replace(x, init=x.identity) for x in operands),
        replace(layer, form=terse),
    ]
    if not layer.mean:
        layers += [layer.with_operands(x.with_init(n) for x in operands) for n in (0, 1, 10)]
    yield from (replace(case, op=plainer) for plainer in layers)


def _focused(case: Case, at: int, output: int) -> Case | None:
    """Only what one window along an axis reads, with cropping turned into a shorter input."""
    axis = case.layer.window.axes[at]
    low = axis.low - output * axis.stride
    first = min(axis.size, max(0, -(low // axis.base_dilation)))
    stop = max(first, min(axis.size, (axis.span - 1 - low) // axis.base_dilation + 1))
    kept = axis._replace(size=stop - first, stride=1, low=low + first * axis.base_dilation)
    if not kept.size:  # the window holds only init: put it beside one element
        return with_axis(case, at, Axis(min(1, axis.size), axis.window, low=axis.window))
    if kept.size == 1:  # the holes around it are now padding
        kept = kept._replace(base_dilation=1)
    return with_axis(case, at, kept._replace(high=axis.span - kept.low - kept.dilated), first)


def one_window(case: Case, index: Index) -> Candidates:
    if index and case.layer.derivative != Derivative.VJP:  # a gradient's index is the input's
        along_every_axis: Case | None = case
        for at, output in enumerate(index):
            along_every_axis = along_every_axis and _focused(along_every_axis, at, output)
        yield along_every_axis
        yield from (_focused(case, at, output) for at, output in enumerate(index))


def _without_axis(case: Case, at: int, position: int | None) -> Case:
    """The data at that position along an axis of the input; or, if there is none, made-up data."""
    layer, sharding = case.layer, case.layer.sharding
    before, gone = layer.before.without_axis(at), layer.before.axis_after(at)
    if sharding:
        (axis,) = renumbered([sharding.axis], at)
        sharding = replace(sharding, axis=axis)
    rest = [axis for number, axis in enumerate(layer.window.axes) if number != gone]
    smaller_layer = layer.with_before(
        before,
        rest,
        dynamic=renumbered(layer.dynamic, at),
        sharding=sharding,
    )
    data = (
        np.resize(x, before.shape) if position is None else np.array(x.take(position, at))
        for x in case.inputs()
    )
    return replace(case, op=smaller_layer, data=tuple(data))


def fewer_axes(case: Case, _: Index) -> Candidates:
    shape = case.layer.input_shape
    if not shape:  # rank 0 is a special case, not a simple one
        yield resized(case, [Axis(1)])
    if len(shape) < 2:
        return
    for at, size in enumerate(shape):
        positions = dict.fromkeys([*range(size)[:4], *range(size)[-1:]])
        for position in positions or [None]:
            yield if_valid(_without_axis, case, at, position)


def plainer_attributes(case: Case, _: Index) -> Candidates:
    axes, defaults = case.layer.window.axes, Axis._field_defaults
    groups = (("stride",), ("base_dilation",), ("window_dilation",), ("low", "high"), ("window",))
    for fields in groups:
        reset = {field: defaults[field] for field in fields}
        yield with_axes(case, [axis._replace(**reset) for axis in axes])
    yield with_fill_as_data(case)
    for at, axis in enumerate(axes):
        yield with_axis(case, at, Axis(axis.size))
        for field, default in defaults.items():
            for value in smaller(getattr(axis, field), default):
                yield with_axis(case, at, axis._replace(**{field: value}))


def shorter_axes(case: Case, _: Index) -> Candidates:
    for at, axis in enumerate(case.layer.window.axes):
        for size in smaller(axis.size, min(1, axis.size)):
            cut = axis.size - size
            window = max(1, axis.window - cut)
            variants = [axis._replace(size=size), axis._replace(size=size, window=window)]
            if axis.window > 2 and max(axis.low, axis.high) >= cut:  # keep a scan a scan
                side = "low" if axis.low > axis.high else "high"
                variants.append(variants[1]._replace(**{side: getattr(axis, side) - cut}))
            for variant in variants:
                yield with_axis(case, at, variant)
                yield with_axis(case, at, variant, start=cut)


def one_element_less(case: Case, _: Index) -> Candidates:
    """The elements that matter may lie at both ends of a window."""
    axes = case.layer.window.axes
    if len(axes) == 1 and 1 < axes[0].size <= _TINY and axes[0].window > 1:
        shorter = axes[0]._replace(size=axes[0].size - 1, window=axes[0].window - 1)
        for at in range(1, shorter.size):
            yield with_axes(case, [shorter], partial(np.delete, obj=at))


def with_the_same_slack(case: Case, _: Index) -> Candidates:
    """A smaller window that falls short of the input's end, or passes it, by as much as before."""
    for at, axis in enumerate(case.layer.window.axes):
        for field in ("window_dilation", "window"):
            for value in smaller(getattr(axis, field), 1):
                narrower = axis._replace(**{field: value})
                size = axis.size - (axis.span - narrower.span) // axis.base_dilation
                if size > 0:
                    yield with_axis(case, at, narrower._replace(size=size))


def shorter_by_a_period(case: Case, _: Index) -> Candidates:
    """A fault in the last of some vectors or tiles comes back with fewer of them."""
    for at, axis in enumerate(case.layer.window.axes):
        for period in _PERIODS:
            if (size := axis.size - period * axis.stride) > 0:
                yield with_axis(case, at, axis._replace(size=size))


def commoner_pool(case: Case, _: Index) -> Candidates:
    """A kernel may take only square windows, so that its spatial axes must change together."""
    window = case.layer.window
    if not named_axes(window):
        return
    for size, stride, edge in _COMMON_POOLS:
        with_as_many_windows, on_the_same_input = list(window.axes), list(window.axes)
        for at, axis in window.moving_axes.items():
            length = max(1, (axis.windows - 1) * stride + size - 2 * edge)
            with_as_many_windows[at] = Axis(length, size, stride, low=edge, high=edge)
            on_the_same_input[at] = with_as_many_windows[at]._replace(size=axis.size)
        yield resized(case, with_as_many_windows)
        yield resized(case, on_the_same_input)
    for cut in (8, 4, 2, 1):
        axes = list(window.axes)
        for at, axis in window.moving_axes.items():
            axes[at] = axis._replace(size=max(1, axis.size - cut), window=max(1, axis.window - cut))
        yield resized(case, axes)


def smaller_pool(case: Case, _: Index) -> Candidates:
    """Padding that a rule gives must be worked out again whenever another number changes."""
    padding_as = case.layer.form.padding_as
    if padding_as == PaddingAs.PAIRS:
        return
    for at, axis in enumerate(case.layer.window.axes):
        for field in ("size", "window", "stride", "window_dilation"):
            for value in smaller(getattr(axis, field), min(1, axis.size)):
                changed = axis._replace(**{field: max(1, value)}, high=axis.low, overhang=0)
                yield with_axis(case, at, padding_as.applied_to(changed))


def other_proportions(case: Case, _: Index) -> Candidates:
    """Trade one axis for another. A size threshold is then met exactly, and not just nearly."""
    axes = case.layer.window.axes
    for short, long in permutations(range(len(axes)), 2):
        both = axes[short].size * axes[long].size
        merged = list(axes)
        merged[long] = axes[long]._replace(size=both)
        yield resized(case, merged[:short] + merged[short + 1 :])
        merged[long] = merged[long]._replace(window=axes[short].window * axes[long].window)
        yield resized(case, merged[:short] + merged[short + 1 :])
        if merged[long].window == both > 1:  # one window, which keeps its rank in this form
            merged[short], merged[long] = Axis(1), Axis(both - 1, both - 1)
            yield resized(case, merged)
        for size in (1, 2, 4, 8, 16, 32, 64):
            if size != axes[short].size and size < both:
                changed = list(axes)
                changed[short] = axes[short]._replace(size=size)
                changed[long] = axes[long]._replace(size=both // size)
                yield resized(case, changed)


def tiny_geometries(case: Case, _: Index) -> Candidates:
    """Where no single number can go down, several may have to change together.

    An input may also have to grow, so that neither it nor the result is empty.
    """
    axes = case.layer.window.axes
    if len(axes) == 1 and axes[0].size <= _TINY:
        (axis,) = axes
        steps = axis.stride, axis.base_dilation, axis.window_dilation
        small_steps = [(1, 2, 3) if step > 1 else (1,) for step in steps]
        small_edges = [(0, edge // abs(edge)) if edge else (0,) for edge in (axis.low, axis.high)]
        for placed, size in _tiny_inputs(case):
            for numbers in product((1, 2, 3), *small_steps, *small_edges):
                yield resized(placed, [Axis(size, *numbers)])


def _tiny_inputs(case: Case) -> Iterator[tuple[Case, int]]:
    """Sizes, each with the case on a number of devices that divides it."""
    if not (sharding := case.layer.sharding):
        yield from ((case, size) for size in (1, 2, 3, 4))
        return
    for size, devices in ((2, 2), (3, 3), (4, 2), (6, 3), (8, 2)):
        layer = replace(case.layer, sharding=replace(sharding, devices=devices))
        yield replace(case, op=layer), size


def roomier(case: Case, _: Index) -> Candidates:
    """An empty input or result is a special case, and not a simple one."""
    axes = case.layer.window.axes
    if any(not (axis.size and axis.windows) for axis in axes):
        for extra in (0, 1):
            room = (max(1, axis.span - axis.low - axis.high) + extra for axis in axes)
            yield resized(
                case, [a._replace(size=max(a.size, n)) for a, n in zip(axes, room, strict=True)]
            )


def smaller_written_op(case: Case, _: Index) -> Candidates:
    """Only the input's shape can change without mending the op, and not if it is written out."""
    op, shape = case.op, case.layer.input_shape
    if not isinstance(op, WrittenOp) or op.written:
        return
    for at, size in enumerate(shape):
        for shorter in smaller(size, min(1, size)):
            shrunk = op.with_shape((*shape[:at], shorter, *shape[at + 1 :]))
            yield replace(case, op=shrunk, data=("count",) * len(case.data))
