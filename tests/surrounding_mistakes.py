"""Kernels for steps, derivatives and placements, with one typical mistake each."""

from dataclasses import replace

import numpy as np
from surrounding_kernels import NOWHERE, Kernel, positions, preferring, taps_at

# Derivatives


class AllToEveryTie(Kernel):
    def winners(self, layer, rivals, is_element):
        return preferring(is_element, rivals)

    def share(self, amounts, winners):
        return amounts


class DropsATie(Kernel):
    def winners(self, layer, rivals, is_element):
        elements = rivals & is_element
        return elements & (elements.sum(0) == 1)


class Overwrites(Kernel):
    def scattered(self, index, terms, size):
        totals = np.zeros(size + 1, terms.dtype)
        totals[index] = terms
        return totals[:NOWHERE]


class Misplaced(Kernel):
    def taps(self, axes, sharding):
        return taps_at(axes, map(self.positions, axes))


class IgnoresLowPadding(Misplaced):
    def positions(self, axis):
        return positions(axis) + max(0, axis.low)


class PadsKeysWithZero(Kernel):
    def keys(self, layer, taps, array):
        keys = super().keys(layer, taps, array)
        keys[:-1][taps.index == NOWHERE] = 0
        return keys


class DividesByTheWindow(Kernel):
    def divisors(self, layer, taps, first_shape):
        return np.full(taps.index.shape[1], layer.window.size)


class DividesByTheElements(Kernel):
    def divisors(self, layer, taps, first_shape):
        return np.maximum((taps.index != NOWHERE).sum(0), 1)


class CountsTheOverhang(Kernel):
    def divisors(self, layer, taps, first_shape):
        return super().divisors(layer, taps, first_shape) + taps.overhangs.sum(0)


class Unflipped(Misplaced):
    """The transposed window keeps the low padding, where it needs the rest of its span."""

    def positions(self, axis):
        return positions(axis) + 2 * axis.low - (axis.span - 1) * bool(axis.low)


class Undilated(Misplaced):
    def positions(self, axis):
        return positions(axis) - np.arange(axis.window)[:, None] * (axis.window_dilation - 1)


class Unstrided(Misplaced):
    """The transposed window lacks the holes that stand for the stride."""

    def positions(self, axis):
        return positions(axis) - np.arange(axis.windows) * (axis.stride - 1)


class PadsATangentWithItsValue(Kernel):
    def after_steps(self, moves, array, is_tangent=False):
        return super().after_steps(moves, array)


# Steps


class Folding(Kernel):
    """It makes a last pad part of the window's padding, where `folds` says so."""

    def plan(self, layer):
        steps, axes = super().plan(layer)
        pad = steps[-1] if steps else None
        if not pad or pad.key != "pad" or any(pad.interior) or layer.window.has_holes:
            return steps, axes
        crops = min(map(min, pad.edges)) < 0
        if not self.folds(crops, is_init=pad.value == layer.operands[0].init):
            return steps, axes
        return steps[:-1], [
            axis._replace(size=axis.size - low - high, low=axis.low + low, high=axis.high + high)
            for axis, (low, high) in zip(axes, pad.edges, strict=True)
        ]


class FoldsAnyValue(Folding):
    def folds(self, crops, is_init):
        return not crops and not is_init


class FoldsACrop(Folding):
    def folds(self, crops, is_init):
        return crops and is_init


class FoldsUncountedZeros(Folding):
    """A mean counts a pad's zeros even where it does not count its own padding."""

    def folds(self, crops, is_init):
        return not crops and is_init


class IgnoresTheInterior(Kernel):
    def moved(self, step, index):
        if step.key == "pad":
            columns = zip(step.edges, step.interior, index.shape, strict=True)
            edges = tuple((low, high + gap * max(0, n - 1)) for (low, high), gap, n in columns)
            step = replace(step, edges=edges, interior=(0,) * index.ndim)
        return super().moved(step, index)


class InvertsThePermutation(Kernel):
    def moved(self, step, index):
        right = super().moved(step, index)
        if step.key != "transpose":
            return right
        return index.transpose(np.argsort(step.permutation)).reshape(right.shape)


class DropsAReverse(Kernel):
    def moved(self, step, index):
        return index if step.key == "reverse" else super().moved(step, index)


class SumsBeforeTheConvert(Kernel):
    def value(self, layer, taps, array, divisors):
        right = super().value(layer, taps, array, divisors)
        return right.astype(layer.input_types[0].dtype.numpy)


