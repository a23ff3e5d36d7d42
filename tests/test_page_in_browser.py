import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from conftest import BROWSER
from helpers import kernel, read_json, write
from playwright.sync_api import expect, sync_playwright

import conformance

CASES = """\
defaults: {reducer: max}
cases:
  - name: <script>alert(1)</script>
    data: [[[-1, -2]], [[-3, -4]]]
    window_dimensions: [2, 2, 2]
    padding: [[0, 0], [1, 0], [0, 0]]
    base_dilations: [1, 1, 2]
  - name: many
    data: negative
    window_dimensions: [2]
    padding: [[1, 0]]
    matrix: {shape: [[3], [4], [5], [6], [7], [8]], seed: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]}
"""


LAYERS = """\
- name: gradient
  data: [[3, 2, 1]]
  before: [reverse: 1]
  reducer: max
  window_dimensions: [1, 2]
  derivative: vjp
  cotangent: [[10, 100]]
- name: average
  data: [[2, 4, 6]]
  reducer: mean
  count_include_pad: false
  window_dimensions: [1, 2]
  window_strides: [1, 1]
  padding: [[0, 0], [1, 0]]
"""
ALWAYS_SEVEN = (
    "import sys, numpy; numpy.save(sys.argv[1] + '/output0', numpy.full((1, 3), 7, 'f4'))"
)


@pytest.fixture
def page():
    conformance.run(
        write(Path("c.yaml"), CASES), [kernel("padswithzero"), kernel("plain")], out="out"
    )
    with opened_report() as page:
        yield page


@contextmanager
def opened_report():
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
        browser = playwright.chromium.launch(executable_path=BROWSER, args=flags)
        page = browser.new_context(permissions=["clipboard-read", "clipboard-write"]).new_page()
        trouble = []
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("dialog", lambda dialog: trouble.append(dialog.message))
        page.on(
            "request",
            lambda request: request.is_navigation_request() or trouble.append(request.url),
        )
        page.goto(Path("out/report.html").absolute().as_uri())
        yield page
        browser.close()
    assert not trouble


def test_the_table_keeps_its_state_in_the_url(page):
    expect(page.locator("h1")).to_have_text("Complete: 61 new failures")
    expect(page.locator("#count")).to_have_text("1 to 50 of 61 rows")
    page.keyboard.press("/")
    page.keyboard.type("many[7")
    for _ in range(2):
        page.get_by_role("button", name="Case").click()
    page.reload()
    expect(page.locator("#count")).to_have_text("1 to 10 of 10 rows")
    expect(page.locator("#rows tbody code").first).to_have_text("many[7,9]")
    page.locator("#grid tr", has_text="base dilation").get_by_role("link").click()
    expect(page.locator("#rows tbody code")).to_have_text(["<script>alert(1)</script>"])


def test_the_inspector_draws_the_window(page):
    page.locator("#rows tr", has_text="alert").get_by_role("button").press("Enter")
    expect(page.locator("#inspected")).to_have_text("<script>alert(1)</script>")
    expect(page.locator("#window .tap")).to_have_text(["-inf"] * 4)
    page.locator("#slices input").fill("2")
    expect(page.locator("#window .tap")).to_have_text(["-1.0", "-inf", "-3.0", "-inf"])
    expect(page.locator("#window .tap.hole")).to_have_count(2)
    answers = page.locator("#answers tr")
    expect(answers.filter(has_text="spec allows")).to_contain_text("-1.0")
    expect(answers.filter(has_text="padswithzero")).to_contain_text("0.0wrong")
    expect(answers.filter(has_text="plain")).to_contain_text("-1.0allowed")
    page.keyboard.press("Escape")
    expect(page.locator("#inspector")).to_be_hidden()


def test_the_inspector_explains_a_gradient_and_a_mean():
    write(Path("seven.py"), ALWAYS_SEVEN)
    command = f"[{sys.executable}, seven.py, '{{outputs}}']"
    tool = write(Path("t.yaml"), f"backend: {{name: tool, format: stablehlo, command: {command}}}")
    conformance.run(write(Path("c.yaml"), LAYERS), str(tool), out="out", shrink_time=0)
    with opened_report() as page:
        page.locator("#rows tr", has_text="gradient").get_by_role("button").click()
        expect(page.locator("#geometry")).to_contain_text("drawn after reverse [1]")
        expect(page.locator("#window .tap")).to_have_text(["2.0", "3.0"])
        expect(page.locator("#holds")).to_contain_text("the cotangents 100.0 at [0, 1].")
        page.keyboard.press("Escape")
        page.locator("#rows tr", has_text="average").get_by_role("button").click()
        expect(page.locator("#window .tap")).to_have_text(["nothing", "2.0"])
        expect(page.locator("#answers tr", has_text="spec allows")).to_contain_text("2.0")


def test_the_reproducer_is_copied_and_the_theme_changes(page):
    page.get_by_role("button", name="Copy reproducer").first.click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    script = Path("out", read_json("out", "findings.json")[0]["repro"]).read_text()
    assert page.evaluate("navigator.clipboard.readText()") == script
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")
    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(20, 23, 28)")
