"""What a reader finds in a file."""

from dataclasses import dataclass, field
from typing import Any

from conformance.spec.dtypes import Array


@dataclass
class Found:
    """One op: its case-file fields and any values, or the reason why it has no case."""

    where: str
    fields: dict[str, Any] = field(default_factory=dict)
    inputs: list[Array | None] = field(default_factory=list)
    expected: dict[int, Array] = field(default_factory=dict)  # by result
    obstacle: str = ""
