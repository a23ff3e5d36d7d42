"""The version that each TFLite op must state, as TFLite's op_version.cc assigns it."""

# For each op, conditions on its operands with their versions. The first that holds counts, and an
# op for which none does has version 1. A condition is an element type, or a least rank.
_POOL = (("int16", 3), ("int8", 2))
_PAD = (("bool", 5), (5, 4), ("int16", 3), ("int8", 2))
_VERSIONS: dict[str, tuple[tuple[str | int, int], ...]] = {
    "AVERAGE_POOL_2D": _POOL,
    "MAX_POOL_2D": _POOL,
    "PAD": _PAD,
    "PADV2": _PAD,
    "SLICE": (("uint32", 6), (5, 5), ("int16", 4), ("int8", 2)),
    "CAST": (
        ("bfloat16", 7),
        ("float64", 5),
        ("float16", 5),
        ("uint16", 4),
        ("int8", 3),
        ("uint32", 2),
    ),
    "STRIDED_SLICE": (("uint32", 7), (5, 4), ("bool", 3), ("int8", 2)),
    "TRANSPOSE": ((7, 8), ("bfloat16", 8), (6, 6), ("int16", 5), (5, 4), ("bool", 3), ("int8", 2)),
    "REVERSE_V2": (("int8", 3), ("bool", 2)),
    "BROADCAST_TO": (("int8", 3), ("int16", 3), (0, 2)),
    "DIV": ((5, 2),),
    "MAXIMUM": ((5, 3),),
    "SUB": ((5, 3),),
}


def version_of(opcode: str, dtypes: set[str], rank: int) -> int:
    """`dtypes` are those of the op's first input and of its result."""
    for condition, version in _VERSIONS.get(opcode, ()):
        if rank >= condition if isinstance(condition, int) else condition in dtypes:
            return version
    return 1
