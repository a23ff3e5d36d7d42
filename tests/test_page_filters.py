"""The page's filter gives the answers of --where."""

import re
from random import Random

import pytest
from helpers import rows
from page_reading import as_shown, follow_counts, table_rows, type_conditions
from playwright.sync_api import expect

from conformance.spec.conditions import FEATURE_NAMES, Condition
from conformance.spec.features import MEASURES
from conformance.suite.loader import load

WRITTEN = [
    *("bf16, add", "float16", "F32 ,  MAX,nan", "add", "not padding", "or", "or or max", "c7"),
    *("max or or", "not or, i8", "and", "i8, and", "stride", "stride > 1", "not stride>=2", ", ,"),
    *("elements % 16 > 0", "elements%7==1", "not outputs % 2 == 0 or nan", "ui8 or i1"),
    "gathered < 99999999999999999999999",
]
MISTAKES = [
    *("maxx", "constructor", "not", "rank", "max > 1", "rank = 1", "rank >", "rank % 2", "f32;max"),
    *("rank % 0 == 0", "rank > -1", "rank > 1.5", "not not max", "__proto__ > 1", "complex<f32>"),
]


@pytest.fixture(scope="module")
def cases(night):
    return load([night / "cases.yaml"])


def random_conditions(cases, count):
    """They take their words and bounds from the cases, so that few select none or all."""
    rng = Random(0)
    present = {word for case in cases for word in case.features}
    words = sorted(word for word, name in FEATURE_NAMES.items() if name in present)

    def term(measure=None):
        if not measure:
            return rng.choice(["", "not "]) + rng.choice(words)
        value = MEASURES[measure](rng.choice(cases).layer)
        modulus, bound = rng.choice([("", value), (" % 3", value % 3)])
        return f"{measure}{modulus} {rng.choice(['<', '<=', '==', '>=', '>'])} {bound}"

    yield from map(term, MEASURES)
    for _ in range(count):
        yield f"{term()} or {term(rng.choice(list(MEASURES)))}, {term()}"


def expected_rows(night, cases, text):
    names = {case.name for case in cases if Condition(text).holds(case.op, case.features)}
    return as_shown(r for r in rows(night) if r["case"] in names and r["target"] == "mine")


def test_a_condition_selects_what_where_selects(open_page, night, cases):
    page = open_page(night, "?show=all&backend=mine")
    texts = [*WRITTEN, *random_conditions(cases, 30)]
    for text, answer in zip(texts, type_conditions(page, texts), strict=True):
        assert not answer["refused"], text
        assert sorted(answer["rows"]) == expected_rows(night, cases, text), text


def test_a_space_is_read_as_a_comma_and_the_page_says_so(open_page, night, cases):
    page = open_page(night, "?show=all&backend=mine")
    meanings = {
        "f32 max nan": "f32, max, nan",
        "bf16 add": "bf16, add",
        "i8 max or add not padding rank > 3": "i8, max or add, not padding, rank > 3",
        "i8 or": "i8, or",
    }
    answers = type_conditions(page, list(meanings))
    for meaning, answer in zip(meanings.values(), answers, strict=True):
        assert answer["message"] == f"Read as --where '{meaning}'"
        assert sorted(answer["rows"]) == expected_rows(night, cases, meaning) != []


def test_a_mistake_gets_a_message_and_no_rows(open_page, night):
    page = open_page(night, "?show=all")
    for text in MISTAKES:
        with pytest.raises(ValueError, match=r"unknown|cannot read"):
            Condition(text)
    texts = [*MISTAKES, "f32 and nan"]  # as three words, that would quietly select nothing
    for text, answer in zip(texts, type_conditions(page, texts), strict=True):
        assert answer["refused"] and answer["message"] and not answer["rows"], text
    expect(page.locator("#others")).to_be_empty()
    expect(page.locator("#count")).to_have_text("Mend the condition to see rows.")
    page.get_by_label("Where").fill("flaot32")
    expect(page.locator("#condition")).to_have_text(
        "Unknown feature 'flaot32'. Did you mean 'float32'?"
    )


def test_an_empty_table_says_why(open_page, night):
    page = open_page(night, "?where=bf16+add")
    others = page.locator("#others")
    expect(page.locator("#count")).to_have_text("No rows match.")
    expect(others).to_have_text(re.compile("had other results: 3 passed, 1 unsupported"))
    others.get_by_text("1 unsupported").click()
    assert table_rows(page) == [["pool[add,bf16]", "onnxruntime", "unsupported"]]

    page.get_by_label("Where").fill("complex")
    expect(others).to_have_text("This run has no such result, so that is untested.")
    page = open_page(night, "?where=bf16&backend=another")
    expect(page.locator("[name=backend]")).to_have_value("another")
    expect(page.locator("#others")).to_contain_text("With these other filters, that is untested")
    (link,) = follow_counts(page, "#others a")
    assert (link["text"], len(link["rows"])) == ("12 results", 12)


@pytest.mark.parametrize("show", ["", "excused", "mismatch"])
def test_what_is_shown_and_what_is_hidden_make_up_the_whole(open_page, night, show):
    page = open_page(night, f"?where=f32&show={show}")
    found = table_rows(page)
    for link in follow_counts(page, "#others a"):
        assert link["text"].split()[0] == str(len(link["rows"]))
        found += link["rows"]
    assert sorted(found) == as_shown(r for r in rows(night) if "float32" in r["features"].split())
