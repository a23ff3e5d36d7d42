import contextlib
import shutil
import tempfile
from itertools import islice
from pathlib import Path

import numpy as np
import pytest
from helpers import ROOT, case, cli, write
from hypothesis import given
from hypothesis import strategies as st

from conformance.errors import InputError
from conformance.suite.document import Node
from conformance.suite.fuzzer import stream
from conformance.suite.loader import from_fields, load, select
from conformance.suite.parser import KEYS as KEYS_OF_A_CASE
from conformance.suite.short_forms import POOL_KEYS
from conformance.suite.writer import case_fields, file_stem, to_yaml

CLEAN = """\
cases:
  - name: one
    dtype: f32
    reducer: max
    data: [1000, -inf, 3]
    window_dimensions: [2]
    padding: SAME
"""


def loaded(text, encoding="utf-8"):
    Path("c.yaml").write_bytes(text.encode(encoding))
    return load(["c.yaml"])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("cases", "\ufeffcases"),
        ("\n", "\r\n"),
        ("f32", "Float32"),
        ("max", "MAXIMUM"),
        ("SAME", "same"),
        ("SAME", "[[0, 1]]"),
        ("1000", "1e3"),
        ("1000", "'1_000'"),
        ("1000", "01000"),
        ("-inf", "-.INF"),
        ("[2]", "[2.0]"),
        ("cases:", "---\nversion: 1\ncases:  # a comment"),
        ("dtype: f32", "<<: {dtype: f32}"),
    ],
)
def test_other_spellings_give_the_same_case(old, new):
    assert loaded(CLEAN.replace(old, new))[0].id == loaded(CLEAN)[0].id


def test_a_whole_number_written_as_a_float_is_not_rounded():
    sample = case(["9007199254740993.0", str(-(2.0**63)), "1e3"], [1], dtype="i64")
    assert sample.inputs()[0].tolist() == [2**53 + 1, -(2**63), 1000]
    with pytest.raises(InputError, match="int64 cannot hold"):
        case(["9007199254740992.5"], [1], dtype="i64")


def test_a_number_in_exponent_form_keeps_its_digits():
    assert case(["1.23456789012345e18"], [1], dtype="i64").inputs()[0] == 1234567890123450000


@pytest.mark.parametrize(
    ("text", "dtype"),
    [("1e-400", "f64"), ("1+1e-400j", "c128"), ("inf+1e999j", "c128"), ("1e-400", "i32")],
)
def test_a_number_that_a_double_loses_is_refused(text, dtype):
    with pytest.raises(InputError, match="cannot hold"):
        case([text], [1], dtype=dtype)


def test_a_search_follows_linked_folders_once():
    Path("real").mkdir()
    Path("top").mkdir()
    write(Path("real/c.yaml"), CLEAN)
    for link, target in (
        ("top/linked", "../real"),
        ("top/again", "../real"),
        ("real/up", "../top"),
    ):
        Path(link).symlink_to(target)
    assert [found.name for found in load(["top"])] == ["one"]
    Path("top/gone").symlink_to("../moved")
    with pytest.raises(InputError, match="gone: a link that leads nowhere"):
        load(["top"])


def test_utf16():
    assert loaded(CLEAN, "utf-16")[0].id == loaded(CLEAN)[0].id


@pytest.mark.parametrize("name", ["no", "2024", "größe/../窓", "1e3", "null", "=1+1"])
def test_names_stay_text(name):
    assert loaded(CLEAN.replace("one", name))[0].name == name
    assert Path(file_stem(name)).name == file_stem(name) != file_stem(name.upper() + "/")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("padding", "pading", ":7: unknown key 'pading'; did you mean 'padding'?"),
        ("padding: SAME", "dtype: f64", ":7: repeated key 'dtype', first on line 3"),
        ("f32", "i8", ":5: data: int8 cannot hold 1000"),
        ("1000", "1e39", ":5: data: float32 cannot hold 1e39"),
        ("1000", "1e-50", ":5: data: float32 cannot hold 1e-50"),
        ("1000", "1e999", ":5: data: float32 cannot hold 1e999"),
        ("padding: SAME", "shape: [4]", ":5: data does not fit the shape [4]"),
        ("[1000, -inf, 3]", "[[1, 2], [3]]", ":5: data does not fit the shape [2, 2]"),
        ("[1000, -inf, 3]", "cuont", ":5: unknown data pattern 'cuont'; did you mean 'count'?"),
        ("padding: SAME", "window_strides: [0]", ":7: case 'one' breaks C7"),
        ("[2]", "[2, 2]", ":6: case 'one' breaks C4"),
        ("padding: SAME", "invalid: C7", ":7: case 'one' does not break C7: it is valid"),
        ("padding: SAME", "expected: [1000, 4]", ":7: the spec rules out `expected`"),
        ("max", "and", ":4: and is not defined on float32"),
        ("    reducer: max\n", "", ":2: case 'one' has no `reducer`"),
        ("    reducer", "\treducer", ":4: not valid YAML"),
        ("padding: SAME", "padding:", ":7: padding has no value"),
        ("SAME", "[[0, 10000000000]]", "is past the limit of 134,217,728 elements"),
        ("cases:", "version: 2\ncases:", ":1: this release reads format version 1"),
        (CLEAN, "# nothing\n", ":1: the file is empty"),
        (CLEAN, CLEAN + CLEAN[7:], ":8: the name 'one' is already used at c.yaml:2"),
        (CLEAN, "cases: " + "[" * 100, ":1: nested more deeply than the limit"),
        (CLEAN, "cases: &a [*a]", ":1: the alias *a has no finished anchor"),
    ],
    ids=lambda text: text[:20],
)
def test_mistakes_name_file_line_and_cause(old, new, message):
    with pytest.raises(InputError, match=r"^c\.yaml:\d") as error:
        loaded(CLEAN.replace(old, new))
    assert message in str(error.value)


