"""Legal kernels for steps, derivatives and placements. `surrounding_mistakes` has wrong ones."""

import math
from functools import lru_cache
from itertools import count, islice
from random import Random
from typing import NamedTuple

import ml_dtypes
import numpy as np
from loop_reference import number_in

from conformance.spec.verdict import Status
from conformance.suite.draw import draw_cases
from conformance.suite.draw_surroundings import draw_surrounded

NOWHERE = -1  # the index of a fill, which is appended to each flat array


class Taps(NamedTuple):
    """Arrays with an axis over a window's places, and then one over the results."""

    index: np.ndarray  # into the window's flat input
    overhangs: np.ndarray


def appended(array, fill):
    return np.append(array, np.array(fill, array.dtype))


def moved(step, index):
    """What a step makes of an array of flat indices."""
    match step.key:
        case "pad":
            for at, ((low, high), gap) in enumerate(zip(step.edges, step.interior, strict=True)):
                size = index.shape[at]
                position = np.arange(-low, size + gap * max(0, size - 1) + high)
                inside = (
                    (position >= 0) & (position % (gap + 1) == 0) & (position < size * (gap + 1))
                )
                fill = np.full((*index.shape[:at], 1, *index.shape[at + 1 :]), NOWHERE)
                taken = np.where(inside, position // (gap + 1), NOWHERE)
                index = np.concatenate([index, fill], at).take(taken, at)
            return index
        case "slice":
            return index[tuple(map(slice, step.start, step.limit, step.strides))]
        case "transpose":
            return index.transpose(step.permutation)
        case "reverse":
            return np.flip(index, step.axes)
        case "reshape":
            return index.reshape(step.shape)
        case "broadcast":
            new_axes = [at for at in range(len(step.shape)) if at not in step.dimensions]
            return np.broadcast_to(np.expand_dims(index, new_axes), step.shape)
    return index


def positions(axis):
    """Where each place of each window is, counted from the first element with the holes."""
    places, windows = np.arange(axis.window)[:, None], np.arange(axis.windows)
    return windows * axis.stride + places * axis.window_dilation - axis.low


def taps_at(axes, positions_by_axis):
    index, inside, overhangs = np.zeros((1, 1), int), np.ones((1, 1), bool), np.zeros((1, 1), bool)
    for axis, position in zip(axes, positions_by_axis, strict=True):
        element, hole = np.divmod(position, axis.base_dilation)
        is_element = (element >= 0) & (element < axis.size) & (hole == 0)
        is_past = position >= axis.dilated + axis.high - axis.overhang
        index = crossed(np.add, index * axis.size, element)
        inside = crossed(np.logical_and, inside, is_element)
        overhangs = crossed(np.logical_or, overhangs, is_past)
    return Taps(np.where(inside, index, NOWHERE), overhangs)


@lru_cache(maxsize=8)
def usual_taps(axes):
    return taps_at(axes, map(positions, axes))


class Kernel:
    """Adds in order, divides last, and picks the first best element. Subclasses vary one thing."""

    def __call__(self, layer, inputs, directions, first_shape):
        """`first_shape` is that of the input that the program was first run on."""
        steps, axes = self.plan(layer)
        moves = self.moves(tuple(steps), layer.input_shape)
        taps = self.taps(tuple(axes), None if steps else layer.sharding)
        divisors = self.divisors(layer, taps, first_shape) if layer.mean else None
        picks = layer.operands[0].reducer.name != "add"
        arrays = [self.after_steps(moves, array) for array in inputs]
        rivals = self.rivals(layer, taps, arrays) if picks else None
        if not layer.derivative:
            results = [self.value(layer, taps, arrays[0], divisors)]
        elif layer.derivative == "vjp":
            cotangent = self.flushed(directions[0].ravel())
            size = math.prod(axis.size for axis in axes)
            if picks:
                gradient = self.picked_gradient(layer, taps, rivals, cotangent, size)
            else:
                gradient = self.linear_gradient(layer, taps, divisors, cotangent, size)
            results = [self.back_through(moves, gradient, inputs[0].dtype)]
        else:
            tangents = [self.after_steps(moves, t, is_tangent=True) for t in directions]
            gathered = [appended(tangent, 0)[taps.index] for tangent in tangents]
            results = [
                self.followed(layer, taps, rivals, t) if picks else self.mean(t, divisors)
                for t in gathered
            ]
        return [
            self.flushed(result.astype(dtype.numpy)).reshape(shape)
            for result, (dtype, shape) in zip(results, layer.result_types, strict=True)
        ]

    # Steps and geometry

    def plan(self, layer):
        return layer.steps, layer.window.axes

    def moves(self, steps, shape):
        """Each step with its input's size, and where in that input each of its results is from."""
        moves = []
        for step in steps:
            size = math.prod(shape)
            index = np.asarray(self.moved(step, np.arange(size).reshape(shape)))
            moves.append((step, size, index.ravel()))
            shape = index.shape
        return moves

    def moved(self, step, index):
        return moved(step, index)

    def after_steps(self, moves, array, is_tangent=False):
        array = self.flushed(array.ravel())
        for step, _, index in moves:
            if step.key == "convert":
                array = array.astype(step.target.numpy)
            else:
                text = step.value if step.key == "pad" and not is_tangent else "0"
                array = appended(array, number_in(text, array.dtype))[index]
        return self.flushed(array)

    def back_through(self, moves, gradient, dtype):
        for step, size, index in reversed(moves):
            if step.key == "convert":
                gradient = self.flushed(gradient.astype(step.source.numpy))
            else:
                gradient = self.through_step(step, index, gradient, size)
        return gradient.astype(dtype)

    def through_step(self, step, index, gradient, size):
        return self.scattered(index, gradient, size)

    def taps(self, axes, sharding):
        return usual_taps(axes)

    # Arithmetic

    def flushed(self, array):
        return array

    def total(self, terms):
        return np.add.accumulate(terms, dtype=terms.dtype)[-1]

    def scattered(self, index, terms, size):
        totals = np.zeros(size + 1, terms.dtype)
        np.add.at(totals, index, terms)
        return totals[:NOWHERE]

    def divisors(self, layer, taps, first_shape):
        counted = ~taps.overhangs if layer.mean.count_include_pad else taps.index != NOWHERE
        return np.maximum(counted.sum(0), 1)

    def divided(self, terms, divisors):
        return terms if divisors is None else self.flushed(terms / divisors.astype(terms.dtype))

    def mean(self, terms, divisors):
        return self.divided(self.total(terms), divisors)

    def value(self, layer, taps, array, divisors):
        (operand,) = layer.operands
        pool = np.append(array, operand.init_array).astype(operand.accumulator.numpy)
        terms = pool[with_init(taps)]
        if operand.reducer.name == "add":
            return self.mean(terms, divisors)
        is_max = operand.reducer.name == "max"
        best = terms.max(0) if is_max else terms.min(0)
        if not is_float(terms):
            return best
        has_better_zero = ((terms == 0) & (np.signbit(terms) != is_max)).any(0)
        return np.where(best == 0, np.where(has_better_zero == is_max, 0.0, -0.0), best)

    def linear_gradient(self, layer, taps, divisors, cotangent, size):
        terms = np.broadcast_to(self.divided(cotangent, divisors), taps.index.shape)
        return self.scattered(taps.index.ravel(), terms.ravel(), size)

    # Picks. Their arrays have a last row for init.

    def keys(self, layer, taps, array):
        keys = self.flushed(np.append(array, layer.operands[0].init_array))
        return (keys.astype(float) if is_float(keys) else keys)[with_init(taps)]

    def best(self, keys, is_max):
        best = keys.max(0) if is_max else keys.min(0)
        return (keys == best) | (keys != keys)

    def rivals(self, layer, taps, arrays):
        name = layer.operands[0].reducer.name
        is_max = name in ("max", "argmax", "select_ge")
        rivals = self.best(self.keys(layer, taps, arrays[0]), is_max)
        if name in ("argmax", "argmin"):
            payloads = np.append(arrays[1], layer.operands[1].init_array)[with_init(taps)]
            rivals &= payloads == np.where(rivals, payloads, payloads.max(0)).min(0)
        return rivals

    def winners(self, layer, rivals, is_element):
        return first_of(preferring(is_element, rivals))

    def share(self, amounts, winners):
        return self.divided(amounts, np.maximum(winners.sum(0), 1))

    def picked_gradient(self, layer, taps, rivals, cotangent, size):
        index = with_init(taps)
        winners = self.winners(layer, rivals, index != NOWHERE)
        windows, places = np.nonzero(winners.T)
        return self.scattered(index[places, windows], self.share(cotangent, winners)[windows], size)

    def followed(self, layer, taps, rivals, tangents):
        winners = self.winners(layer, rivals, with_init(taps) != NOWHERE)
        terms = np.where(winners[:-1], tangents, np.zeros((), tangents.dtype))
        return self.averaged(terms, winners)

    def averaged(self, tangents, winners):
        return self.share(self.total(tangents), winners)


def is_float(array):
    return array.dtype.kind not in "biu"


def crossed(combine, earlier, last):
    both = combine(earlier[:, None, :, None], last[None, :, None, :])
    return both.reshape(len(earlier) * len(last), earlier.shape[1] * last.shape[1])


def with_init(taps):
    return np.concatenate([taps.index, np.full((1, taps.index.shape[1]), NOWHERE)])


def first_of(rivals):
    return rivals & (rivals.cumsum(0) == 1)


def preferring(preferred, rivals):
    return np.where((rivals & preferred).any(0), rivals & preferred, rivals)


class Backwards(Kernel):
    """It adds from the end, multiplies by a reciprocal, and picks the last tied element."""

    def total(self, terms):
        return super().total(terms[::-1])

    def scattered(self, index, terms, size):
        return super().scattered(index[::-1], terms[::-1], size)

    def divided(self, terms, divisors):
        return terms if divisors is None else terms * super().divided(terms.dtype.type(1), divisors)

    def winners(self, layer, rivals, is_element):
        return super().winners(layer, rivals[::-1], is_element[::-1])[::-1]


class DividesAtTheOtherEnd(Kernel):
    """Before a window's sum, and after a gradient's. Padding or init wins a tie."""

    def mean(self, terms, divisors):
        return self.total(self.divided(terms, divisors))

    def linear_gradient(self, layer, taps, divisors, cotangent, size):
        if divisors is None or len(set(divisors)) != 1:
            return super().linear_gradient(layer, taps, divisors, cotangent, size)
        return self.divided(
            super().linear_gradient(layer, taps, None, cotangent, size), divisors[0]
        )

    def winners(self, layer, rivals, is_element):
        return super().winners(layer, rivals, ~is_element)


class SharesInPairs(Kernel):
    """It adds as a tree or in a shuffled order, and shares equally among tied elements."""

    def total(self, terms):
        while len(terms) > 1:
            half = len(terms) // 2
            terms = np.concatenate([terms[:half] + terms[half : 2 * half], terms[2 * half :]])
        return terms[0]

    def scattered(self, index, terms, size):
        order = np.random.default_rng(0).permutation(index.size)
        return super().scattered(index[order], terms[order], size)

    def winners(self, layer, rivals, is_element):
        return first_of(rivals) if layer.joint else preferring(is_element, rivals)


class Wide(Kernel):
    """It computes in doubles, shares with padding and init too, and never picks NaN."""

    def total(self, terms):
        return super().total(terms.astype(float) if is_float(terms) else terms)

    def scattered(self, index, terms, size):
        return super().scattered(index, terms.astype(float), size)

    def divided(self, terms, divisors):
        return terms if divisors is None else super().divided(terms.astype(float), divisors)

    def best(self, keys, is_max):
        best = (np.fmax if is_max else np.fmin).reduce(keys)
        return (keys == best) | (best != best)

    def winners(self, layer, rivals, is_element):
        return first_of(rivals) if layer.joint else rivals


class Flushing(Kernel):
    def flushed(self, array):
        if not is_float(array):
            return array
        is_subnormal = np.abs(array) < ml_dtypes.finfo(array.dtype).tiny
        return np.where(is_subnormal, array * array.dtype.type(0), array)


class FlushingAndSharing(Flushing, SharesInPairs):
    """It divides each tied tangent before it adds them."""

    def averaged(self, tangents, winners):
        return self.total(self.share(tangents, winners))


LEGAL = {
    "in_order": Kernel(),
    "backwards": Backwards(),
    "divides_at_the_other_end": DividesAtTheOtherEnd(),
    "shares_in_pairs": SharesInPairs(),
    "wide": Wide(),
    "flushing": Flushing(),
    "flushing_and_sharing": FlushingAndSharing(),
}


def can_run(layer):
    """Whether these kernels compute it, and soon."""
    first, *others = layer.operands
    if (
        first.dtype.family not in ("float", "integer")
        or layer.input_types[0].dtype.family == "complex"
    ):
        return False
    if not layer.derivative and (others or first.reducer.name not in ("add", "max", "min")):
        return False
    return not layer.mean or first.dtype.family == "float"


def is_small(layer, most=4000):
    taps = layer.window.size * math.prod(n or 1 for n in layer.window.output_shape)
    return (
        max(taps, *map(math.prod, layer.before.shapes), *(a.padded for a in layer.window.axes))
        <= most
    )


def random_layers(seed, number, wanted=lambda layer: can_run(layer) and is_small(layer)):
    rng = Random(seed)
    layers = filter(wanted, (draw_surrounded(rng) for _ in count()))
    return islice((case for op in layers for case in draw_cases(rng, op, "surrounded")), number)


def verdicts(kernels, case):
    """Each kernel's verdict at the first size at which it fails, or else at the last size."""
    found = {}
    for sized in case.at_each_size():
        arguments = sized.op, sized.inputs(), sized.directions(), case.op.input_shape
        oracle, by_bytes = sized.oracle(), {}
        for name, kernel in kernels.items():
            if name in found and found[name].status == Status.MISMATCH:
                continue
            with np.errstate(all="ignore"):
                outputs = kernel(*arguments)
            key = tuple((output.shape, output.tobytes()) for output in outputs)
            if key not in by_bytes:  # most kernels agree on most cases
                by_bytes[key] = oracle.judge(outputs)
            found[name] = by_bytes[key]
    return found
