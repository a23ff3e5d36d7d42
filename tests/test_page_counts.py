"""Every count on the page opens exactly the rows of results.jsonl that its place promises."""

import re
from collections import Counter

import page_runs
import pytest
from helpers import read_json, rows
from page_reading import as_shown, failed, follow_counts, outcome
from playwright.sync_api import expect

from conformance.spec.features import COUNTED

COUNTS = "a[href*='#results']:not(nav a)"
GRID_MARKS = {
    "✕": "failed, not excused",
    "!": "failed, excused",
    "≈": "divergent",
    "✓": "pass",
    "∅": "unsupported",
}


def assert_opens(link, expected):
    assert expected, link
    assert sorted(link["rows"]) == as_shown(expected), link
    assert re.search(r"\d+", link["text"])[0] == str(len(expected)), link
    assert f" of {len(expected)} row" in link["count"]


@pytest.fixture
def page(open_page, night):
    return open_page(night)


def test_this_file_leaves_no_count_out(page):
    tested = "#summary, #changes, #findings, #matrix, #support-reasons, #tallies, #trend, #grid"
    assert page.locator(COUNTS).count() == page.locator(f":is({tested}, #others) {COUNTS}").count()
    for link in page.locator("a[href^='#']").all():
        expect(page.locator(f"[id='{link.get_attribute('href')[1:]}']")).to_have_count(1)


def test_the_summary(page, night):
    total, *parts = follow_counts(page, f"#summary {COUNTS}")
    assert_opens(total, rows(night))
    assert len(parts) == len(GRID_MARKS)
    for link in parts:
        _, name = link["text"].split(" ", 1)
        assert_opens(link, [row for row in rows(night) if outcome(row) == name])


def test_the_backends_and_their_trend(page, night):
    results = rows(night)
    links = follow_counts(page, f"#tallies {COUNTS}")
    for link in links:
        named = link["column"].replace("not excused", "failed, not excused")
        own = [row for row in results if row["target"] == link["row"]]
        assert_opens(link, [row for row in own if named in (row["status"], outcome(row))])
    assert sum(len(link["rows"]) for link in links if link["column"] != "not excused") == len(
        results
    )

    links = follow_counts(page, f"#trend {COUNTS}")
    assert len(links) == 7  # `flushing` has no failure
    for link in links:
        own = [row for row in results if row["target"] == link["row"]]
        assert_opens(link, list(filter(failed, own)) if link["after"] == "of" else own)


def test_the_features(page, night):
    by_cell = {}
    for row in rows(night):
        for feature in COUNTED.intersection(row["features"].split()):
            by_cell.setdefault((feature, row["target"], outcome(row)), []).append(row)
    for link in follow_counts(page, f"#grid {COUNTS}"):
        cell = link["row"].replace(" ", "_"), link["column"], GRID_MARKS[link["text"][0]]
        assert_opens(link, by_cell.pop(cell))
    assert not by_cell


def test_two_findings_on_one_backend_open_their_own_rows(page, night):
    findings = {finding["id"]: finding for finding in read_json(night, "findings.json")}
    assert [each["status"] for each in findings.values() if each["target"] == "mine"] == [
        "mismatch",
        "mismatch",
    ]
    known = page.locator(".finding", has_text="Drops NaN")
    expect(known.locator("dt:text-is('Workaround') + dd")).to_have_text("Filter NaN out first.")
    expect(page.locator(".finding summary .badge").last).to_have_text("divergent")
    links = follow_counts(page, f"#findings {COUNTS}")
    assert {link["details"] for link in links} == findings.keys()
    for link in links:
        finding = findings[link["details"]]
        own = [row for row in rows(night) if row["target"] == finding["target"]]
        assert_opens(link, [row for row in own if row["case"] in finding["cases"]])