def test_expansion_is_limited():
    anchors = "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 10}]\n" for n in range(12))
    with pytest.raises(InputError, match="aliases expand past the limit"):
        loaded("a0: &a0 [1]\n" + anchors)
    values = list(range(200))
    with pytest.raises(InputError, match="past the limit of 1,000,000 cases"):
        loaded(CLEAN + f"    matrix: {{seed: {values}, init: {values}, tags: {values}}}")


def test_a_mistake_exits_2_and_leaves_no_run(tmp_path):
    done = cli("run", write(tmp_path / "c.yaml", "cases: 3"), "--out", "out", status=2)
    assert "c.yaml:1: cases must be a list" in done.stderr
    assert not Path("out").exists()


def test_matrix_defaults_and_filters():
    cases = loaded(
        "defaults: {shape: [4], window_dimensions: [2], tags: t}\n"
        "cases:\n- name: m\n  matrix:\n    reducer: [add, max]\n"
        "    form: {plain: {}, cut: {padding: [[-1, 0]]}}\n"
    )
    assert [sample.name for sample in cases] == [
        "m[add,plain]",
        "m[add,cut]",
        "m[max,plain]",
        "m[max,cut]",
    ]
    assert select(cases, ["max"], ["t"], "negative_padding, f32, elements >= 4") == cases[3:]
    with pytest.raises(InputError, match="did you mean 'padding'"):
        select(cases, [], [], "pading")


def test_npy_data():
    np.save("x.npy", np.array([1, 2, 300]))
    text = CLEAN.replace("[1000, -inf, 3]", "x.npy")
    assert loaded(text.replace("f32", "i16"))[0].inputs()[0].tolist() == [1, 2, 300]
    with pytest.raises(InputError, match="int8 cannot hold"):
        loaded(text.replace("f32", "i8"))
    for unsigned, signed in (("u1", "i8"), ("u8", "i64")):
        np.save("x.npy", np.array([1, 2, np.iinfo(unsigned).max - 55], unsigned))
        with pytest.raises(InputError, match="cannot hold"):
            loaded(text.replace("f32", signed))


def test_identity_and_data_do_not_depend_on_the_machine_or_the_place():
    sample = case("scattered", [2], shape=[4], dtype="i32")
    assert (sample.id, sample.inputs()[0].tolist()) == ("abf9e4b5f455aaf3", [-335, -103, 186, -24])
    shutil.copy(ROOT / "cases/published.yaml", "moved.yml")
    assert [c.id for c in load(["moved.yml"])] == [
        c.id for c in load([ROOT / "cases/published.yaml"])
    ]


def test_written_cases_load_back(tmp_path):
    drawn = list(islice(stream(3), 600))
    explicit = [type(c)(f"{c.name}!", c.op, tuple(c.inputs()), 0, c.invalid) for c in drawn]
    text = to_yaml({"cases": [case_fields(sample, tmp_path) for sample in drawn + explicit]})
    assert [sample.id for sample in loaded(text)] == [sample.id for sample in drawn + explicit]


WORDS = st.sampled_from(
    [
        "f32",
        "add",
        "argmax",
        "count",
        "SAME",
        "C7",
        "absent",
        "1",
        "-1",
        "0",
        "2.5",
        "nan",
        "1e30",
        "x.npy",
        "",
        "2xf32",
    ]
)
KEYS = st.sampled_from([*KEYS_OF_A_CASE, "matrix", "inputs", "results", "axis", "window"])
VALUES = st.recursive(
    WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=2),
    max_leaves=6,
)


@given(
    st.dictionaries(KEYS, VALUES, min_size=1, max_size=2),
    st.integers(0, 200),
    st.binary(max_size=3),
)
def test_any_file_loads_or_gives_an_input_error(fields, position, noise):
    base = {"name": "n", "shape": ["3"], "reducer": "add", "window_dimensions": ["2"]}
    clean = to_yaml({"cases": [base | fields]}).encode()
    with tempfile.NamedTemporaryFile(suffix=".yaml") as file:
        for content in (clean, clean[:position] + noise + clean[position:]):
            Path(file.name).write_bytes(content)
            with contextlib.suppress(InputError):
                assert all(sample.features and sample.id for sample in load([file.name]))


@given(
    st.dictionaries(st.sampled_from([*POOL_KEYS, "ksize"]), VALUES | st.just("(1, 2)"), max_size=2)
)
def test_any_pool_loads_or_gives_an_input_error(fields):
    pool = {"layout": "NHWC", "window": "2", "stride": "1"} | fields
    entry = {"name": "n", "shape": ["1", "4", "4", "1"], "reducer": "max", "pool": pool}
    with contextlib.suppress(InputError):
        assert from_fields(Node(entry, "test")).op.window.rank == 4
