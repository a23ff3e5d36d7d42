"""Options that several commands share."""

from collections.abc import Callable, Collection
from functools import wraps
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from conformance.errors import InputError
from conformance.records.settings import Settings

Command = Callable[..., None]


def option(metavar: str, help: str, *flags: str) -> Any:
    return Option(*flags, metavar=metavar, help=help)


Paths = Annotated[
    list[Path] | None,
    Argument(help="Case files or folders. Default: the shipped corpus.", metavar="PATH"),
]
Folder = Annotated[Path, Argument(help="A run's folder.")]
Backends = Annotated[
    list[str] | None,
    option(
        "BACKEND",
        "A name, `all`, NAME==RELEASE, NAME,python=PATH, FILE.py:FUNCTION or COMMAND.yaml. "
        "A release is a version, `latest`, `nightly`, a wheel, a URL or any other requirement. "
        "Repeatable. `conformance backends` lists the names and the defaults.",
        "--backend",
        "-b",
    ),
]
Out = Annotated[Path | None, option("DIR", "The run's folder. Default: a new one in reports/.")]
Names = Annotated[
    list[str] | None,
    option("TEXT", "Only cases whose name contains or matches this.", "--name", "-k"),
]
Tags = Annotated[list[str] | None, option("TAG", "Only cases with this tag.", "--tag")]
Where = Annotated[str, option("CONDITION", "Only cases that meet this, such as 'max, padding'.")]
Timeout = Annotated[float, option("SECONDS", "Allowed for one compile or one call.")]
Baseline = Annotated[
    str | None,
    option("DIR", "An earlier run's folder, to report what changed. If absent, a warning says so."),
]
Dims = Annotated[
    list[str] | None,
    option(
        "NAME=SIZE",
        "Bind a dynamic size, which is otherwise 1. For one without a name, give INPUT:AXIS or "
        "AXIS. Repeatable.",
        "--dim",
    ),
]


def parse_dims(written: list[str] | None) -> dict[str, int]:
    """The value of a `Dims` option, as the API takes it."""
    dims: dict[str, int] = {}
    for text in written or ():
        name, _, size = (part.strip() for part in text.rpartition("="))
        if not name or not size.isdecimal() or len(size) > 18:
            raise InputError(f"--dim takes a name and a size, such as b=4, not {text!r}")
        if dims.setdefault(name, int(size)) != int(size):
            raise InputError(f"--dim gives {name!r} two sizes")
    return dims


_SETTINGS = {
    "backends": Backends,
    "timeout": Timeout,
    "jobs": Annotated[
        int | None, option("N", "Workers at a time. Default: one for each core.", "--jobs", "-j")
    ],
    "memory": Annotated[
        float | None, option("GIB", "Allowed for one worker. Default: a share of the machine's.")
    ],
    "stock": Annotated[
        bool, Option("--stock", help="One case to a compile, with the framework's stock settings.")
    ],
    "known_issues": Annotated[
        list[str] | None, option("FILE", "Your own known issues. Repeatable.")
    ],
    "shipped_issues": Annotated[
        bool,
        Option("--shipped-issues/--no-known-issues", help="Use or ignore the shipped rules."),
    ],
    "accept_known": Annotated[
        bool, Option("--accept-known", help="Let the shipped rules excuse your own cases too.")
    ],
    "tolerate": Annotated[
        list[str] | None,
        option("KINDS", "Call these mismatches divergent: nan, infinity, zero_sign, init."),
    ],
    "strict": Annotated[bool, Option("--strict", help="Fail on divergent results too.")],
    "shrink_time": Annotated[
        float, option("SECONDS", "Allowed for shrinking each backend's new failures.")
    ],
    "shard": Annotated[str | None, option("I/N", "Run part I of N, to be joined afterwards.")],
    "dask": Annotated[str | None, option("ADDRESS", "Run on the Dask scheduler at this address.")],
    "baseline": Baseline,
}


def with_settings(but: Collection[str] = ()) -> Callable[[Command], Command]:
    """Give a command an option for each setting but some.

    Typer makes options from a function's signature. So the wrapper shows it one parameter for each
    setting, and passes their values on as the command's first argument, a `Settings`.
    """
    names = [name for name in _SETTINGS if name not in but]

    def decorate(command: Command) -> Command:
        @wraps(command)
        def configured(**values: Any) -> None:
            given = {name: value for name in names if (value := values.pop(name)) is not None}
            command(Settings(**given), **values)

        _, *its_parameters = signature(command).parameters.values()
        options = [
            Parameter(
                name,
                Parameter.KEYWORD_ONLY,
                default=getattr(Settings, name, None),
                annotation=_SETTINGS[name],
            )
            for name in names
        ]
        vars(configured)["__signature__"] = Signature([*its_parameters, *options])
        return configured

    return decorate
