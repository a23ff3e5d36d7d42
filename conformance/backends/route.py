"""What a backend can do, and how its framework is installed."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from urllib.parse import unquote, urlparse

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name, parse_wheel_filename
from packaging.version import Version

from conformance.backends.scripting import Scripting
from conformance.generators.program import Generator
from conformance.spec.differences import Kind

Options = Mapping[str, object]


def pinned_version(pin: Requirement) -> Version | None:
    """That of `NAME==VERSION` or of a wheel. A source's address does not say."""
    if pin.url:
        file = unquote(urlparse(pin.url).path).rpartition("/")[2]
        return parse_wheel_filename(file)[1] if file.endswith(".whl") else None
    return next((Version(specifier.version) for specifier in pin.specifier), None)


@dataclass(frozen=True)
class Installation:
    distribution: str  # the one whose release `NAME==RELEASE` chooses
    extras: Mapping[str, str] = field(default_factory=dict)  # the one that each platform needs
    same_release: tuple[str, ...] = ()  # distributions that must have that release too
    companions: tuple[str, ...] = ()  # further requirements
    # For releases below a given one: pins that their own metadata lacks.
    pins_below: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    def requirements(self, pins: Sequence[Requirement], platform: str) -> list[str]:
        """The pins, each of one version or one file, and what the backend needs with them.

        The distribution is not added to pins that lack it: they may hold it under another name,
        such as tf-nightly, and the two would overwrite each other.
        """
        others = {str(canonicalize_name(pin.name)): pin for pin in pins}
        if not (main := others.pop(self.distribution, None)):
            return [*map(str, pins), *self.companions]
        main, version = Requirement(str(main)), pinned_version(main)
        if not main.extras and platform in self.extras:
            main.extras = {self.extras[platform]}
        same = f"=={version}" if version else ""
        requirements = [str(main), *map(str, others.values())]
        requirements += [name + same for name in self.same_release if name not in others]
        requirements += self.companions
        for bound, old_pins in self.pins_below.items():
            if version and version < Version(bound):
                requirements += old_pins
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
    scripting: Scripting  # what the runtime does, as lines of a reproducer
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
