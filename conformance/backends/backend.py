"""A backend: a route, as the user has chosen it for a run."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from packaging.requirements import Requirement

from conformance.backends.release import Release
from conformance.backends.route import Options, Route
from conformance.generators.program import Program, Unsupported
from conformance.spec.conditions import Condition, first_reason
from conformance.spec.op import Op, valid_layer


@dataclass(frozen=True, kw_only=True)
class Choice:
    """What follows `-b`, besides the route's name."""

    spec: str = ""  # the text that makes this choice from any folder; it holds no password
    options: Options = field(default_factory=dict)  # those that differ from the route's
    release: Release | None = None
    python: str = ""  # an interpreter that has the framework
    digest: str = ""  # of the user's files
    name: str = ""  # in results, in place of the route's name and options
    env: Mapping[str, str] = field(default_factory=dict)  # of its processes


@dataclass(frozen=True, eq=False)
class Backend:
    route: Route
    choice: Choice = field(default_factory=Choice)

    @property
    def family(self) -> str:
        """The name by which known issues know it, such as `litert`."""
        return self.route.name

    @cached_property
    def name(self) -> str:
        """With its options, such as `litert,delegates=off`."""
        if self.choice.name:
            return self.choice.name
        options = [f"{key}={value}" for key, value in self.choice.options.items()]
        options += [f"env.{key}={value}" for key, value in self.choice.env.items()]
        return ",".join([self.family, *options])

    @cached_property
    def target(self) -> str:
        """Tells apart the backends of one run, such as `jax==0.10.1`."""
        if self.choice.release:
            return f"{self.name}=={self.choice.release.text}"
        is_ambiguous = self.choice.python and not self.choice.name
        return f"{self.name}@{self.choice.python}" if is_ambiguous else self.name

    @property
    def built_in(self) -> bool:
        """Whether it is a framework, and not a user's function or command."""
        return self.route.installation is not None

    @property
    def options(self) -> Options:
        return {**self.route.options, **self.choice.options}

    def requirements(self, pins: Sequence[Requirement] = ()) -> list[str]:
        """What it needs besides NumPy and ml_dtypes. With no pins, any release will do."""
        installation = self.route.installation
        if not installation:
            return list(map(str, pins))
        platform = str(self.options.get("platform", "cpu"))
        return installation.requirements(pins or [Requirement(installation.distribution)], platform)

    @cached_property
    def limits(self) -> dict[str, str]:
        """Every condition under which a case is unsupported, with the reason."""
        route = self.route
        return {**route.not_tried, **route.limits, **route.generator.cannot_express}

    def limit_on(self, op: Op) -> str | None:
        """Why `program` would give no program. This is much quicker to find out."""
        return first_reason(self.limits, op)

    def program(self, op: Op) -> Program | Unsupported:
        if reason := first_reason(self.route.not_tried, op):
            return Unsupported(reason)
        if reason := first_reason(self.route.limits, op):
            return Unsupported(reason, by_framework=True)
        return self.route.generator.generate(op)

    def may_batch(self, op: Op) -> bool:
        layer = valid_layer(op)
        return not (layer.dynamic or layer.sharding or _holds(self.route.unbatched, op))

    def set_up_for(self, op: Op) -> "Backend":
        """A sharded op gets workers with its number of devices, so that no other op sees those."""
        sharding = valid_layer(op).sharding
        if not sharding:
            return self
        return self.variant(f"devices={sharding.devices}", devices=sharding.devices)

    def variant(self, label: str, **options: object) -> "Backend":
        """The backend again, in workers of its own, since those are kept by `spec`."""
        spec, options = f"{self.choice.spec},{label}", {**self.choice.options, **options}
        return Backend(self.route, replace(self.choice, spec=spec, options=options))

    def runs(self, op: Op) -> bool:
        return not _holds(self.route.verifies_only, op)


def _holds(condition: str, op: Op) -> bool:
    return bool(condition) and Condition(condition).holds_for_op(op)


def digest_of(files: Iterable[Path]) -> str:
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:16]
