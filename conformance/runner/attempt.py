"""What a backend did with one case, before anything is judged."""

from dataclasses import dataclass, field
from enum import Enum, auto

from conformance.records.row import Death, Stage
from conformance.runner.wire import Reply
from conformance.spec.dtypes import Array


class Ending(Enum):
    RAN = auto()
    VERIFIED = auto()  # accepted by a verifier, and not run
    REFUSED = auto()  # the case is invalid, and the backend takes its valid twin
    UNSUPPORTED = auto()
    RAISED = auto()
    DIED = auto()

    @property
    def accepted(self) -> bool:
        return self in (Ending.RAN, Ending.VERIFIED)


@dataclass(frozen=True)
class Attempt:
    ending: Ending
    route: str = ""
    outputs: list[Array] = field(default_factory=list)
    stage: Stage | None = None
    detail: str = ""
    raised: Reply | None = None  # the kind of exception
    death: Death | None = None
    signal: str = ""
    stderr: str = ""
    process: str = ""  # the worker, if the case had a compile to itself there
    declined: bool = False  # it is the framework itself that does not support the case
    at_other_sizes: tuple["Attempt", ...] = ()  # of the same program, for a dynamic axis
    on_valid_twin: bool = False  # the case is invalid, and this is what came of it once mended
