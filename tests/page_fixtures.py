"""A browser, and the runs whose pages it opens."""

import os

import page_runs
import pytest
from conftest import BROWSER
from filelock import FileLock

_FLAGS = [
    *("--disable-background-networking", "--disable-component-update", "--disable-quic"),
    # These halve the time that a page takes to open.
    "--disable-gpu",
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,SpareRendererForSitePerProcess",
]


@pytest.fixture(scope="session")
def shared_run(tmp_path_factory):
    """Gives the run that a function of page_runs.py makes. xdist's workers share it."""
    base = tmp_path_factory.getbasetemp()
    root = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base

    def made_by(function):
        folder = root / function.__name__
        with FileLock(f"{folder}.lock"):
            if not folder.exists():
                folder.mkdir()
                function(folder)
        return folder / "run"

    return made_by


@pytest.fixture(scope="session")
def night(shared_run):
    return shared_run(page_runs.two_nights)


# Playwright runs an event loop for as long as it is open, which other modules must not meet.
@pytest.fixture(scope="module")
def _tab():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=BROWSER, args=_FLAGS)
        tab = browser.new_page(permissions=["clipboard-read", "clipboard-write"])
        tab.set_default_timeout(20_000)
        trouble = []
        tab.on("pageerror", lambda error: trouble.append(error))
        tab.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
        tab.on("request", lambda sent: sent.is_navigation_request() or trouble.append(sent.url))
        yield tab, trouble
        browser.close()


@pytest.fixture(params=[1280, 390])
def width(request):
    return request.param


@pytest.fixture
def open_page(_tab):
    """Opens a run's page. The test fails if the page raises, alerts or loads anything."""
    tab, trouble = _tab
    trouble.clear()

    def opened(folder, query="", width=1280):
        tab.set_viewport_size({"width": width, "height": 800})
        tab.emulate_media(color_scheme="light")
        tab.goto((folder / "report.html").absolute().as_uri() + query)
        tab.wait_for_selector("#count:not(:empty)")
        return tab

    yield opened
    assert not trouble
