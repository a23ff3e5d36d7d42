from fractions import Fraction
from itertools import permutations

import numpy as np
import pytest
from helpers import case
from hypothesis import given
from hypothesis import strategies as st

from conformance.spec.differences import TOLERABLE
from conformance.spec.judge import Oracle

NAN, INF, MAX = np.nan, np.inf, float(np.finfo("f4").max)
PADDED = {"init": 10, "padding": [[2, 0]]}


def judge(sample, *actual):
    arrays = [np.array(a, d.numpy) for a, d in zip(actual, sample.op.accumulators, strict=True)]
    return Oracle(sample.op, sample.inputs()).judge(arrays)


@pytest.mark.parametrize(
    ("sample", "right"),
    [
        (case([1, 2, 3], [3], **PADDED), [31, 23, 16]),
        (case([1, 2, 3], [1], base_dilations=[2], padding=[[-1, -1]], init=10), [20, 12, 20]),
        (case([1, 2, 3, 4, 5], [2], window_dilations=[3]), [5, 7]),
        (case([1, 2, 3], [2], window_strides=[2]), [3]),
        (case([1, 2], [7], window_strides=[2]), []),
        (case([], [1], shape=[0], base_dilations=[3], padding=[[1, 1]], init=2), [4, 4]),
        (case(5, [], init=1), 6),
        (case([100, 100], [2], dtype="i8"), [-56]),
        (case([100, 100], [2], dtype="i8", accumulator="i32"), [200]),
        (case([1, 1, 0, 0], [2], dtype="bool"), [True, True, False]),
        (case([12, 10], [2], "and", dtype="u8"), [8]),
        (case(["1+2j", "1+3j", "0+9j"], [3], "max", dtype="c64"), [1 + 3j]),
        (case([1, 2, 3, 4, 5], [2], "max", padding="SAME", window_strides=[2]), [2, 4, 5]),
    ],
)
def test_reference(sample, right):
    assert Oracle(sample.op, sample.inputs()).reference[0].tolist() == right


