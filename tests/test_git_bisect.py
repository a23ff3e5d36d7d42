"""The `git bisect run` recipe, as docs/nightly.md gives it."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import ROOT, write
from repositories import NO_USER_SETTINGS, commit, git

ONE = "cases: [{name: one, data: [1], reducer: max, window_dimensions: [1]}]"
GOOD = "def f(inputs, **_):\n    return inputs\n"
BAD = "def f(inputs, **_):\n    return [-inputs[0]]\n"
DOES_NOT_BUILD = "def f(:\n"
DOES_NOT_START = "import a_module_that_is_absent\n"
MAKE = f'#!/bin/sh\n"{sys.executable}" -m py_compile source.py && cp source.py built.py\n'


@pytest.fixture
def recipe(monkeypatch):
    """The commands, once the script and its files are in place."""
    section = (ROOT / "docs/nightly.md").read_text().partition("## Since which commit")[2]
    script, commands, *_ = re.findall(r"(?ms)^```bash\n(.*?)^```", section)
    write(Path("step.sh"), script)
    write(Path("minimal.yaml"), ONE)
    write(Path("mine.yaml"), "backend: {function: 'repo/built.py:f'}")
    write(Path("make"), MAKE).chmod(0o755)
    monkeypatch.setenv("PATH", f"{Path.cwd()}:{Path(sys.executable).parent}:{os.environ['PATH']}")
    monkeypatch.setenv("TMPDIR", str(Path.cwd()))
    return commands


def bisect(commands, sources):
    commits = [commit("repo", {"source.py": text}) for text in sources]
    git("repo", "tag", "v1.0", commits[0])
    env = os.environ | NO_USER_SETTINGS | {"LC_ALL": "C"}
    done = subprocess.run(
        ["sh", "-ec", commands], cwd="repo", env=env, capture_output=True, text=True
    )
    return commits, done


@pytest.mark.parametrize(
    ("untestable", "complaint"),
    [(DOES_NOT_BUILD, "SyntaxError"), (DOES_NOT_START, "a_module_that_is_absent")],
)
def test_it_finds_the_commit_past_one_that_cannot_be_tested(recipe, untestable, complaint):
    # Git tries the middle first. Taken for bad, that commit would be blamed.
    commits, done = bisect(recipe, [GOOD, GOOD, untestable, GOOD, BAD, BAD])
    assert complaint in done.stdout + done.stderr
    assert re.search(rf"{commits[4]} is the first '?bad'? commit", done.stdout), done.stdout


def test_a_mistake_in_the_command_blames_no_commit(recipe):
    Path("minimal.yaml").unlink()
    _, done = bisect(recipe, [GOOD, GOOD, BAD])
    assert done.returncode
    assert "minimal.yaml: No such" in done.stderr
    assert "is the first" not in done.stdout
