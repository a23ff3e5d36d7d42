"""What a fault needs, read off its minimal case; and whether two faults are the same."""

import time
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from conformance.spec.conditions import Condition
from conformance.spec.dtypes import DTYPES
from conformance.spec.features import MEASURES
from conformance.spec.mean import can_average
from conformance.spec.reducers import REDUCERS
from conformance.spec.steps import STEP_KEYS
from conformance.spec.verdict import Status
from conformance.suite.case import Case
from conformance.triage.bench import Bench
from conformance.triage.moves import if_valid, retyped
from conformance.triage.symptoms import Symptom

# The features that shrinking tries to take away. One that stays is needed.
CAUSES = {
    "vjp": "a vjp",
    "jvp": "a jvp",
    **{key: f"a {key} before it" for key in STEP_KEYS},
    "interior_pad": "interior padding in that pad",
    "cropping_pad": "cropping in that pad",
    "dynamic": "a dynamic axis",
    "dynamic_window": "a window along that axis",
    "sharded": "a sharded input",
    "sharded_window": "a window across the shards",
    "uneven_shards": "shards of unequal size",
    "mean": "a mean",
    "count_include_pad": "padding that counts",
    "overhang": "an overhanging window",
    "same": "padding stated as SAME",
    "same_lower": "padding stated as SAME_LOWER",
    "ceil_mode": "ceil_mode",
    "quantized": "quantization",
    "zero_point": "a zero point",
    "rank_0": "rank 0",
    "several_operands": "several operands",
    "accumulator": "a wider accumulator",
    "custom_init": "an init other than the identity",
    "init_argument": "init passed at run time",
    "init_vector": "init of shape [1]",
    "empty_input": "an empty input",
    "empty_output": "an empty result",
    "stride": "a stride",
    "padding": "padding",
    "negative_padding": "negative padding",
    "base_dilation": "base dilation",
    "window_dilation": "window dilation",
    "nan": "NaN",
    "negative_zero": "negative zero",
    "infinity": "an infinity",
    "subnormal": "a subnormal",
    "extreme": "values near the type's limit",
    "negative": "negative values",
}
# Data with these merely makes many a fault visible, so they do not tell faults apart.
INCIDENTAL = {"infinity", "subnormal", "extreme", "negative"}
# For each measure: the greatest value that any small case has, and its words.
_SIZES = {
    "rank": (1, "rank {:,} or more"),
    "window_size": (3, "a window of {:,} elements or more"),
    "elements": (6, "{:,} elements or more"),
}
_FAMILIES = ("float", "integer", "complex")


