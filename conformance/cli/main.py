"""The `conformance` command."""

import gc
import signal
import sys
import warnings
from typing import Annotated

import typer

from conformance.cli import inspecting, running
from conformance.errors import ExitStatus, InputError, StartError, describe_harness_error, printable

app = typer.Typer(
    help="Check reduce_window on JAX, TFLite, TVM, IREE or your own kernel.\n\n"
    "Exit status: 0 green, 1 a failure or a regression, 2 bad input, 3 an incomplete run.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
_COMMANDS = (
    running.run,
    running.check,
    running.fuzz,
    inspecting.cases,
    inspecting.backends,
    inspecting.emit,
    inspecting.import_,
    inspecting.diff,
    inspecting.bisect,
    running.nightly,
    running.resume,
    running.merge,
    running.report,
    inspecting.schema,
)
for command in _COMMANDS:
    app.command(command.__name__.rstrip("_"))(command)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(version("reduce-window-conformance"))
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None: ...


_INTERRUPTED = 130  # what typer exits with


def main() -> None:
    gc.set_threshold(50_000, 20, 100)  # cases and rows live long, and scanning them frees nothing
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    warnings.formatwarning = lambda message, *_, **__: printable(f"warning: {message}\n")
    try:
        app()
    except SystemExit as stop:
        sys.exit(ExitStatus.INCOMPLETE if stop.code == _INTERRUPTED else stop.code)
    except InputError as error:
        _stop(str(error), ExitStatus.BAD_INPUT)
    except (StartError, OSError) as error:
        _stop(str(error), ExitStatus.INCOMPLETE)
    except Exception as error:  # Python would exit 1, which blames a backend
        _stop(describe_harness_error(error), ExitStatus.INCOMPLETE)


def _stop(message: str, status: ExitStatus) -> None:
    print(printable(f"error: {message}"), file=sys.stderr)
    sys.exit(status)
