"""What a reader finds in a file."""

from dataclasses import dataclass, field

from conformance.spec.dtypes import Array


@dataclass
class Found:
    """One op: the keys of its case and any values, or the reason why it has no case."""

    where: str
    fields: dict[str, object] = field(default_factory=dict)
    inputs: list[Array | None] = field(default_factory=list)
    expected: dict[int, Array] = field(default_factory=dict)  # by result
    obstacle: str = ""


@dataclass(frozen=True)
class Unreadable:
    """A file, or a part of one, that could not be parsed."""

    cause: str
    line: int | None = None


Finds = list[Found | Unreadable]
