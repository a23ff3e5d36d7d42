"""The words for what a layer has around its window."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import dropwhile

from conformance.spec.before import Before, Stage
from conformance.spec.derivative import Derivative
from conformance.spec.dtypes import DTYPES
from conformance.spec.layer import Layer
from conformance.spec.other_sizes import other_shapes
from conformance.spec.padding_as import PaddingAs, axes_before_ceil_mode
from conformance.spec.steps import STEP_KEYS, Broadcast, Pad, Reverse, Slice
from conformance.spec.window import Axis, Window
from conformance.spec.window_features import GEOMETRY, RARE_GEOMETRY

Test = Callable[[Layer], bool]


def _has_step(key: str, layer: Layer) -> bool:
    return any(step.key == key for step in layer.steps)


def _some_pad(test: Callable[[Pad], object]) -> Test:
    return lambda layer: any(isinstance(step, Pad) and test(step) for step in layer.before.steps)


def _pads_with_init(layer: Layer) -> bool:
    """Such a pad can become part of the window's own padding."""
    pads = (step for step in layer.before.steps if isinstance(step, Pad))
    return any(pad.fill(x.dtype) == x.init_array for pad in pads for x in layer.operands)


def _is_beyond_double(pad: Pad) -> bool:
    is_integer = pad.value.lstrip("-").isdigit()
    return is_integer and int(pad.value) != float(pad.value)


def _some_pad_as_window(test: Callable[[Window], bool]) -> Test:
    def holds(layer: Layer) -> bool:
        stages = layer.before.stages()
        windows = (step.as_window(shape) for step, shape, _ in stages if isinstance(step, Pad))
        return any(map(test, windows))

    return holds


def _has_interior_on_unit_axis(window: Window) -> bool:
    return any(axis.size == 1 < axis.base_dilation for axis in window.axes)


def _takes_no_neighbours(stage: Stage) -> bool:
    """Whether a slice or crop takes several elements, of which no two lie side by side."""
    step = stage.step
    if isinstance(step, Slice):
        strides, cuts = step.strides, [size > 1 for size in stage.shape]
    elif isinstance(step, Pad):
        strides, cuts = (1,) * len(stage.shape), [min(edges) < 0 for edges in step.edges]
    else:
        return False
    longer = [at for at, size in enumerate(stage.result_shape) if size > 1]
    return bool(longer) and (strides[longer[-1]] > 1 or any(cuts[longer[-1] + 1 :]))


def _has_idle_slice_stride(layer: Layer) -> bool:
    return any(
        size == 1 < stride
        for stage in layer.before.stages()
        if isinstance(stage.step, Slice)
        for size, stride in zip(stage.result_shape, stage.step.strides, strict=True)
    )


def _gradient_stages(layer: Layer) -> Iterator[Stage]:
    """The steps that a vjp goes back through, but for a broadcast's, which is a sum."""
    for stage in reversed(list(layer.before.stages())):
        if not isinstance(stage.step, Broadcast):
            steps = stage.step.transposed(stage.shape)
            yield from Before(stage.result_shape, tuple(steps)).stages()


def _reverses_gaps(layer: Layer) -> bool:
    is_vjp = layer.derivative == Derivative.VJP
    stages = _gradient_stages(layer) if is_vjp else layer.before.stages()
    after_gaps = dropwhile(lambda stage: not _takes_no_neighbours(stage), stages)
    return any(isinstance(stage.step, Reverse) for stage in after_gaps)


def _has_empty_step(layer: Layer) -> bool:
    return any(0 in shape for shape in layer.before.shapes[:-1])


def _has_channels_first_input(layer: Layer) -> bool:
    """Whether no window moves along what were the input's first two axes."""
    with suppress(ValueError):
        first_two = map(layer.before.axis_after, range(len(layer.input_shape))[:2])
        return layer.window.moving_axes.keys().isdisjoint(first_two)
    return False


def _converts_from(name: str, layer: Layer) -> bool:
    return any(step.source.name == name for step in layer.before.converts)


def _split_window_axis(layer: Layer) -> Axis | None:
    """The axis of the window that the sharded one becomes, if windows move along it."""
    if layer.sharding:
        with suppress(ValueError):
            return layer.window.moving_axes.get(layer.before.axis_after(layer.sharding.axis))
    return None


def _stages_with_split_axis(layer: Layer) -> Iterator[Stage]:
    """Each with the split axis in place of its dynamic ones, for as long as the steps keep it."""
    if layer.sharding:
        with suppress(ValueError):
            yield from layer.before.stages((layer.sharding.axis,))


def _sharded_axis(test: Callable[[Axis, int], bool]) -> Test:
    """The test is given the number of devices too."""

    def holds(layer: Layer) -> bool:
        axis = _split_window_axis(layer)
        return bool(axis and layer.sharding and test(axis, layer.sharding.devices))

    return holds