@pytest.mark.parametrize(
    ("sample", "actual", "verdict"),
    [
        (case([1, 2, 3], [3], **PADDED), [11, 13, 16], "divergent: init"),
        (case([1, 2, 3], [3], **PADDED), [41, 33, 36], "divergent: init"),
        (case([1, 2, 3], [3], **PADDED), [1, 3, 6], "init"),
        (case([1, 2, 3], [3], **PADDED), [11, 13, 17], "value"),
        (case([2, 5], [2], "mul", init=3, dtype="i32"), [90], "divergent: init"),
        (case([2, 5], [2], "mul", init=3, dtype="i32"), [10], "init"),
        (case([1, 2], [2], "max", init=9), [2], "init"),
        (case([100, 100], [2], dtype="i8"), [127], "divergent: integer overflow"),
        (case([100, 100], [2], dtype="i8"), [5], "value"),
        (case([100, 100, -100, -100], [4], dtype="i8"), [-73], "divergent: integer overflow"),
        (case([100, 100, -100, -100], [4], dtype="i8"), [-1], "divergent: integer overflow"),
        (case([100, 100, -100, -100], [4], dtype="i8"), [5], "value"),
        (case([2e9, 2e9, -2e9, -2e9], [4], dtype="i32", init=9), [12345], "value"),
        (
            case([2e9, 2e9, -2e9], [90], dtype="i32", init=1, padding=[[0, 87]]),
            [147483735],
            "divergent",
        ),
        (case([100, 20], [2], dtype="i8"), [127], "value"),
        (case([1e-40, 1e-40], [2]), [0], "divergent: flushed"),
        (case([1e-40, 1e-40], [2]), [1e-38], "value"),
        (case([1e-40, -1], [2], "max"), [0], "divergent: flushed"),
        (case([1e-40, -1], [2], "max"), [-1], "value"),
        (case([-0.0, -0.0], [2]), [-0.0], "divergent: sign of a zero"),
        (case([-0.0, 0.0], [2], "max"), [-0.0], "zero_sign"),
        (case([-0.0, 0.0], [2], "min"), [0.0], "zero_sign"),
        (case([-1, 0], [2], "mul"), [0.0], "zero_sign"),
        (case([5, NAN, 1], [3], "max"), [5], "nan"),
        (case([-INF, -INF], [2], "max"), [-MAX], "infinity"),
        (case([INF, 1], [2]), [NAN], "nan"),
        (case([INF, 1], [2]), [MAX], "infinity"),
        (case([INF, -INF], [2]), [INF], "nan"),
        (case([MAX, MAX], [2]), [MAX], "infinity"),
        (case([MAX, 1], [2]), [INF], "value"),
        (case([MAX, MAX, -MAX], [3]), [INF], "pass"),
        (case([MAX, MAX, -MAX], [3]), [MAX], "pass"),
        (case([MAX, MAX, -MAX], [3]), [-INF], "value"),
        (case([MAX, MAX, -MAX], [3]), [NAN], "nan"),
        (case([1e8, 1, -1e8], [3]), [0], "pass"),
        (case([1e8, 1, -1e8], [3]), [100], "value"),
        (case([1000, 2000, 3000], [3]), [6000.0005], "value"),
        (case([3, 5, 7], [3], "mul"), [105.00001], "value"),
        (case([1e30, 1e30, 1e-30], [3], "mul"), [INF], "divergent: rounding"),
        (case([1e30, 1e30, 1e-30], [3], "mul"), [1e29], "value"),
        (case([2047, 2047], [2], dtype="f16"), [4096], "value"),
        (case([1e-30, 1e-30, 1e30, 1e30], [4], "mul"), [12345], "value"),
        (case([2**-8, 2**-8, 256, 256], [4], "mul", dtype="f16"), [0.5], "value"),
        (case([2**-8, 2**-8, 256, 256], [4], "mul", dtype="f16"), [0], "divergent: flushed"),
        (case([200, 100], [2], dtype="u8"), [0], "value"),
        (case([-64, 2], [2], "mul", dtype="i8"), [127], "value"),
        (case([-64, 3], [2], "mul", dtype="i8"), [-128], "divergent: integer overflow"),
        (case([1e-40, -1], [2], "max"), [5e-41], "value"),
        (case("ones", [300], shape=[300], dtype="bf16"), [-100], "value"),
        (case("ones", [300], shape=[300], dtype="bf16"), [100], "value"),
        (case("ones", [300], shape=[300], dtype="bf16"), [256], "divergent: rounding"),
        (case("ones", [300], shape=[300], dtype="bf16"), [300], "pass"),
        (case([-1, -2], [2], dtype="i8", accumulator="u32"), [2**32 - 3], "pass"),
        (case([257, 1], [2], "max", dtype="f16", accumulator="bf16"), [256], "pass"),
        (case([0, 0], [2], "logaddexp"), [0.6932], "value"),
        (case(["1+2j", "3+4j"], [2], "mul", dtype="c64"), [-5 + 10.000001j], "value"),
    ],
)
def test_verdict(sample, actual, verdict):
    found = judge(sample, actual)
    kind = found.differences[0].kind if found.differences else f"{found.status}: {found.detail}"
    assert kind.startswith(verdict)


def test_shape_and_dtype_are_checked():
    sample = case([1, 2], [2])
    oracle = Oracle(sample.op, sample.inputs())
    results = [np.array([[3]], "f4")], [np.array([3], "f8")], []
    assert [oracle.judge(r).differences[0].kind for r in results] == ["shape", "dtype", "shape"]


def test_ties_of_joint_reducers():
    data = [[7, 7, 1], [5, 2, 0]]
    assert judge(case(data, [3], "argmax"), [7], [2]).status == "pass"
    assert judge(case(data, [3], "argmax"), [7], [5]).operand == 1
    verdicts = [judge(case(data, [3], "select_ge"), [7], [p]).status for p in (5, 2, 0)]
    assert verdicts == ["pass", "divergent", "mismatch"]