@dataclass(frozen=True)
class Trigger:
    causes: frozenset[str]
    least: dict[str, int]
    dtypes: frozenset[str]  # empty for any
    reducers: frozenset[str]
    constraints: frozenset[str] = frozenset()

    def _alternatives(self) -> list[list[str]]:
        dtypes = [name for name in DTYPES if name in self.dtypes]
        for family in _FAMILIES:
            members = [name for name, dtype in DTYPES.items() if dtype.family == family]
            if self.dtypes.issuperset(members):
                dtypes = [family, *(name for name in dtypes if name not in members)]
        reducers = [name for name in REDUCERS if name in self.reducers]
        constraints = sorted(self.constraints, key=lambda name: int(name[1:]))
        return [words for words in (constraints, dtypes, reducers) if words]

    @cached_property
    def condition(self) -> Condition:
        clauses = [" or ".join(words) for words in self._alternatives()]
        clauses += [name for name in CAUSES if name in self.causes]
        clauses += [f"{measure} >= {least}" for measure, least in self.least.items()]
        return Condition(", ".join(clauses) or "not invalid")

    def __str__(self) -> str:
        needs = ["/".join(words) for words in self._alternatives()]
        needs += [words for name, words in CAUSES.items() if name in self.causes]
        needs += [_SIZES[measure][1].format(least) for measure, least in self.least.items()]
        if len(needs) < 2:
            return "".join(needs)
        return f"{', '.join(needs[:-1])}, and {needs[-1]}"

    @property
    def telling(self) -> frozenset[str]:
        return self.causes - INCIDENTAL | set(self.least)

    def resembles(self, other: "Trigger") -> bool:
        mine, theirs = self.telling, other.telling
        if self.constraints or other.constraints:
            return bool(self.constraints and other.constraints)
        if mine and theirs:
            related = _overlap(self.dtypes, other.dtypes) or _overlap(self.reducers, other.reducers)
            return related and (mine <= theirs or theirs <= mine)
        if mine or theirs:
            return False
        families = [{DTYPES[name].family for name in side.dtypes} for side in (self, other)]
        same_types = bool(self.dtypes) and self.dtypes == other.dtypes
        return same_types or (_overlap(*families) and _overlap(self.reducers, other.reducers))

    def holds(self, case: Case) -> bool:
        return self.condition.holds(case.op, case.features)

    def by_way_of(self, case: Case) -> "Trigger":
        """A second trigger for this fault, from a case that shrank to it but does not meet it."""
        layer, causes = case.layer, frozenset(case.features & CAUSES.keys())
        first = layer.operands[0]
        return Trigger(
            causes - INCIDENTAL or causes,
            {key: least for key, least in self.least.items() if MEASURES[key](layer) >= least},
            self.dtypes and self.dtypes | {first.dtype.name},
            self.reducers and self.reducers | {first.reducer.name},
        )

    def widened(self, other: "Trigger") -> "Trigger":
        """The trigger of a fault that has shown under both."""
        return Trigger(
            self.causes & other.causes,
            {
                key: min(least, other.least[key])
                for key, least in self.least.items()
                if key in other.least
            },
            self.dtypes and other.dtypes and self.dtypes | other.dtypes,
            self.reducers and other.reducers and self.reducers | other.reducers,
            self.constraints | other.constraints,
        )


def _overlap(left: Iterable[str], right: Iterable[str]) -> bool:
    return not left or not right or bool(set(left) & set(right))


def trigger_of(bench: Bench, case: Case, symptom: Symptom, deadline: float) -> Trigger:
    if case.invalid:
        return Trigger(frozenset(), {}, frozenset(), frozenset(), frozenset([case.invalid]))
    layer = case.layer
    sizes = {key: MEASURES[key](layer) for key in _SIZES}
    least = {key: sizes[key] for key, (small, _) in _SIZES.items() if sizes[key] > small}
    if layer.input_size <= max(2 * layer.window.size, 2**layer.window.rank):
        least.pop("elements", None)  # the window or the rank accounts for them
    dtype, reducer = layer.operands[0].dtype, layer.operands[0].reducer

    def failing(original: str, variants: dict[str, Case | None]) -> frozenset[str]:
        """The variants that fail too; none if all do that the backend can run."""
        found, spared = {original}, set()
        for name, variant in variants.items():
            if name == original or variant is None or bench.lane.backend.limit_on(variant.op):
                continue
            if time.monotonic() > deadline:
                return frozenset(found)
            tried = bench.refilled(variant)
            if symptom.family in (s.family for pair in tried for s in bench.new_symptoms(*pair)):
                found.add(name)
            elif tried[0][1].status != Status.UNSUPPORTED and name != "bool":
                spared.add(name)
        return frozenset(found if spared else ())

    other_types = {
        n: if_valid(retyped, case, d, reducer)
        for n, d in DTYPES.items()
        if d.family in reducer.families
        and "accumulator" not in case.features
        and (can_average(d) or not layer.mean)
    }
    other_reducers = {
        name: if_valid(retyped, case, dtype, other)
        for name, other in REDUCERS.items()
        if dtype.family in other.families
        and (other.is_joint, other.indexed) == (reducer.is_joint, reducer.indexed)
    }
    causes = frozenset(case.features & CAUSES.keys())
    reducers = frozenset[str]() if layer.mean else failing(reducer.name, other_reducers)
    return Trigger(causes, least, failing(dtype.name, other_types), reducers)
