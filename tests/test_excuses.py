"""Each reason for divergence, held against brute force on small windows.

A result must be excused if some order of evaluation gives it, and a mismatch if none does.
"""

from itertools import combinations, product

import numpy as np
from helpers import case
from hypothesis import given
from hypothesis import strategies as st

from conformance.spec.judge import Oracle

STEP = float(np.finfo("f4").smallest_subnormal)
TINY = float(np.finfo("f4").tiny)
BYTES = st.integers(-128, 127)
ARITHMETIC = {"add": lambda a, b: a + b, "mul": lambda a, b: a * b}


def every_tree(terms, step):
    """`step` gives each result that combining two values may have."""
    if len(terms) == 1:
        return set(terms)
    results = set()
    for left, right in combinations(range(len(terms)), 2):
        rest = [term for n, term in enumerate(terms) if n not in (left, right)]
        for value in step(terms[left], terms[right]):
            results |= every_tree([value, *rest], step)
    return results


def accepted(window, candidates):
    oracle, dtype = Oracle(window.op, window.inputs()), window.op.accumulators[0].numpy
    verdicts = {value: oracle.judge([np.array([value], dtype)]) for value in candidates}
    return {value for value, verdict in verdicts.items() if verdict.status != "mismatch"}


def wrapped(number):
    return (number + 128) % 256 - 128


@given(st.lists(BYTES, min_size=2, max_size=4), st.sampled_from(list(ARITHMETIC)), BYTES)
def test_overflow_excuses_only_what_saturating_gives(values, reducer, stranger):
    step = ARITHMETIC[reducer]
    possible = every_tree(values, lambda a, b: [min(max(step(a, b), -128), 127)])
    possible |= every_tree(values, lambda a, b: [wrapped(step(a, b))])
    near = {wrapped(value + shift) for value in possible for shift in (-1, 0, 1)}
    window = case(values, [len(values)], reducer, dtype="i8")
    assert accepted(window, near | {stranger, -128, -127, 0, 127}) == possible


def readings(value):
    return [value, 0.0] if abs(value) < TINY else [value]


SMALL = st.sampled_from([STEP, -STEP, 6 * STEP, -10 * STEP, TINY / 2, -TINY / 4, TINY, -TINY])


@given(st.lists(SMALL | st.just(-1.0), min_size=1, max_size=4), st.sampled_from([min, max]))
def test_flushing_excuses_only_an_element_or_zero_as_an_extremum(values, pick):
    # Under flushing, subnormals compare as equal, and any of them may come out as it is.
    best = pick(readings(value)[-1] for value in values)
    possible = {read for v in values if readings(v)[-1] == best for read in readings(v)}
    candidates = {*values, 0.0, 3 * STEP, -5 * STEP, TINY / 8}
    window = case(values, [len(values)], pick.__name__)
    assert accepted(window, candidates) - {0.0} == possible - {0.0}
    assert (0.0 in accepted(window, [0.0, -0.0])) == (0.0 in possible)


@given(
    st.lists(
        SMALL.map(lambda value: value / 2 if abs(value) == TINY else value), min_size=2, max_size=4
    )
)
def test_flushing_excuses_only_dropped_terms_of_a_sum(values):
    def add(left, right):
        return [a + b for a, b in product(readings(left), readings(right))]

    possible = {read for total in every_tree(values, add) for read in readings(total)}
    near = {value + shift * STEP for value in possible for shift in (-2, 0, 3)}
    if sum(map(abs, values)) < 2 * TINY:  # or else a step may round as well
        assert accepted(case(values, [len(values)]), near) == possible


@given(
    st.lists(st.integers(-9, 9), min_size=1, max_size=3), st.integers(2, 9), st.integers(-99, 99)
)
def test_the_count_of_init_excuses_only_multiples_of_init(values, init, stranger):
    most = 2 * len(values) + 64
    possible = {sum(values) + count * init for count in range(1, most + 1)}
    candidates = {stranger, sum(values), sum(values) + init, max(possible), max(possible) + init}
    window = case(values, [len(values)], dtype="i32", init=init)
    assert accepted(window, candidates) == candidates & possible


@given(st.lists(st.floats(-1000, 1000, width=16), min_size=2, max_size=4))
def test_rounding_excuses_every_order_and_little_more(values):
    orders = every_tree(values, lambda a, b: [float(np.float16(a) + np.float16(b))])
    margin = 5 * 2**-11 * sum(map(abs, values)) + 5 * 2**-14  # roundings, and flushed terms
    beyond = {
        float(np.float16(end)) for end in (min(orders) - 2 * margin, max(orders) + 2 * margin)
    }
    assert accepted(case(values, [len(values)], dtype="f16"), orders | beyond) == orders
