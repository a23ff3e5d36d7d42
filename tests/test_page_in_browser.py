"""Getting about the page: its history, a phone, the keyboard and the themes."""

import page_runs
import pytest
from axe_playwright_python.sync_playwright import Axe
from helpers import read_json
from playwright.sync_api import expect

STATE = """
() => [
  location.href,
  document.querySelector("#inspector").open,
  ...[...document.querySelectorAll("#filters [name], #support-backend")].map((each) => each.value),
  ...["rows", "count", "chips", "matrix"].map((id) => document.getElementById(id).textContent),
]
"""
# Axe.run would also send back every check that passed, which takes longer than the scan.
VIOLATIONS = """
async (part) => (await axe.run(part, { resultTypes: ["violations"] })).violations.map(
  ({ help, nodes }) => [help, nodes.map((node) => node.html)],
)
"""
WHITE, DARK = "rgb(255, 255, 255)", "rgb(20, 23, 28)"


def button(page, name):
    return page.get_by_role("button", name=name, exact=True).first


def test_back_forward_and_a_reload_all_show_what_the_url_says(open_page, night, width):
    page = open_page(night, width=width)

    def type_a_condition():
        page.keyboard.press("/")
        page.keyboard.type("f32 max")

    steps = [
        lambda: page.locator("#support-backend").select_option("dropsnan"),
        lambda: page.locator(".finding > a").first.click(),
        lambda: button(page, "Next").click(),
        lambda: button(page, "Case").click(),
        type_a_condition,
        lambda: page.get_by_role("link", name="Findings").click(),
        lambda: button(page, "Clear filters").click(),
        lambda: button(page, "Inspect").click(),
    ]
    states = [page.evaluate(STATE)]
    for step in steps:
        step()
        states.append(page.evaluate(STATE))
        assert states[-1] != states[-2]
    for state in states[-2::-1]:
        page.go_back()
        assert page.evaluate(STATE) == state
    for state in states[1:]:
        page.go_forward()
        assert page.evaluate(STATE) == state
    page.reload()
    expect(page.locator("#inspector")).to_be_visible()
    assert page.evaluate(STATE) == states[-1]


def test_a_shared_link_opens_at_its_rows_and_shows_its_filter(open_page, night, width):
    finding = read_json(night, "findings.json")[0]
    page = open_page(night, f"?finding={finding['id']}", width)
    expect(page.locator("#rows tbody tr").first).to_be_in_viewport()
    chip = page.locator("#chips button", has_text=finding["title"])
    expect(chip).to_be_in_viewport()
    chip.click()
    assert "finding=" not in page.url


def test_sorting_and_searching_by_name(open_page, night):
    page = open_page(night, "?q=MANY[7")
    for _ in range(2):
        button(page, "Case").click()
    expect(page.locator("#count")).to_have_text("1 to 10 of 10 rows")
    expect(page.locator("#rows tbody code").first).to_have_text("many[7,9]")


@pytest.mark.parametrize(("width", "scrolled"), [(1280, 900), (390, 0), (390, 900)])
def test_paging_keeps_the_place_and_the_focus(open_page, night, width, scrolled):
    page = open_page(night, "?show=failed", width)
    page.evaluate(f"scrollBy(0, {scrolled})")
    turn = button(page, "Next")
    place = turn.bounding_box()
    turn.evaluate("button => button.focus({ preventScroll: true })")
    page.keyboard.press("Enter")
    expect(page.locator("#count")).to_contain_text("51 to ")
    expect(turn).to_be_disabled()
    expect(turn).to_be_focused()
    assert turn.bounding_box() == pytest.approx(place, abs=1)
    expect(page.locator("#rows tbody tr").first).to_be_in_viewport()


def test_nothing_is_wider_than_a_phone_and_names_have_its_width(open_page, night):
    page = open_page(night, width=390)
    page.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))")
    expect(page.get_by_role("link", name=page_runs.LONG_LINK)).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    lines = page.locator("#rows .case code").evaluate_all(
        "names => names.map((name) => name.getClientRects().length)"
    )
    assert set(lines) == {1}
    page.locator("#rows tr", has_text="dilated").get_by_role("button").click()
    for part in (button(page, "Close"), page.locator("#window .tap").first):
        expect(part).to_be_in_viewport(ratio=1)
    assert page.locator("#inspector").evaluate("box => box.scrollWidth <= box.clientWidth")


def test_the_theme_follows_the_system_until_one_is_chosen(open_page, night, request):
    page = open_page(night)
    request.addfinalizer(lambda: page.evaluate("localStorage.clear()"))
    expect(page.locator("body")).to_have_css("background-color", WHITE)
    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", DARK)
    button(page, "Light / dark").click()
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", WHITE)


def test_the_reproducer_is_copied(open_page, night):
    finding = next(f for f in read_json(night, "findings.json") if f["target"] == "onnxruntime")
    page = open_page(night, f"?show=all#{finding['id']}")
    card = page.locator("details:target")
    button(card, "Copy reproducer").click()
    expect(button(card, "Copied")).to_be_visible()
    script = (night / finding["repro"]).read_text()
    assert page.evaluate("navigator.clipboard.readText()") == script


@pytest.mark.parametrize(("theme", "width"), [("light", 1280), ("dark", 390)])
def test_axe_finds_nothing(open_page, night, shared_run, theme, width):
    def scan(page, part):
        page.emulate_media(color_scheme=theme)
        if not page.evaluate("'axe' in window"):
            page.evaluate(Axe().axe_script)
        assert page.evaluate(VIOLATIONS, part) == []

    page = open_page(night, "?show=all&where=not+rank_1&layer=max+pool", width)
    page.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))")
    more_of_the_same = ["#grid tbody:nth-of-type(n + 2)", "#rows tbody tr:nth-child(n + 13)"]
    scan(page, {"exclude": more_of_the_same})
    page.get_by_label("Where").fill("maxx")
    scan(page, "#results")
    page.locator(".finding [data-inspect]").first.click()
    scan(page, "#inspector")
    scan(open_page(shared_run(page_runs.checked_model), width=width), "#layers")
