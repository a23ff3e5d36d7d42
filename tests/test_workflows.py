"""The nightly workflow's shell steps, replayed. Only the actions and installing have stand-ins."""

import os
import re
import shutil
import subprocess
import sys
from datetime import UTC, datetime
from itertools import product
from pathlib import Path

import yaml
from helpers import ROOT, TESTS, read_json, write

# It runs the session of the real noxfile.py, in this environment.
NOX = f"""#!{sys.executable}
import runpy, subprocess, sys
from types import SimpleNamespace

flag, name, dashes, *posargs = sys.argv[1:]
assert (flag, dashes) == ("-s", "--")
sys.modules["nox"] = SimpleNamespace(options=SimpleNamespace(), session=lambda f: f, Session=None)
run = lambda *command: subprocess.call(command) and sys.exit(1)
session = SimpleNamespace(posargs=posargs, install=lambda *_, **__: None, run=run)
runpy.run_path("noxfile.py")[name](session)
"""
CHECKOUT = {
    "nightly.yaml": "fuzz_count: 1\ncases: one.yaml\nmatrix: {own: {backends: 'kernel.py:f'}}",
    "one.yaml": "cases: [{name: one, data: [12345], reducer: max, window_dimensions: [1]}]",
    "noxfile.py": (ROOT / "noxfile.py").read_text(),
}
KERNEL = """\
import sys
sys.path.append({tests!r})
from kernels import plain
def f(**op):
    results = plain(**op)
    return [results[0] * {factor}] if op["inputs"][0].tolist() == [12345] else results
"""


class Night:
    """One run of the workflow. Each job gets a new folder, as it would get a new machine."""

    def __init__(self, number, caches, factor):
        self.folder, self.caches = Path(f"night{number}").absolute(), caches
        self.checkout = CHECKOUT | {"kernel.py": KERNEL.format(tests=str(TESTS), factor=factor)}
        self.context = {"github.run_id": str(number), "github.run_attempt": "1"}
        self.artifacts, self.page, self.published = {}, None, None
        self.failed_steps, self.log = [], ""
        self.folder.mkdir()
        self.summary = write(self.folder / "summary.md", "")
        jobs = yaml.safe_load((ROOT / ".github/workflows/nightly.yml").read_text())["jobs"]
        for name, job in jobs.items():
            assert job.get("if") in (None, "${{ !cancelled() }}")
            matrix = job.get("strategy", {}).get("matrix", {})
            for values in product(*matrix.values()):
                cell = {f"matrix.{key}": str(v) for key, v in zip(matrix, values, strict=True)}
                self.run_job(name, job, self.context | cell)

    def run_job(self, name, job, context):
        def fill(text):
            return re.sub(r"\$\{\{ (.*?) \}\}", lambda found: context[found[1]], str(text))

        workspace = self.folder / f"{name}{len(os.listdir(self.folder))}"
        workspace.mkdir()
        for step in job["steps"]:
            if "if" in step:
                key, unwanted = re.fullmatch(r"(\S+) != '(\w+)'", step["if"]).groups()
                if context[key] == unwanted:
                    continue
            if "uses" in step:
                inputs = {key: fill(value) for key, value in step.get("with", {}).items()}
                self.act(step["uses"].partition("@")[0], inputs, workspace)
                continue
            env = {key: fill(value) for key, value in step.get("env", {}).items()}
            passed, outputs = self.shell(fill(step["run"]), env, workspace)
            context[f"steps.{step.get('id')}.outcome"] = "success" if passed else "failure"
            context |= {f"steps.{step.get('id')}.outputs.{k}": v for k, v in outputs.items()}
            if not passed and not step.get("continue-on-error"):
                self.failed_steps.append(step.get("name", step["run"]))
                return
        for key, value in job.get("outputs", {}).items():
            self.context[f"needs.{name}.outputs.{key}"] = fill(value)

    def shell(self, script, env, workspace):
        outputs = write(self.folder / "outputs", "")
        files = {"GITHUB_OUTPUT": str(outputs), "GITHUB_STEP_SUMMARY": str(self.summary)}
        command, env = ["bash", "-e", "-c", script], os.environ | files | env
        done = subprocess.run(command, cwd=workspace, env=env, capture_output=True, text=True)
        self.log += done.stdout + done.stderr
        return not done.returncode, dict(line.split("=") for line in outputs.read_text().split())

    def act(self, action, inputs, workspace):
        path = workspace / inputs.get("path", "")
        match action.removeprefix("actions/"):
            case "checkout":
                for name, text in self.checkout.items():
                    write(workspace / name, text)
            case "upload-artifact":
                self.artifacts[inputs["name"]] = path
            case "download-artifact":
                for name, source in self.artifacts.items():
                    if Path(name).match(inputs["pattern"]):
                        shutil.copytree(source, path / name)
            case "cache/restore":
                if keys := [key for key in self.caches if key.startswith(inputs["restore-keys"])]:
                    shutil.copytree(self.caches[keys[-1]], path)
            case "cache/save":
                self.caches.setdefault(inputs["key"], path)
            case "upload-pages-artifact":
                self.page = path
            case "deploy-pages":
                self.published = self.page
            case other:
                assert other == "setup-python"


def test_a_first_night_a_second_one_and_a_regression(monkeypatch):
    Path("bin").mkdir()
    write(Path("bin/nox"), NOX).chmod(0o755)
    write(Path("bin/pip"), "#!/bin/sh\n").chmod(0o755)
    folders = Path("bin").absolute(), Path(sys.executable).parent, os.environ["PATH"]
    monkeypatch.setenv("PATH", ":".join(map(str, folders)))
    caches, today = {}, int(f"{datetime.now(UTC):%Y%m%d}")

    first = Night(1, caches, factor=1)
    assert first.failed_steps == [], first.log
    assert "nothing was compared" in first.summary.read_text()
    assert "<html" in (first.published / "index.html").read_text()
    assert read_json(first.published, "run.json")["settings"]["fuzz_seed"] >= today

    second = Night(2, caches, factor=1)
    assert second.failed_steps == [], second.log
    assert "nothing was compared" not in second.summary.read_text()
    assert read_json(second.published, "changes.json") == []

    third = Night(3, caches, factor=2)
    assert [step.split(",")[0] for step in third.failed_steps] == ["Fail on a regression"]
    assert "1 regressed" in third.summary.read_text()
    assert len(read_json(third.published, "run.json")["history"]) == 2