def test_the_changes_are_grouped_by_fault(page, night):
    changes = {(c["backend"], c["case"]): c["change"] for c in read_json(night, "changes.json")}

    def changed(how):
        return [row for row in rows(night) if changes.get((row["target"], row["case"])) == how]

    regressed, added = follow_counts(page, f"#change-counts {COUNTS}")
    assert_opens(regressed, changed("regressed"))
    assert_opens(added, changed("added"))
    padding, tie, all_added = follow_counts(page, f"#changes details {COUNTS}")
    assert_opens(padding, [row for row in changed("regressed") if row["reducer"] == "max"])
    assert_opens(tie, [row for row in changed("regressed") if row["reducer"] == "argmax"])
    assert_opens(all_added, changed("added"))
    removed = Counter(changes.values())["removed"]
    expect(page.locator("#change-counts")).to_contain_text(f"{removed} removed")

    page.locator("#regressed a.cause").last.click()
    expect(page.locator("details:target")).to_contain_text("argmax")


def matrix_place(row):
    """By the names in page_runs.py."""
    name, reducer = row["case"], row["reducer"]
    if name == "no_stride":
        return "invalid op, to be refused", "int8"
    if reducer == "argmax":
        return "argmax window", "float32"
    if name == "converted":
        return "max pool", "float32"
    return f"{reducer} {'pool' if 'pool' in name else 'window'}", row["dtype"]


def matrix_mark(row):
    if row["status"] == "mismatch":
        return "✕" if row["target"] == "mine" else "◐"  # the others only drop NaN
    return {"pass": "✓", "divergent": "≈", "unsupported": "∅"}[row["status"]]


def test_the_support_matrix(page, night):
    by_cell = {}
    for row in rows(night):
        by_cell.setdefault((row["target"], *matrix_place(row), matrix_mark(row)), []).append(row)
    for target in ("mine", "dropsnan", "flushing", "onnxruntime"):
        page.locator("#support-backend").select_option(target)
        for link in follow_counts(page, f"#matrix {COUNTS}"):
            assert_opens(link, by_cell.pop((target, link["row"], link["column"], link["text"][0])))
        own = [row for row in rows(night) if row["target"] == target]
        reasons = follow_counts(page, f"#support-reasons {COUNTS}")
        assert reasons
        for link in reasons:
            reason = link["line"].removesuffix(f" ({link['text']})")
            assert_opens(link, [row for row in own if row.get("detail") == reason])
    assert not by_cell


def test_each_verdict_of_the_matrix_has_its_own_look(open_page, night):
    page, looks = open_page(night), {}
    look = "cell => ['color', 'background', 'fontStyle'].map(key => getComputedStyle(cell)[key])"
    for target, layer, column, words in [
        ("mine", "max window", 0, "wrong"),
        ("mine", "max pool", 3, "right"),
        ("dropsnan", "max pool", 0, "special only"),
        ("flushing", "add window", 0, "diverges*"),
        ("mine", "mean pool", 0, "unsupported1"),
        ("mine", "max window", 1, "untested"),
    ]:
        page.locator("#support-backend").select_option(target)
        cell = page.locator("#matrix tr", has_text=layer).locator("td").nth(column)
        assert cell.inner_text().splitlines()[0] == words
        looks[words] = str(cell.evaluate(look))
    assert len(set(looks.values())) == len(looks)
    # No float16 pool has NaN, so the page must not vouch for those that would.
    page.locator("#support-backend").select_option("dropsnan")
    expect(page.locator("#matrix tr", has_text="max pool").locator("b").nth(1)).to_have_text(
        "right*"
    )
    expect(page.locator("#support-untested")).to_contain_text("float64, int16")


def test_a_check_opens_with_its_layers(open_page, shared_run, width):
    folder = shared_run(page_runs.checked_model)
    page = open_page(folder, width=width)
    expect(page.locator("#layers .badge")).to_have_text("safe, with a caution")
    expect(page.locator("#layers .badge")).to_be_in_viewport()
    expect(page.locator("#matrix b")).to_have_text("special only")
    (link,) = follow_counts(page, f"#layers {COUNTS}")
    assert_opens(link, rows(folder))
