"""The routes to a user's function, and to a command that a YAML file describes."""

import re
import shlex
from pathlib import Path

from conformance.backends.route import Route
from conformance.errors import unknown
from conformance.generators import function_source, mlir_text, tflite_model
from conformance.spec.conditions import Condition
from conformance.suite import document
from conformance.suite.document import Node

FORMATS = {
    "stablehlo": mlir_text.RUNNABLE,
    "tflite": tflite_model.BUILTIN,
    "tflite-stablehlo": tflite_model.STABLEHLO,
}
_PLACEHOLDERS = ("program", "inputs", "outputs")


def function_route(file: Path, name: str) -> Route:
    return Route(
        name=name,
        summary="a Python function",
        generator=function_source.CALL,
        runtime="user.function_runtime",
        options={"path": str(file), "name": name},
        probed=True,
    )


def command_route(file: Path) -> Route:
    root = document.read_one(file, "backend")["backend"]
    nodes = root.fields("backend", ("name", "format", "command", "env", "limits", "version"))
    for key in ("name", "format", "command"):
        if key not in nodes:
            raise root.error(f"the backend has no `{key}`")
    return Route(
        name=nodes["name"].text("name"),
        summary="a command",
        generator=FORMATS[nodes["format"].word("format", FORMATS)],
        runtime="user.command_runtime",
        options={
            "command": _words(nodes["command"]),
            "folder": str(file.absolute().parent),
            "env": _environment(nodes["env"]) if "env" in nodes else {},
            "version": nodes["version"].text("version") if "version" in nodes else "",
        },
        limits=_limits(nodes["limits"]) if "limits" in nodes else {},
    )


def _words(command: Node) -> list[str]:
    if command.is_list:
        what = "each word of the command (quote {program} and the like)"
        words = [word.text(what) for word in command.one_or_more("command")]
    else:
        with command.blamed():
            words = shlex.split(command.text("command"))
    for word in words:
        for name in re.findall(r"(?<!\$)\{(\w+)\}", word):
            if name not in _PLACEHOLDERS:
                raise command.error(unknown("placeholder", name, _PLACEHOLDERS))
            if name == "inputs" and word != "{inputs}":
                raise command.error("{inputs} may become several paths, so it must stand alone")
    return words


def _environment(node: Node) -> dict[str, str]:
    variables = node.fields("env").items()
    return {name: "" if value.value == "" else value.text(name) for name, value in variables}


def _limits(node: Node) -> dict[str, str]:
    limits = {}
    for condition, reason in node.fields("limits").items():
        with reason.blamed():
            Condition(condition)
        limits[condition] = reason.text("the reason")
    return limits
