"""Run `nox -l` for the list. Arguments after `--` go to the session's command."""

import nox

nox.options.default_venv_backend = "uv|virtualenv"
nox.options.sessions = ["lint", "types", "tests"]


def install(session: nox.Session, extra: str = "dev") -> None:
    session.install("-c", "constraints.txt", "-e", f".[{extra}]", env={"UV_COMPILE_BYTECODE": "1"})


@nox.session
def tests(session: nox.Session) -> None:
    """The test suite, on the real frameworks."""
    install(session)
    session.run("pytest", *session.posargs)


@nox.session
def lint(session: nox.Session) -> None:
    """Style, and the direction of imports."""
    install(session)
    session.run("ruff", "check", ".")
    session.run("ruff", "format", "--check", ".")
    session.run("lint-imports")


@nox.session
def types(session: nox.Session) -> None:
    """mypy on the package."""
    install(session)
    session.run("mypy")


@nox.session
def conformance(session: nox.Session) -> None:
    """The corpus on every backend."""
    install(session, "all")
    session.run("conformance", "run", *(session.posargs or ["-b", "all"]))


@nox.session
def nightly(session: nox.Session) -> None:
    """The matrix of releases in nightly.yaml."""
    install(session, "dask")
    session.run("conformance", "nightly", *session.posargs)


@nox.session
def benchmarks(session: nox.Session) -> None:
    """One script of benchmarks/, such as `-- scale`. The default is the race against pytest."""
    install(session)
    name, *arguments = session.posargs or ["versus_pytest"]
    session.run("python", f"benchmarks/{name}.py", *arguments)


@nox.session
def faults(session: nox.Session) -> None:
    """Write docs/faults.md from the known issues."""
    install(session)
    session.run("python", "docs/write_faults.py")


@nox.session
def schemas(session: nox.Session) -> None:
    """Write the JSON Schemas in docs/schemas/."""
    install(session)
    for name in ("cases", "row"):
        with open(f"docs/schemas/{name}.json", "w") as file:
            session.run("conformance", "schema", name, stdout=file, stderr=None)