def test_a_constant_does_not_pass_for_a_global_sum():
    sample = case("random", [1, 512, 512, 1], shape=[1, 512, 512, 3])
    assert judge(sample, np.full((1, 1, 1, 3), -100)).status != "pass"
    tight = case("exact", [1, 512, 512, 1], shape=[1, 512, 512, 3])
    (right,) = Oracle(tight.op, tight.inputs()).reference
    assert judge(tight, right + 1).status == "mismatch"


@pytest.mark.parametrize(
    ("sample", "actual", "kind"),
    [
        (case([5, NAN], [2], "max"), [5], "nan"),
        (case([-INF, -INF], [2], "max"), [-MAX], "infinity"),
        (case([-0.0, 0.0], [2], "max"), [-0.0], "zero_sign"),
        (case([1, 2], [2], init=10), [3], "init"),
    ],
)
def test_only_the_named_kind_is_tolerated(sample, actual, kind):
    oracle, outputs = Oracle(sample.op, sample.inputs()), [np.array(actual, "f4")]
    assert oracle.judge(outputs, [kind]).status == "divergent"
    assert oracle.judge(outputs, set(TOLERABLE) - {kind}).status == "mismatch"


def test_a_made_up_nan_is_never_tolerated():
    sample = case([1, 2], [2], "max")
    assert (
        Oracle(sample.op, sample.inputs()).judge([np.array([NAN], "f4")], TOLERABLE).status
        == "mismatch"
    )


@given(
    st.lists(st.floats(width=16), min_size=1, max_size=5),
    st.sampled_from([("add", np.add), ("mul", np.multiply)]),
)
def test_every_order_is_allowed(values, reducer):
    sample = case(values, [len(values)], reducer[0], dtype="f16")
    with np.errstate(all="ignore"):
        orders = np.array(list(permutations([*values, reducer[1].identity])), "f2")
        results = np.unique(reducer[1].accumulate(orders, axis=1)[:, -1])
    assert {judge(sample, [result]).status for result in results} <= {"pass", "divergent"}


@given(st.sampled_from(["int8", "int64", "uint64"]), st.data())
def test_saturating_in_any_tree_is_no_failure(dtype, data):
    limits = np.iinfo(dtype)
    numbers = st.integers(limits.min // 8, limits.max // 8).map(lambda n: 8 * n + n % 8)
    init, *values = data.draw(st.lists(numbers, min_size=2, max_size=8))
    terms = data.draw(st.permutations([*values, *[init] * data.draw(st.integers(1, 3))]))
    while len(terms) > 1:
        at = data.draw(st.integers(0, len(terms) - 2))
        terms[at : at + 2] = [min(max(terms[at] + terms[at + 1], limits.min), limits.max)]
    assert judge(case(values, [len(values)], dtype=dtype, init=init), terms).status != "mismatch"


@given(st.lists(st.floats(2**-10, 2**10, width=32), min_size=1, max_size=20))
def test_a_sum_past_the_textbook_bound_is_caught(values):
    exact = sum(map(Fraction, values))
    beyond = float(exact * (1 + Fraction(len(values) + 2, 2**24)))
    assert judge(case(values, [len(values)]), [beyond]).status == "mismatch"


@pytest.mark.parametrize("reducer", ["add", "argmax"])
@pytest.mark.parametrize("kinds", [["value", "nan"], ["nan", "value"]])
def test_a_late_symptom_is_not_hidden_by_many_of_another(reducer, kinds):
    sample = case("count", [2], reducer, shape=[9001], init=-10)
    right = Oracle(sample.op, sample.inputs()).reference
    errors = {"value": 0.5, "nan": NAN}
    actual = np.append(right[0][:-1] + errors[kinds[0]], right[0][-1] + errors[kinds[1]])
    assert [
        difference.kind for difference in judge(sample, actual, *right[1:]).differences
    ] == kinds
