"""The routes to a user's function and to a user's command."""

from collections.abc import Sequence
from pathlib import Path

from conformance.backends.route import Route
from conformance.backends.user.command_scripts import COMMAND
from conformance.backends.user.function_scripts import function_scripting
from conformance.errors import unknown
from conformance.generators import function_source, mlir_text, pool_call, tflite_model

FORMATS = {
    "stablehlo": mlir_text.RUNNABLE,
    "tflite": tflite_model.BUILTIN,
    "tflite-stablehlo": tflite_model.STABLEHLO,
}
_SIGNATURES = ("window", "pool")


def function_route(
    file: Path, function: str, takes: str = "window", layout: str = "", version: str = ""
) -> Route:
    """ValueError if `takes` and `layout` do not go together."""
    takes, layout = takes.lower(), layout.upper()
    if takes not in _SIGNATURES:
        raise ValueError(unknown("value of `takes`", takes, _SIGNATURES))
    if takes == "pool" and layout not in pool_call.BY_LAYOUT:
        raise ValueError("a function that takes a pool needs a `layout`: NHWC or NCHW")
    if takes != "pool" and layout:
        raise ValueError("only a function that takes a pool has a `layout`")
    return Route(
        name=function,
        summary="a Python function",
        generator=pool_call.BY_LAYOUT[layout] if layout else function_source.CALL,
        runtime="user.function_runtime",
        scripting=function_scripting(layout),
        options={"path": str(file), "name": function, "takes": takes, "version": version},
    )


def command_route(
    name: str, form: str, command: Sequence[str], folder: Path, env: dict[str, str], version: str
) -> Route:
    return Route(
        name=name,
        summary="a command",
        generator=FORMATS[form],
        runtime="user.command_runtime",
        scripting=COMMAND,
        options={"command": list(command), "folder": str(folder), "env": env, "version": version},
    )
