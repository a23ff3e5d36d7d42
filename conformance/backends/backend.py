"""A backend is a generator paired with a runtime."""

import pkgutil
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from conformance.generators.program import Program
from conformance.spec.conditions import Condition
from conformance.spec.features import op_features
from conformance.spec.op import Op


@dataclass(frozen=True, eq=False)
class Backend:
    name: str
    summary: str
    generator: str  # `module:function` in conformance.generators, imported when first needed
    runtime: str  # a module in conformance.backends.runtimes
    packages: tuple[str, ...] = ()  # what to install; "{}" stands for "==VERSION"
    limits: dict[str, str] = field(default_factory=dict)  # condition: why it cannot be run
    refusals: dict[str, str] = field(default_factory=dict)  # part of an error: the stated limit
    options: Mapping[str, Any] = field(default_factory=dict)  # passed to the runtime
    batch: int = 1  # programs to a compile
    unbatched: str = ""  # a condition under which a program is compiled alone all the same
    verifies_only: str = ""  # a condition under which a program is verified and not run
    probed: bool = False  # it refuses case by case, and quickly, so the fuzzer asks beforehand
    # What the user chose: a release, or an interpreter that has the framework.
    release: str = ""
    python: str = ""
    digest: str = ""  # of the user's file
    spec: str = ""  # the text that selects this backend from any folder

    @property
    def label(self) -> str:
        """Tells apart the backends of one run."""
        label = self.name
        if self.release:
            label += f"=={self.release}"
        if self.python:
            label += f"@{self.python}"
        return label

    @property
    def built_in(self) -> bool:
        """Whether it is a framework from the table, and not a user's function or command."""
        return bool(self.packages)

    @property
    def family(self) -> str:
        """The name without options, as known issues use it."""
        return self.name.partition(",")[0]

    def generate(self, op: Op) -> Program:
        program: Program = pkgutil.resolve_name(f"conformance.generators.{self.generator}")(op)
        return program

    def limit_on(self, op: Op) -> str | None:
        """The reason why this backend cannot be given the op, if there is one."""
        features = op_features(op)
        limits = self.limits.items()
        return next((why for text, why in limits if Condition(text).holds(op, features)), None)

    def may_batch(self, op: Op) -> bool:
        return not (self.unbatched and Condition(self.unbatched).holds(op, op_features(op)))

    def runs(self, op: Op) -> bool:
        return not (self.verifies_only and Condition(self.verifies_only).holds(op, op_features(op)))