class KeepsOneCopy(Kernel):
    """A broadcast's gradient is not summed."""

    def through_step(self, step, index, gradient, size):
        return Overwrites().scattered(index, gradient, size)


# Dynamic axes


class KeepsTheOutputSize(Kernel):
    def __call__(self, layer, inputs, directions, first_shape):
        results = super().__call__(layer, inputs, directions, first_shape)
        return [np.resize(result, layer.resized(first_shape).result_shape) for result in results]


class KeepsTheDivisors(Kernel):
    """Each window divides as the one at its index did at the first size, or else as the last."""

    def divisors(self, layer, taps, first_shape):
        first = layer.resized(first_shape)
        old = super().divisors(first, self.taps(first.window.axes, None), first_shape)
        sizes = zip(layer.window.output_shape, first.window.output_shape, strict=True)
        nearest = np.ix_(*(np.minimum(np.arange(new), known - 1) for new, known in sizes))
        return old.reshape(first.window.output_shape)[nearest].ravel()


# Sharding


class Sharded(Kernel):
    """Each device computes its part of the result, and takes what it cannot see for fill."""

    def taps(self, axes, sharding):
        by_axis = list(map(positions, axes))
        if sharding:
            axis, position = axes[sharding.axis], by_axis[sharding.axis]
            length, windows = (max(1, -(-n // sharding.devices)) for n in (axis.size, axis.windows))
            start = np.arange(axis.windows) // windows * length
            position[~self.sees(axis, position // axis.base_dilation - start, length)] = NOWHERE
        return taps_at(axes, by_axis)


class NoHalo(Sharded):
    def sees(self, axis, offset, length):
        return (offset >= 0) & (offset < length)


class HaloFromTheNextShard(Sharded):
    def sees(self, axis, offset, length):
        return (offset >= 0) & (offset < 2 * length)


class HaloFromBothNeighbours(Sharded):
    def sees(self, axis, offset, length):
        return (offset >= -length) & (offset < 2 * length)


class PadsEveryShard(Sharded):
    def sees(self, axis, offset, length):
        in_low = (offset < 0) & (offset >= -axis.low)
        return ~(in_low | (offset >= length) & (offset < length + axis.high))


# By corpus file, each mistake with the conditions under which it must be caught, one by one.
_PICKS = ("vjp, max", "vjp, min", "jvp, max", "jvp, min")
_MEANS = ("vjp, mean", "jvp, mean")
_EVERY_WAY = ("not derivative, add", "not derivative, max", "vjp, add", "vjp, max", "jvp")
WHERE_TO_CATCH = {
    "gradients": {
        AllToEveryTie: _PICKS,
        DropsATie: _PICKS,
        Overwrites: ("vjp, add", "vjp, mean", "vjp, max", "vjp, min"),
        IgnoresLowPadding: (*_PICKS, *_MEANS, "vjp, add", "jvp, add"),
        PadsKeysWithZero: _PICKS,
        DividesByTheWindow: _MEANS,
        DividesByTheElements: _MEANS,
        CountsTheOverhang: _MEANS,
        Unflipped: ("vjp, add", "vjp, mean"),
        Undilated: ("vjp, add", "vjp, mean", "vjp, max"),
        Unstrided: ("vjp, add", "vjp, mean"),
    },
    "steps": {
        PadsATangentWithItsValue: ("jvp, add", "jvp, max"),
        FoldsAnyValue: ("add", "max", "mean", "vjp, max"),
        FoldsACrop: ("add", "max", "vjp"),
        FoldsUncountedZeros: ("mean",),
        IgnoresTheInterior: _EVERY_WAY,
        InvertsThePermutation: _EVERY_WAY,
        DropsAReverse: _EVERY_WAY,
        SumsBeforeTheConvert: ("add, integer", "add, float"),
        KeepsOneCopy: ("vjp, add", "vjp, max"),
    },
    "placement": {
        KeepsTheOutputSize: ("not derivative", "vjp", "jvp"),
        KeepsTheDivisors: ("not derivative", "vjp"),
        NoHalo: _EVERY_WAY,
        HaloFromTheNextShard: _EVERY_WAY,
        HaloFromBothNeighbours: _EVERY_WAY,
        PadsEveryShard: _EVERY_WAY,
    },
}
WRONG = {kind.__name__: kind() for kinds in WHERE_TO_CATCH.values() for kind in kinds}
