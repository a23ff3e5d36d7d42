"""A release as any requirement: a wheel, a git URL, a nightly build, or one with extras."""

import base64
import os
import shutil
import subprocess
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from helpers import COMMAND, cli, read_json, rows, write
from packaging.requirements import Requirement
from repositories import commit, git

from conformance.api.nightly import read_matrix
from conformance.backends.choose import resolve
from conformance.errors import InputError, StartError
from conformance.runner.pinning import pins_of
from conformance.triage.diff import pair_targets

ONE = "cases: [{name: one, data: [1], reducer: max, window_dimensions: [1]}]"
ADAPTER = """\
import mylib
__version__ = "1.0"
def f(inputs, **_):
    return [inputs[0] * mylib.FACTOR]
"""
PASSWORD = "s3cret"


def wheel(folder, version="1.0", factor=1, name="mylib"):
    Path(folder).mkdir(exist_ok=True)
    path, info = Path(folder, f"{name}-{version}-py3-none-any.whl"), f"{name}-{version}.dist-info"
    with zipfile.ZipFile(path, "w") as archive:
        for file, text in {
            f"{name}.py": f"FACTOR = {factor}",
            f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n",
            f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
            f"{info}/RECORD": "",
        }.items():
            archive.writestr(zipfile.ZipInfo(file), text)  # undated, so equal wheels are the same
    return path


def pins(release, distribution="mylib"):
    return pins_of(resolve(f"jax=={release}").choice.release, distribution)


@pytest.fixture
def own_backend(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("CONFORMANCE_CACHE", str(tmp_path_factory.getbasetemp() / "environments"))
    write(Path("one.yaml"), ONE)
    write(Path("adapter.py"), ADAPTER)


@pytest.fixture
def no_index(monkeypatch):
    Path("links").mkdir()
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(Path("links").absolute()))


@pytest.fixture
def private_server(tmp_path):
    """The address of the test's folder, which is served to whoever has the password."""

    class Private(SimpleHTTPRequestHandler):
        def send_head(self):
            login = base64.b64encode(f"me:{PASSWORD}".encode()).decode()
            if self.headers["Authorization"] == f"Basic {login}":
                return super().send_head()
            return self.send_error(401)

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Private, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.parametrize(
    ("spec", "target", "requirements"),
    [
        ("JAX==Latest", "jax==latest", []),
        ("jax[cuda12,k8s]==0.10.2", "jax==jax[cuda12,k8s]==0.10.2", ["jax[cuda12,k8s]==0.10.2"]),
        ("jax==jax[cuda12]==0.10.2", "jax==jax[cuda12]==0.10.2", ["jax[cuda12]==0.10.2"]),
        ("tflite>=2,<3,name=t", "t==tensorflow>=2,<3", ["tensorflow<3,>=2"]),
        ("tflite==tf-nightly", "tflite==tf-nightly", ["tf-nightly"]),
        ("jax==1 + Out/L.whl", "jax==1 + Out/L.whl", ["jax==1", "HERE/Out/L.whl"]),
        ("jax @ a.whl", "jax==jax @ a.whl", ["jax @ HERE/a.whl"]),
        ("jax==git+ssh://git@h/R@B", "jax==git+ssh://git@h/R@B", ["git+ssh://git@h/R@B"]),
        ("jax==https://u:${T}@h/w", "jax==https://u:${T}@h/w", ["https://u:${T}@h/w"]),
    ],
)
def test_what_a_release_is_called_and_asks_for(spec, target, requirements, monkeypatch):
    backend, here = resolve(spec), Path.cwd().as_uri()
    monkeypatch.chdir("/")
    for same in backend, resolve(backend.choice.spec):
        assert same.target == target
        assert [r.replace(here, "HERE") for r in same.choice.release.requirements] == requirements


