"""Telling formats apart by their bytes."""

import re

MLIR_MAGIC = b"ML\xefR"
_MLIR_TEXT = re.compile(rb"\b(func\.func|stablehlo\.\w|mhlo\.\w)|\bmodule( @\S+)? (attributes )?\{")


def is_tflite(content: bytes) -> bool:
    return content[4:8] == b"TFL3"


def is_jax_export(content: bytes) -> bool:
    """An export is a flatbuffer without an identifier, so it starts with a small offset."""
    return content[2:4] == b"\0\0" and MLIR_MAGIC in content


def is_onnx(content: bytes) -> bool:
    return content[:1] == b"\x08"  # the tag of a ModelProto's first field, its IR version


def is_mlir(content: bytes) -> bool:
    is_text = b"\0" not in content[:1024]
    return content.startswith(MLIR_MAGIC) or (is_text and bool(_MLIR_TEXT.search(content)))
