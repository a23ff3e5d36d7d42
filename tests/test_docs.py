"""Runs what the docs show.

A block that starts with `# NAME.ext` is saved as that file. Other `python` blocks and `sh` blocks
are run, and a `text` block is part of what the command before it printed. `bash` blocks take
minutes or need a cluster, so only their options are checked.
"""

import os
import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import typer
from helpers import ROOT, write

from conformance.cli.main import app
from conformance.spec.features import MEASURES, VOCABULARY
from conformance.suite.parser import KEYS
from conformance.suite.patterns import PATTERNS

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
LINKING_PAGES = [*PAGES, ROOT / "CHANGELOG.md", ROOT / "reports/README.md"]
FENCED = re.compile(r"(?ms)^```(\w+)\n(.*?)^```")


def blocks(page):
    return FENCED.findall(page.read_text())


def prose(page):
    return FENCED.sub("", page.read_text())


def anchors(page):
    """As GitHub makes them of headings."""
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_work(page, monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}:{os.environ['PATH']}")
    printed = ""
    for language, text in blocks(page):
        if file := re.match(r"# (\w+\.\w+)\n", text):
            write(Path(file[1]), text)
        elif language == "python":
            subprocess.run([sys.executable, "-c", text], check=True)
        elif language == "sh":
            for line in text.splitlines():
                done = subprocess.run(line, shell=True, stdout=subprocess.PIPE, text=True)
                printed = done.stdout
                assert done.returncode == line.endswith("# exits 1"), f"{line}\n{printed}"
        elif language == "text":
            assert text in printed
        elif language == "bash":
            for line in re.findall(r"(?m)^conformance (.*)", text):
                name, *arguments = shlex.split(line, comments=True)
                assert typer.main.get_command(app).commands[name].make_context(name, arguments)


@pytest.mark.parametrize("page", LINKING_PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_the_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([\w./]*)(?:#([\w-]+))?\)", prose(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_ci_calls_the_readme_test_command():
    (command,) = re.findall(r"(?m)^python -m venv.*pytest$", (ROOT / "README.md").read_text())
    assert command in (ROOT / ".ci/run").read_text()


def test_the_fault_list_is_current():
    assert (
        runpy.run_path(ROOT / "docs/write_faults.py")["page"]()
        == (ROOT / "docs/faults.md").read_text()
    )


def test_every_key_pattern_and_feature_is_documented():
    pages = ROOT / "docs/cases.md", ROOT / "docs/layers.md"
    words = set(re.findall(r"\w+", "".join(page.read_text() for page in pages)))
    features = {name for name in VOCABULARY if not re.search(r"\d$", name)}
    assert {*KEYS, *PATTERNS, *MEASURES, *features} - words == set()
