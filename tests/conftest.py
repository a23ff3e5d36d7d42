import shutil

import pytest
from hypothesis import settings

settings.register_profile("quick", max_examples=150, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")

pytest_plugins = ["pytester", "page_fixtures"]
BROWSER = shutil.which("chromium") or shutil.which("chromium-browser")
collect_ignore_glob = [] if BROWSER else ["test_page_*.py"]


def pytest_terminal_summary(terminalreporter):
    if not BROWSER:
        terminalreporter.write_line("No chromium on PATH: the browser tests were left out.")


@pytest.fixture(autouse=True)
def _scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
