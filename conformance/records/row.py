"""A row of results.jsonl: what came of one case on one backend."""

from enum import StrEnum
from typing import Any

from msgspec import Struct

from conformance.spec.differences import Difference, Kind
from conformance.spec.verdict import Status


class Stage(StrEnum):
    """What a worker was doing when it failed."""

    COMPILE = "compile"
    RUN = "run"
    BATCH = "batch"


class Death(StrEnum):
    """How a worker's process ended."""

    SIGNAL = "signal"
    EXIT = "exit"
    QUIET_EXIT = "quiet_exit"  # with status 0, as if all were well
    MEMORY_LIMIT = "memory_limit"
    TIME_LIMIT = "time_limit"


class Row(Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    """What came of one case on one backend. A key with a default is left out when it has it."""

    case: str
    id: str
    backend: str
    target: str
    version: str
    status: Status
    route: str
    known_issue: str | None
    invalid: str | None

    # The op in full. With several operands, `dtype`, `reducer` and `init` are lists.
    dtype: str | list[str]
    shape: list[int]
    reducer: str | list[str]
    init: str | list[str]
    window_dimensions: list[int]
    window_strides: list[int]
    base_dilations: list[int]
    window_dilations: list[int]
    padding: list[list[int] | int]
    features: str
    count_include_pad: bool | None = None
    overhang: list[int] | None = None
    quantization: dict[str, float | int] | None = None
    before: list[dict[str, Any]] | None = None
    derivative: str | None = None
    dynamic: list[int] | None = None
    sharded: dict[str, int] | None = None

    excused: bool = False  # `known_issue` keeps this failure from failing the run
    fuzz: bool = False
    exact: bool = False
    as_int8: bool = False  # it was judged in steps of an int8 scale
    declined: bool = False  # it is unsupported because the framework itself refuses it
    bad_result: bool = False  # the error is ours, about what the backend gave or overwrote
    detail: str = ""
    stage: Stage | None = None
    death: Death | None = None
    signal: str = ""
    stderr: str = ""
    on_valid_twin: bool = False
    at_shape: list[int] | None = None  # the row is about this other size of the dynamic axes

    # How a result is wrong, and its first wrong or divergent element.
    kind: Kind | None = None
    differences: tuple[Difference, ...] = ()
    operand: int = 0
    expected: str = ""
    actual: str = ""
    allowed: str = ""
    index: list[int] | None = None
    outputs: tuple[str, ...] = ()  # each result's bytes, in base64

    @property
    def failed(self) -> bool:
        return self.status.is_failure

    @property
    def what_happened(self) -> str:
        """One line for a person."""
        resized = f"on the shape {self.at_shape}, " if self.at_shape else ""
        return resized + self._symptom

    @property
    def _symptom(self) -> str:
        if not self.expected:
            lines = [main_line(self.detail), main_line(self.stderr)]
            text = ": ".join(line for line in lines if line)[:400]
            return f"{text} (even once the case is made valid)" if self.on_valid_twin else text
        which = f"result {self.operand} " if self.operand else ""
        if self.index is None:
            return f"{which}has {self.kind} {self.actual}, not {self.expected}"
        authority = "applying init" if self.kind == Kind.INIT else "the spec"
        text = f"{which}at {self.index}: {self.actual}, where {authority} gives {self.allowed}"
        return f"{text} ({self.detail})" if self.detail else text


def main_line(message: str) -> str:
    """The line of a framework's message that says what went wrong."""
    lines = [line.strip() for line in message.splitlines() if line.strip()]
    for line in lines:
        if "error: " in line:
            return line.partition("error: ")[2]
    return lines[0] if lines else ""
