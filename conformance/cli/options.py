"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Paths = Annotated[
    list[Path] | None,
    Argument(help="Case files or folders. Default: the shipped corpus.", metavar="[PATH]..."),
]
Backends = Annotated[
    list[str] | None,
    Option(
        "--backend",
        "-b",
        help="A name, `all`, NAME==RELEASE, FILE.py:FUNCTION or COMMAND.yaml. Repeatable.",
    ),
]
Out = Annotated[Path | None, Option(help="The run's folder. Default: a new one in reports/.")]
Names = Annotated[
    list[str] | None, Option("--name", "-k", help="Only cases whose name contains or matches this.")
]
Tags = Annotated[list[str] | None, Option("--tag", help="Only cases with this tag.")]
Where = Annotated[str, Option(help="Only cases that meet a condition, such as 'max, padding'.")]
Timeout = Annotated[float, Option(help="Seconds allowed for one compile or one call.")]
Jobs = Annotated[
    int | None, Option("--jobs", "-j", help="Workers at a time. Default: one for each core.")
]
Memory = Annotated[
    float | None, Option(help="GiB allowed for one worker. Default: a share of the machine's.")
]
Stock = Annotated[
    bool, Option("--stock", help="One case to a compile, with the framework's stock settings.")
]
KnownIssues = Annotated[
    list[str] | None, Option("--known-issues", help="A file of your own known issues. Repeatable.")
]
NoKnownIssues = Annotated[
    bool, Option("--no-known-issues", help="Ignore the shipped known issues.")
]
ShrinkTime = Annotated[float, Option(help="Seconds for shrinking each backend's new failures.")]
Shard = Annotated[
    str | None, Option(help="Run part I of N; `merge` joins the parts.", metavar="I/N")
]
Dask = Annotated[
    str | None, Option(help="Run on the Dask scheduler at this address.", metavar="ADDRESS")
]
Baseline = Annotated[
    str | None, Option(help="An earlier run's folder, to report what changed.", metavar="DIR")
]
Folder = Annotated[Path, Argument(help="A run's folder.")]
