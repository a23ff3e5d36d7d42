"""A YAML file that describes a user's backend: a command, or a function."""

import re
import shlex
from dataclasses import replace
from pathlib import Path

from conformance.backends.backend import Backend, Choice, digest_of
from conformance.backends.paths import find_interpreter, users_path
from conformance.backends.route import Route
from conformance.backends.user.routes import FORMATS, command_route, function_route
from conformance.errors import InputError, unknown
from conformance.spec.conditions import Condition
from conformance.spec.differences import Kind, tolerated_kinds
from conformance.suite import document
from conformance.suite.document import Node, Nodes

_SHARED_KEYS = ("name", "env", "limits", "version", "tolerate", "files")
_OF_A_COMMAND = ("command", "format")
_OF_A_FUNCTION = ("function", "takes", "layout", "python")
_PLACEHOLDERS = ("program", "inputs", "outputs")


def read_backend(file: Path) -> Backend:
    """Paths in the file count from its own folder."""
    root, folder = document.read_one(file, "backend")["backend"], file.absolute().parent
    is_function = "function" in root.fields("backend")
    nodes = root.fields(
        "backend", _SHARED_KEYS + (_OF_A_FUNCTION if is_function else _OF_A_COMMAND)
    )
    env = _environment(nodes["env"]) if "env" in nodes else {}
    listed = nodes["files"].one_or_more("files") if "files" in nodes else []
    files = [file, *(_existing(node, folder, node.text("a file")) for node in listed)]
    choice = Choice(spec=str(file.absolute()))
    if is_function:
        route = _function(nodes, folder)
        files.append(Path(str(route.options["path"])))
        python = _interpreter(nodes["python"], folder) if "python" in nodes else ""
        choice = replace(choice, python=python, env=env, name=route.name)
    else:
        route = _command(root, nodes, folder, env)
    limits = _limits(nodes["limits"]) if "limits" in nodes else {}
    tolerated = _tolerated(nodes["tolerate"]) if "tolerate" in nodes else []
    route = replace(route, limits=limits, tolerated=tolerated)
    return Backend(route, replace(choice, digest=digest_of(files)))


def _texts(nodes: Nodes, *keys: str) -> dict[str, str]:
    return {key: nodes[key].text(key) for key in keys if key in nodes}


def _existing(node: Node, folder: Path, name: str) -> Path:
    if not (path := folder / users_path(name)).is_file():
        raise node.error(f"{path}: no such file")
    return path


def _interpreter(node: Node, folder: Path) -> str:
    with node.blamed():
        return find_interpreter(node.text("python"), folder)


def _function(nodes: Nodes, folder: Path) -> Route:
    node = nodes["function"]
    file, _, function = node.text("function").rpartition(":")
    if not file.endswith(".py") or not function.isidentifier():
        raise node.error("write the function as FILE.py:NAME")
    with nodes.get("takes", node).blamed():
        settings = _texts(nodes, "takes", "layout", "version")
        route = function_route(_existing(node, folder, file), function, **settings)
    return replace(route, name=nodes["name"].text("name") if "name" in nodes else function)


def _command(root: Node, nodes: Nodes, folder: Path, env: dict[str, str]) -> Route:
    if "command" not in nodes:
        raise root.error("the backend has no `command` or `function`")
    for key in ("name", "format"):
        if key not in nodes:
            raise root.error(f"the backend has no `{key}`")
    form, version = nodes["format"].word("format", FORMATS), _texts(nodes, "version").get("version")
    words = _words(nodes["command"])
    return command_route(nodes["name"].text("name"), form, words, folder, env, version or "")


def _tolerated(node: Node) -> list[Kind]:
    words = [item.text("a kind") for item in node.one_or_more("tolerate")]
    try:
        return tolerated_kinds(words)
    except InputError as error:
        raise node.error(str(error).removeprefix("--")) from None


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
    variables = {}
    for name, value in node.fields("env").items():
        variables[name] = "" if value.value == "" else value.text(name)
        if "=" in name:
            raise value.error(f"{name!r} is no name of a variable; write NAME: VALUE")
        if "\0" in name + variables[name]:
            raise value.error("a variable cannot hold a zero byte")
    return variables


def _limits(node: Node) -> dict[str, str]:
    limits = {}
    for condition, reason in node.fields("limits").items():
        with reason.blamed():
            Condition(condition)
        limits[condition] = reason.text("the reason")
    return limits