@pytest.mark.parametrize(
    ("spec", "pinned", "expected"),
    [
        ("jax", "jax==0.10.2", "jax[cpu]==0.10.2"),
        ("jax,platform=cuda", "jax==0.10.2", "jax[cuda12]==0.10.2"),
        ("jax,platform=cuda", "jax[cuda13]==0.10.2", "jax[cuda13]==0.10.2"),
        ("jax,platform=cuda", "jax @ git+file:///r@1", "jax[cuda12] @ git+file:///r@1"),
        ("jax", "jax==0.4.20", "jax[cpu]==0.4.20|numpy<2|scipy<1.13"),
        ("tflite", "tf-nightly==3", "tf-nightly==3|numpy<2.6"),
        ("iree", "iree_base_compiler==3", "iree_base_compiler==3|iree-base-runtime==3"),
        ("iree", "iree-base-compiler==3|iree-base-runtime==4", None),
    ],
)
def test_what_is_installed(spec, pinned, expected):
    requirements = resolve(spec).requirements(list(map(Requirement, pinned.split("|"))))
    assert requirements == (expected or pinned).split("|")


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("jax==lastest", "is not a version"),
        ("jax==", "is not a version"),
        ("jax==latest + jaxlib", "cannot be joined"),
        ("jax==--index-url=http://h/", "is not a requirement"),
        ("jax==1,release=2", "has a release already"),
        ("adapter.py:f,release=1.0", "names its package"),
        (f"jax==https://me:{PASSWORD}@h/a.whl,platfrom=cuda", "unknown option"),
        (f"git+https://me:{PASSWORD}@h/jax", "unknown backend"),
    ],
)
def test_a_mistaken_release(spec, message, own_backend):
    with pytest.raises(InputError, match=message) as refusal:
        resolve(spec)
    assert PASSWORD not in str(refusal.value)


def test_a_new_wheel_is_compared_with_the_one_that_it_replaces():
    old, new = (resolve(f"jax==dist/jax-{n}-py3-none-any.whl").target for n in (1, 2))
    assert pair_targets(["jax==0.10.2", old], ["jax==0.10.2", new])[old] == new


def test_the_matrix_keeps_case_and_counts_paths_from_its_folder():
    Path("ci/venv").mkdir(parents=True)
    Path("ci/venv/python").symlink_to(COMMAND[0])
    entries = (
        f"  a: {{backends: jax, releases: [Out/A.whl, 'https://me:{PASSWORD}@h/B.whl']}}\n"
        "  b: {backends: [tvm,python=venv/python]}\n  c: {backends: all}\n"
    )
    cells = read_matrix(write(Path("ci/nightly.yaml"), f"matrix:\n{entries}")).cells
    assert list(cells) == ["a==Out/A.whl", "a==https://h/B.whl", "b", "c"]
    release = resolve(cells["a==Out/A.whl"][0]).choice.release
    assert release.requirements == (Path("ci/Out/A.whl").absolute().as_uri(),)
    assert resolve(cells["b"][0]).choice.python == str(Path("ci/venv/python").absolute())
    assert {"jax", "iree"} < {resolve(spec).target for spec in cells["c"]}

    write(Path("ci/nightly.yaml"), "matrix:\n  a:\n    backends: jax\n    releases: newest\n")
    with pytest.raises(InputError, match=r"nightly.yaml:4.*'newest' is not a version"):
        read_matrix(Path("ci/nightly.yaml"))


def test_a_nightly_build(no_index):
    wheel("links", "1.0")
    with pytest.warns(UserWarning, match="no nightly build of mylib after 1.0"):
        pins("nightly")
    wheel("links", "1.1.dev5")
    assert str(pins("latest")[0].requirement) == "mylib==1.0"
    (before,) = pins("nightly")
    assert str(before.requirement) == "mylib==1.1.dev5"
    wheel("links", "1.1.dev5", factor=2)
    assert pins("1.1.dev5")[0].content != before.content


