"""LiteRT's interpreter."""

from __future__ import annotations

from importlib.metadata import version

from ai_edge_litert.interpreter import Interpreter, OpResolverType

from conformance.backends.runtimes.common import Arrays, Run
from conformance.backends.runtimes.interpreter import prepare


def start(delegates: str = "on") -> str:
    return version("ai-edge-litert")


def load(program: bytes, arguments: Arrays, delegates: str = "on") -> Run:
    return prepare(Interpreter, OpResolverType, program, delegates)
