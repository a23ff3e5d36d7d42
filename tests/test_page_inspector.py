"""The window inspector."""

import page_runs
import pytest
from helpers import rows
from playwright.sync_api import expect

OPEN_EACH = """
() => [...document.querySelectorAll("#rows [data-inspect]")].map((button) => {
  button.click();
  const [name, backend] = button.closest("tr").cells;
  const answer = [...document.querySelector("#answers").rows[1].cells];
  const element = document.querySelector("#elements [aria-pressed=true]");
  const seen = [name, backend, element, ...answer].map((node) => node.textContent);
  document.querySelector("#inspector").close();
  return seen;
})
"""


@pytest.fixture
def inspect(open_page, night):
    def opened(name, backend="mine", width=1280):
        page = open_page(night, f"?backend={backend}&q={name}", width)
        page.get_by_role("button", name="Inspect", exact=True).first.press("Enter")
        return page

    return opened


def test_it_opens_on_the_element_that_the_clicked_row_names(open_page, night):
    named = {(row["case"], row["target"]): row for row in rows(night) if "index" in row}
    page = open_page(night)
    opened = page.evaluate(OPEN_EACH)
    page.get_by_role("button", name="Next").click()
    for name, target, element, answering, value, verdict in opened + page.evaluate(OPEN_EACH):
        row = named.pop((name, target))
        assert (element, answering) == (str(row["index"]), target)
        assert verdict == {"mismatch": "wrong", "divergent": "divergent"}[row["status"]]
        assert row["actual"] in value
    assert not named


def test_a_backend_that_is_wrong_elsewhere_is_allowed_here(inspect):
    page = inspect("wrong_at_each_end", "dropsnan")
    expect(page.locator("#elements button")).to_have_text(["[3]"])
    expect(page.locator("#extent")).to_have_text("dropsnan: Wrong at 1 of 4 elements.")
    expect(page.locator("#answers tr", has_text="mine")).to_contain_text("nanallowed")


def test_it_draws_padding_and_holes(inspect, width):
    page = inspect("alert", width=width)
    expect(page.locator("#inspected")).to_have_text(page_runs.SCRIPT_NAME)
    expect(page.locator("#window .tap")).to_have_text(["-inf"] * 4)
    assert "gradient" in page.locator("#window .tap.padding").first.evaluate(
        "cell => getComputedStyle(cell).backgroundImage"
    )
    page.locator("#slices input").fill("2")
    expect(page.locator("#window .tap")).to_have_text(["-1.0", "-inf", "-3.0", "-inf"])
    expect(page.locator("#window .tap.hole")).to_have_count(2)
    answers = page.locator("#answers tr")
    expect(answers.filter(has_text="spec allows")).to_contain_text("-1.0")
    expect(answers.filter(has_text="mine")).to_contain_text("0.0wrong")
    expect(answers.filter(has_text="flushing")).to_contain_text("-1.0allowed")
    page.keyboard.press("Escape")
    expect(page.locator("#inspector")).to_be_hidden()
    expect(page.get_by_role("button", name="Inspect", exact=True)).to_be_focused()


def test_it_shows_the_keys_of_a_wrong_argmax(inspect):
    page = inspect("tied_keys")
    assert page.locator("#window .tap").all_inner_texts() == ["7.0\n0", "7.0\n1", "3.0\n2"]
    expect(page.locator("#answers code").nth(0)).to_have_text("(7.0, 0)")
    expect(page.locator("#answers code").nth(1)).to_have_text("(7.0, 1)")


def test_it_draws_every_tap_or_says_how_many_it_leaves_out(inspect):
    page = inspect("dilated")
    taps = page.locator("#window .tap").evaluate_all("cells => cells.map(cell => cell.title)")
    places = ["padding", *(f"input [{at}]" for at in range(11, 96, 12))]
    assert taps == [f"{place}, in the window" for place in places]

    page = inspect("long")
    expect(page.locator("#slices")).to_contain_text("the middle 669 of 701 taps are not drawn")
    values = page.locator("#window .tap").all_inner_texts()
    assert len(values) == 32 and all(float(value) < 0 for value in values)


def test_it_says_that_more_of_a_large_result_may_be_wrong(inspect):
    extent = inspect("too_large_to_keep").locator("#extent")
    expect(extent).to_contain_text("has 20,000 elements")
    expect(extent).to_contain_text("More may be wrong")
    # All 79 are wrong, but the oracle stops looking.
    expect(inspect("ties_all_along").locator("#extent")).to_contain_text(" or more of 79")


def test_it_explains_a_gradient_and_a_mean(open_page, shared_run):
    page = open_page(shared_run(page_runs.always_seven))
    page.locator("#rows tr", has_text="gradient").get_by_role("button").click()
    expect(page.locator("#geometry")).to_contain_text("drawn after reverse [1]")
    expect(page.locator("#extent")).to_contain_text("Wrong at 3 of 3 elements.")
    expect(page.locator("#window .tap")).to_have_text(["2.0", "3.0"])
    expect(page.locator("#holds")).to_contain_text("the cotangents 100.0 at [0, 1].")
    page.keyboard.press("Escape")
    page.locator("#rows tr", has_text="average").get_by_role("button").click()
    expect(page.locator("#window .tap")).to_have_text(["nothing", "2.0"])
    expect(page.locator("#answers tr", has_text="spec allows")).to_contain_text("2.0")
