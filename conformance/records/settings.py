"""What a run is asked to do. It is stored in run.json, so that the run can be resumed."""

import math
from dataclasses import dataclass, field, replace
from numbers import Real
from pathlib import Path
from typing import NamedTuple

from conformance.errors import InputError


class Shard(NamedTuple):
    number: int  # from 1
    of: int

    def __str__(self) -> str:
        return f"{self.number}/{self.of}"


def _parse_shard(text: str | None) -> Shard:
    number, _, count = str(text or "1/1").partition("/")
    if not (number.isdecimal() and count.isdecimal() and 1 <= int(number) <= int(count)):
        raise InputError(f"--shard takes I/N with I from 1 to N, such as 2/4, not {text!r}")
    return Shard(int(number), int(count))


@dataclass(frozen=True, kw_only=True)
class Settings:
    backends: list[str] = field(default_factory=list)
    timeout: float = 60  # seconds for one compile or one call
    jobs: int | None = None
    memory: float | None = None  # GiB for one worker
    stock: bool = False  # one case to a compile, with the framework's stock settings
    known_issues: list[str] = field(default_factory=list)
    shipped_issues: bool = True
    accept_known: bool = False  # shipped rules also excuse the user's own cases
    tolerate: list[str] = field(default_factory=list)  # kinds of mismatch that are `divergent`
    strict: bool = False  # `divergent` fails the run
    cautions: bool = False  # a mismatch that needs NaN, an infinity or -0 is `divergent`
    shrink_time: float = 30  # seconds for each backend
    shard: str | None = None
    dask: str | None = None
    baseline: str | None = None
    fuzz_seed: int | None = None
    fuzz_count: int | None = None
    fuzz_time: float | None = None
    fuzz_where: str = ""
    fitted: bool = False  # a user's backend also gets cases that are fitted to what it takes
    other_cells: list[str] = field(default_factory=list)  # in the nightly matrix, but not run now
    audit: bool = False  # try every shipped rule's example, and not only those of rules in use

    def __post_init__(self) -> None:
        for name in ("timeout", "jobs", "memory", "fuzz_count", "fuzz_time"):
            value = getattr(self, name)
            if value is not None and not (isinstance(value, Real) and 0 < float(value) < math.inf):
                option = name.removeprefix("fuzz_")
                raise InputError(f"--{option} must be above zero and finite, not {value!r}")
        if not (isinstance(self.shrink_time, Real) and 0 <= float(self.shrink_time) < math.inf):
            raise InputError(
                f"--shrink-time must be zero or more, and finite, not {self.shrink_time!r}"
            )
        _parse_shard(self.shard)

    @property
    def part(self) -> Shard:
        return _parse_shard(self.shard)

    def anchored(self, specs: list[str]) -> "Settings":
        """The same settings, with paths that hold from any folder."""
        files = [str(Path(file).absolute()) for file in self.known_issues]
        baseline = str(Path(self.baseline).absolute()) if self.baseline else None
        return replace(self, backends=specs, known_issues=files, baseline=baseline)
