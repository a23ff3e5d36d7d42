"""Which shard a case belongs to."""

import zlib
from collections.abc import Iterable

from conformance.records.settings import Shard
from conformance.suite.case import Case
from conformance.suite.op_fields import op_fields


def in_shard(cases: Iterable[Case], shard: Shard) -> list[Case]:
    """Cases that share a program share a shard."""
    if shard.of == 1:
        return list(cases)
    return [
        case
        for case in cases
        if zlib.crc32(str(op_fields(case.op)).encode()) % shard.of == shard.number - 1
    ]
