"""Which failures are one fault, and what each fault is said to need."""

import pytest
from helpers import case
from planted import PLANTED, bare, both, causes
from unruly import faults_by_type, overlapping_faults

from conformance.suite.describe import describe
from conformance.triage.surrounding_moves import fewer_steps
from conformance.triage.titles import trigger_in_words


def triggers(kernel, cases):
    return sorted(map(trigger_in_words, kernel.faults(cases)))


def check_invariants(kernel, cases, faults):
    failing = sorted(case.name for case, _ in kernel.failing(cases))
    assert sorted(name for fault in faults for name in fault.cases) == failing
    for fault in faults:
        assert kernel.failing([fault.case])
        assert fault.triggers[0].holds(fault.case)
        for failure in fault.failures:
            assert any(trigger.holds(failure.case) for trigger in fault.triggers)


@pytest.mark.parametrize(
    ("name", "smallest", "needs"),
    [
        ("ignoreswindowdilation", "f32 add 2/1 on 3", "window dilation"),
        ("ignorescropping", "f32 add 1/1 padded on 2", "negative padding"),
        ("repeatsintoholes", "f32 add 1/1 on 2", "base dilation"),
        ("dropsnan", "f32 max on 1", "float, max, and NaN"),
        ("dropsinit", "f32 mul on 1", "an init other than the identity"),
        ("sumsinhalf", "f32 add on 1", "float32, and add"),
        ("unsignedassigned", "u32 max on 1", "uint32, max, and values near the type's limit"),
        ("holeswhenlarge", "f32 add 1/1 on 4096", "base dilation, and 4,096 elements or more"),
        ("padswithzero", "f32 max 1/1 padded on 1", "max/min/mul/logaddexp, and padding"),
        (
            "vectortail",
            "f32 add on 17",
            "more than 16 output elements along the last axis, and a number of output elements "
            "along the last axis that is a multiple of 16 plus 1",
        ),
    ],
)
def test_one_fault_gives_one_finding(name, smallest, needs):
    kernel = PLANTED[name]
    cases = kernel.draw(1, 700)
    (fault,) = faults = kernel.faults(cases)
    assert (describe(fault.case.layer), str(fault.triggers[0])) == (smallest, needs)
    check_invariants(kernel, cases, faults)


@pytest.mark.parametrize(
    "names",
    [
        ("ignoreswindowdilation", "dropsnan"),
        ("clampsatedges", "repeatsintoholes"),
        ("integersthroughfloat", "firstseenwins"),
        ("maxstartsatlowestfinite", "sumsinhalf"),
        ("roundscountup", "stridetimesdilation"),
        ("demotesdoubles", "booladdisxor"),
        ("maxstartsatzero", "logicaland"),
        ("truncates", "sums_in_16_bits"),
        ("maxstartsatlowestfinite", "clampsatedges"),
    ],
    ids="+".join,
)
def test_two_faults_in_one_kernel_give_two_findings(names):
    kernels = [PLANTED[name] for name in names]
    kernel, cases = both(*kernels), list(kernels[0].draw(1, 700))
    faults = kernel.faults(cases)
    counts = [causes(fault, *kernels) for fault in faults]
    assert sorted(first > second for first, second in counts) == [False, True]
    # A failure that meets both triggers is not always shrunk, and so may be listed under either.
    assert sum(map(min, counts)) <= 1
    check_invariants(kernel, cases, faults)


def test_a_fault_does_not_hide_behind_one_whose_trigger_it_meets():
    cases = [
        case("count", [5], shape=[5]),
        case("count", [6], "add", "b", shape=[9], window_strides=[3]),
    ]
    found = {trigger_in_words(f): f.cases for f in bare(overlapping_faults).faults(cases)}
    assert found == {"a window of 5 elements or more": ["case"], "a stride of 3 or more": ["b"]}


def test_faults_of_other_types_and_reducers_stay_apart():
    padded = {"data": [-1, -2], "window": [2], "padding": [[1, 0]]}
    cases = [case(**padded, reducer="max"), case(**padded, name="b", dtype="i8")]
    assert triggers(bare(faults_by_type), cases) == [
        "float32, max, and padding",
        "int8, add, padding, and different amounts at the two ends",
    ]


def test_a_trigger_names_no_reducer_type_or_sign_that_is_not_needed():
    sample = case([-9, -9, -5], [2], "max", dtype="i32", window_dilations=[2])
    assert triggers(PLANTED["ignoreswindowdilation"], [sample]) == ["window dilation"]


def test_a_convert_can_be_shrunk_away_from_data_that_is_written_out():
    steps = [{"convert": "u32"}, {"pad": {"padding": [[1, 0]], "value": 2**32 - 1}}]
    sample = case([True, False], [2], "min", dtype="bool", before=steps, padding=[[0, 1]])
    for candidate in filter(None, fewer_steps(sample, None)):
        (dtype, _), (array,) = candidate.layer.input_types[0], candidate.inputs()
        assert array.dtype == dtype.numpy


@pytest.mark.parametrize(
    ("name", "sample", "smallest"),
    [
        (
            "truncatescount",
            case("count", [9], "max", shape=[24], window_strides=[2], window_dilations=[3]),
            "an empty result, and a stride",
        ),
        (
            "complexbyrealpart",
            case(["2+1j", "1", "1", "1", "2+2j"], [5], "max", dtype="c64"),
            "complex64, max, and equal real parts",
        ),
        (
            "truncates",
            case([[0, 7], [1, 1], [0, 0]], [2, 2], "mean", dtype="i32", window_dilations=[2, 1]),
            "int8/int16/int32/uint8/uint16/uint32, and mean",
        ),
        (
            "Overwrites",
            case([1, 1, 1], [2], dtype="f16", before=[{"convert": "f32"}], derivative="vjp"),
            "a vjp",
        ),
        (
            "HaloFromTheNextShard",
            case([1, 0, 1], [2], "max", padding=[[1, 0]], sharded={"axis": 0, "devices": 3}),
            "a sharded input, and a window across the shards",
        ),
    ],
)
def test_shrinking_does_not_stop_at_a_needless_need(name, sample, smallest):
    assert triggers(PLANTED[name], [sample]) == [smallest]


def test_a_fault_shows_behind_one_that_needs_nothing_but_special_values():
    kernel = both(PLANTED["complexbyrealpart"], PLANTED["maxstartsatzero"])
    cases = [
        case(["-1+0j"], [1], "max", dtype="c64"),
        case(["5+1j", "5+2j", "-9+0j"], [3], "max", "tied", dtype="c64"),
    ]
    assert [fault.cases for fault in kernel.faults(cases)] == [["case"], ["tied"]]


def test_a_result_that_is_no_wider_than_its_input_is_one_fault():
    cases = [
        case([True], [1], "max", dtype="bool", before=[{"convert": "f32"}], padding=[[1, 0]]),
        case([0, 1], [2], "mean", "b", dtype="i8", before=[{"convert": "bf16"}]),
    ]
    assert [fault.cases for fault in PLANTED["SumsBeforeTheConvert"].faults(cases)] == [
        ["case", "b"]
    ]


def test_a_sum_that_overflows_is_one_fault_with_few_terms_or_many():
    cases = [
        case([30_000, 30_000], [2], "mean", dtype="i16"),
        case([255] * 200, [200], "mean", "many", dtype="u8"),
    ]
    assert [fault.cases for fault in PLANTED["sums_in_16_bits"].faults(cases)] == [["case", "many"]]
