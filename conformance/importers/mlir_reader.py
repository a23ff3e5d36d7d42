"""Finds the windows in MLIR and in jax.export files, with MLIR's parser. It runs isolated."""

import re
import struct
from collections.abc import Sequence
from typing import Any

from jaxlib.mlir import ir
from jaxlib.mlir.dialects import stablehlo

from conformance.backends.stablehlo.values import new_context
from conformance.importers import jax_export
from conformance.importers.found import Finds, Unreadable
from conformance.importers.magic import MLIR_MAGIC, is_jax_export
from conformance.importers.mlir_shapes import with_bound_sizes
from conformance.importers.mlir_walk import Walk
from conformance.importers.sizes import Reading, Sizes

_TENSOR = r"tensor<[^<>]*(?:<\w+>)?>"
# Test files use ops of dialects that jaxlib lacks, in a syntax that only those can parse.
_CHECK = re.compile(
    rf"check\.expect_\w+_const[ (]\s*(%[\w#]+),\s*(dense<[^>]*>)\s*:\s*({_TENSOR}).*"
)


def _plain_syntax(text: str) -> str:
    def check(match: re.Match[str]) -> str:
        name = f"%expected{match.start()}"
        constant = f"{name} = stablehlo.constant {match[2]} : {match[3]}"
        return f'{constant} "check.expect"({match[1]}, {name}) : ({match[3]}, {match[3]}) -> ()'

    return _CHECK.sub(check, re.sub(r"util\.unfoldable_constant", "stablehlo.constant", text))


def _parse(source: str | bytes, context: Any) -> Any:
    if isinstance(source, str) and "!quant." in source:
        # jaxlib's parser lacks the quant dialect, but its serializer has it.
        source = stablehlo.serialize_portable_artifact_str(source, stablehlo.get_current_version())
    if isinstance(source, bytes) and b"vhlo" in source:
        return stablehlo.deserialize_portable_artifact(context, source)
    return ir.Module.parse(source, context)


def _pieces(text: str, separator: str) -> list[str]:
    """The text split up, with blank lines in front so that line numbers stay the file's."""
    pieces, line = [], 0
    for piece in re.split(separator, text, flags=re.MULTILINE):
        pieces.append("\n" * line + piece)
        line += piece.count("\n")
    return [piece for piece in pieces if piece.strip()]


def _find(source: str | bytes, context: Any, sizes: Sizes, shapes: Sequence[list[int]]) -> Finds:
    try:
        module = _parse(source, context)
    except (ir.MLIRError, ValueError) as error:
        # One invalid function should not hide the ops of its neighbours.
        functions = _pieces(source, r"^(?=func\.func)") if isinstance(source, str) else []
        if len(functions) > 1 and "call @" not in str(source):
            return [found for piece in functions for found in _find(piece, context, sizes, shapes)]
        diagnostic = re.search(r'error: (?:"-":(\d+):\d+: )?(.*)', str(error))
        line, cause = diagnostic.groups() if diagnostic else (None, str(error))
        return [Unreadable(f"MLIR cannot read it: {cause}"[:200], int(line) if line else None)]
    return list(Walk(with_bound_sizes(module, sizes, shapes), sizes).layers())


def read(content: bytes, sizes: Sizes) -> Reading:
    shapes: list[list[int]] = []
    if is_jax_export(content):
        try:
            content, shapes = jax_export.unpack(content, sizes)
        except (struct.error, TypeError, ValueError, AttributeError) as error:
            return Reading([Unreadable(f"it is cut short or damaged ({error})")], sizes)
    sources: Sequence[str | bytes] = [content]
    if not content.startswith(MLIR_MAGIC):
        sources = _pieces(_plain_syntax(content.decode("utf-8-sig", "replace")), r"^// -{5}\s*?$")
    context = new_context()
    context.allow_unregistered_dialects = True
    with context, ir.Location.unknown():
        finds = [found for source in sources for found in _find(source, context, sizes, shapes)]
    return Reading(finds, sizes)