def test_what_cannot_be_a_release_says_why(no_index):
    for release, why in {"./links": "is a folder", "https://${UNSET_ONE}@h/a": "UNSET_ONE"}.items():
        with pytest.raises(StartError, match=why):
            pins(release)


def test_a_branch_that_moves_and_needs_a_password(private_server, no_index, monkeypatch):
    project = '[project]\nname = "mylib"\nversion = "1.0"\n'
    Path("spy").mkdir()
    log = Path("commands").absolute()
    spy = f'#!/bin/sh\necho "$@" >> "{log}"\nexec "{shutil.which("git")}" "$@"\n'
    write(Path("spy/git"), spy).chmod(0o755)
    monkeypatch.setenv("PATH", f"{Path('spy').absolute()}:{os.environ['PATH']}")
    monkeypatch.setenv("UV_CACHE_DIR", str(Path("uv").absolute()))
    for night in "12":
        head = commit("repo", {"pyproject.toml": project, "night": night})
        git("repo", "update-server-info")
        (pin,) = pins(f"git+http://me:{PASSWORD}@{private_server}/repo/.git@main")
        assert (pin.name, pin.content) == ("mylib", head)
    assert "fetch" in log.read_text()
    assert PASSWORD not in log.read_text()


def test_a_rebuilt_wheel(own_backend):
    def run(out, *options):
        backend = "adapter.py:f,release=dist/mylib-1.0-py3-none-any.whl"
        return ["run", "one.yaml", "-b", backend, "--shrink-time=0", "--out", out, *options]

    wheel("dist")
    racing = [subprocess.Popen([*COMMAND, *run(f"part{n}", f"--shard={n}/2")]) for n in (1, 2)]
    assert [process.wait() for process in racing] == [0, 0]
    cli("merge", "part1", "part2", "--out", "old", status=0)

    wheel("dist", factor=2)
    assert "one: pass -> mismatch" in cli(*run("new", "--baseline=old"), status=1).stdout
    assert rows("new")[0]["backend"] == "f"
    assert "was 1.0+" in cli("resume", Path("part1").absolute(), cwd="/", status=2).stderr
    cli(*run("later", "--shard=2/2"))
    assert "the shards ran" in cli("merge", "part1", "later", status=2).stderr


def test_a_password_reaches_no_file(own_backend, private_server, monkeypatch):
    monkeypatch.setenv("TOKEN", PASSWORD)
    file = wheel("dist", factor=2)
    backends = [
        f"--backend=adapter.py:f,release=http://me:{PASSWORD}@{private_server}/{file}",
        f"--backend=adapter.py:f,release=http://me:${{TOKEN}}@{private_server}/{file}",
        f"--backend=jax==http://me:{PASSWORD}@{private_server}/jax-1-py3-none-any.whl",
    ]
    done = cli("run", "one.yaml", *backends, "--shrink-time=0", "--out", "out", status=3)
    assert [row["status"] for row in rows("out")] == ["mismatch", "mismatch"]
    assert "404" in read_json("out", "run.json")["backends"][2]["failure"]
    written = [path.read_text() for path in Path("out").rglob("*") if path.is_file()]
    assert PASSWORD not in "".join([done.stdout, done.stderr, *written])


def test_bisect_takes_requirements_in_the_order_given(own_backend):
    releases = [wheel("z"), "absent/mylib-1.0-py3-none-any.whl", wheel("a", factor=2)]
    versions = ",".join(map(str, releases))
    done = cli("bisect", "one.yaml", "-b", "adapter.py:f", "--versions", versions, status=0)
    assert done.stdout.splitlines()[-2:] == [
        f"not ruled out, as they could not be tried: {releases[1]}",
        f"first bad: {releases[2]}",
    ]
    mistaken = cli("bisect", "one.yaml", "-b", "jax", "--versions", "jax[a,b]>1,<2,3x", status=2)
    assert "'3x' is not a version" in mistaken.stderr
