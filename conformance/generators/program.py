"""What a generator is, and what it gives."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from conformance.spec.conditions import first_reason
from conformance.spec.op import Op

# A valid op with its types written out may have dynamic sizes, or a body that computes nothing.
NEEDS_A_VERIFIER = {"signature, not invalid": "only a verifier takes a written-out signature"}


@dataclass(frozen=True)
class Program:
    """It is called with the layer's arguments, and returns its results."""

    source: str | bytes
    suffix: str
    route: str  # the ops that it really holds


@dataclass(frozen=True)
class Unsupported:
    reason: str
    by_framework: bool = False  # and not a case that we cannot write, or do not try


@dataclass(frozen=True, eq=False)
class Generator:
    """Writes ops in one format."""

    write: Callable[[Op], Program]
    # The conditions under which it cannot, with the reasons. Every route in the format has these.
    cannot_express: Mapping[str, str] = field(default_factory=dict)

    def generate(self, op: Op) -> Program | Unsupported:
        reason = first_reason(self.cannot_express, op)
        return Unsupported(reason) if reason else self.write(op)
