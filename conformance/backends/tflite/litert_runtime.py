"""LiteRT's interpreter."""

from __future__ import annotations

from importlib.metadata import version

from ai_edge_litert.interpreter import Interpreter, OpResolverType

from conformance.backends.tflite.interpreter import prepare
from conformance.backends.worker_side import Arrays, Run


def start(delegates: str = "on") -> str:
    return version("ai-edge-litert")


def load(program: bytes, arguments: Arrays, delegates: str = "on") -> Run:
    return prepare(Interpreter, OpResolverType, program, delegates)
