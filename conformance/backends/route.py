"""What a backend can do, and how its framework is installed."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from packaging.version import Version

from conformance.generators.program import Generator
from conformance.spec.differences import Kind

Options = Mapping[str, object]


@dataclass(frozen=True)
class Installation:
    distribution: str  # the one whose release `NAME==RELEASE` chooses
    extras: str = ""  # such as [cpu]
    same_release: tuple[str, ...] = ()  # distributions that must have that release too
    companions: tuple[str, ...] = ()  # further requirements
    # For releases below a given one: pins that their own metadata lacks.
    pins_below: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    def requirements(self, release: str = "") -> list[str]:
        pin = f"=={release}" if release else ""
        pinned = [name + pin for name in (self.distribution + self.extras, *self.same_release)]
        requirements = [*pinned, *self.companions]
        for bound, pins in self.pins_below.items():
            if release and Version(release) < Version(bound):
                requirements += pins
        return requirements


@dataclass(frozen=True, eq=False, kw_only=True)
class Route:
    """One way through a framework: a generator's program, run by a runtime.

    A key of `limits` or `not_tried` is a condition, and its value is the reason that users see.
    What the format cannot express is no limit of the route: the generator says that.
    """

    name: str
    summary: str
    generator: Generator
    runtime: str  # a module below conformance.backends; it is named, as only workers may import it
    installation: Installation | None = None  # None for the user's own code
    options: Options = field(default_factory=dict)  # passed to the runtime; users may set text ones

    # What the framework refuses in plain words, as benchmarks/lifted_limits.py checks.
    limits: Mapping[str, str] = field(default_factory=dict)
    # The same, where only its error can tell: a part of the message, and the reason.
    refusals: Mapping[str, str] = field(default_factory=dict)
    # What would cost too much, or would never reach the framework under test.
    not_tried: Mapping[str, str] = field(default_factory=dict)

    # It quantizes to int8 for each case's own data, and so it is judged in steps of a scale.
    calibrated: bool = False
    tolerated: Collection[Kind] = ()  # the user has said that it departs in these ways on purpose

    batch: int = 1  # programs to a compile
    unbatched: str = ""  # a condition under which a program is compiled alone all the same
    verifies_only: str = ""  # a condition under which a program is verified and not run