def _is_shifted(axis: Axis, devices: int) -> bool:
    """Whether windows start off the first element, and are one or reach as far as the input."""
    filling_the_devices = -(-axis.windows // devices) * devices
    reaches = [(n - 1) * axis.stride + axis.span for n in (axis.windows, filling_the_devices)]
    return axis.low != 0 and (axis.windows == 1 or axis.size in reaches)


def _slices_one_of_shards(layer: Layer) -> bool:
    """Whether a slice with a stride over 2 spans one element of the split axis, past the first."""
    return any(
        isinstance(step, Slice)
        and 0 < step.start[at] == step.limit[at] - 1
        and step.strides[at] > 2
        for step, _, (at,) in _stages_with_split_axis(layer)
    )


def _has_idle_devices(layer: Layer) -> bool:
    """Whether the split axis is ever at most half as long as there are devices."""
    if not layer.sharding:
        return False
    sizes = [shape[at] for _, shape, (at,) in _stages_with_split_axis(layer)]
    with suppress(ValueError):
        axis = layer.window.axes[layer.before.axis_after(layer.sharding.axis)]
        sizes += [axis.size, axis.windows]
    return any(2 * size <= layer.sharding.devices for size in sizes)


def _has_equal_inits(layer: Layer) -> bool:
    return len({operand.init_array.tobytes() for operand in layer.operands}) < len(layer.operands)


def _has_twin_operands(layer: Layer) -> bool:
    return len({(x.dtype, x.init_array.tobytes()) for x in layer.operands}) < len(layer.operands)


def _repeats_step(key: str, layer: Layer) -> bool:
    return sum(step.key == key for step in layer.steps) > 1


def _has_uneven_shards(layer: Layer) -> bool:
    split = layer.sharding
    return split is not None and layer.input_shape[split.axis] % split.devices > 0


def _has_dynamic_divisor(layer: Layer) -> bool:
    axes = (layer.window.axes[at] for at in layer.dynamic_at_the_window)
    if layer.mean is None or layer.mean.has_one_divisor(layer.window):
        return False
    return any(map(layer.mean.depends_on_size, axes))


LAYER: dict[str, Test] = {
    "quantized": lambda layer: layer.quantization is not None,
    "zero_point": lambda layer: layer.zero_point != 0,
    "count_include_pad": lambda layer: layer.mean is not None and layer.mean.count_include_pad,
    "overhang": lambda layer: any(axis.overhang for axis in layer.window.axes),
    "same": lambda layer: layer.form.padding_as == PaddingAs.SAME,
    "same_lower": lambda layer: layer.form.padding_as == PaddingAs.SAME_LOWER,
    "ceil_mode": lambda layer: layer.form.padding_as == PaddingAs.CEIL_MODE,
    "vjp": lambda layer: layer.derivative == Derivative.VJP,
    "jvp": lambda layer: layer.derivative == Derivative.JVP,
}
STEPS: dict[str, Test] = {
    **{key: partial(_has_step, key) for key in STEP_KEYS},
    "interior_pad": _some_pad(lambda pad: any(pad.interior)),
    "cropping_pad": _some_pad(lambda pad: any(min(edges) < 0 for edges in pad.edges)),
}
PLACEMENT: dict[str, Test] = {
    "dynamic": lambda layer: bool(layer.dynamic),
    "dynamic_window": lambda layer: layer.has_dynamic_window,
    "sharded": lambda layer: layer.sharding is not None,
    "sharded_window": lambda layer: _split_window_axis(layer) is not None,
    "wide_halo": _sharded_axis(lambda a, devices: a.span - 1 > a.dilated / devices),
    "uneven_shards": _has_uneven_shards,
}
# For limits and rules.
_RARE_OPERANDS: dict[str, Test] = {
    "equal_inits": _has_equal_inits,
    "twin_operands": _has_twin_operands,
}
RARE_LAYER: dict[str, Test] = {
    **_RARE_OPERANDS,
    "before": lambda layer: bool(layer.steps),
    "derivative": lambda layer: layer.derivative is not None,
    "dynamic_divisor": _has_dynamic_divisor,
    "pad_with_init": _pads_with_init,
    "cropped_away_pad": _some_pad_as_window(GEOMETRY["cropped_away"]),
    "empty_pad": _some_pad_as_window(GEOMETRY["empty_output"]),
    "pad_crops_between_elements": _some_pad_as_window(RARE_GEOMETRY["crop_between_elements"]),
    "idle_interior": _some_pad_as_window(_has_interior_on_unit_axis),
    "low_pad": _some_pad(lambda pad: any(low > 0 for low, _ in pad.edges)),
    "channels_first_input": lambda layer: bool(layer.steps) and _has_channels_first_input(layer),
    "few_sharded_windows": _sharded_axis(lambda a, devices: a.windows < 2 * devices),
    "sharded_overlap": _sharded_axis(lambda a, _: a.span > a.stride),
    "sharded_half_overlap": _sharded_axis(lambda a, _: a.span >= 2 * a.stride),
    "sharded_holes": _sharded_axis(lambda a, _: a.base_dilation > 1),
    "sharded_unit_slice": _slices_one_of_shards,
    "idle_devices": _has_idle_devices,
    "shifted_shards": _sharded_axis(_is_shifted),
    "shards_cropped_away": _sharded_axis(
        lambda a, devices: -a.low >= a.size and a.windows < devices
    ),
    "pad_beyond_double": _some_pad(_is_beyond_double),
    "idle_slice_stride": _has_idle_slice_stride,
    "reversed_gaps": _reverses_gaps,
    "repeated_pad": partial(_repeats_step, "pad"),
    "repeated_slice": partial(_repeats_step, "slice"),
    "empty_step": _has_empty_step,
    "dynamic_empty_step": lambda layer: any(
        _has_empty_step(layer.resized(shape)) for shape in other_shapes(layer)
    ),
    **{f"from_{name}": partial(_converts_from, name) for name in DTYPES},
}
RARE_MEAN: dict[str, Test] = {
    "odd_overhang": lambda layer: LAYER["overhang"](layer) and not axes_before_ceil_mode(layer),
}


def layer_features(layer: Layer) -> set[str]:
    tests = LAYER | RARE_MEAN | _RARE_OPERANDS
    if layer.steps or layer.derivative or layer.dynamic or layer.sharding:  # most have none
        tests |= STEPS | PLACEMENT | RARE_LAYER
    return {name for name, test in tests.items() if test(layer)}
