"""Conditions on a case, such as `float, min or max, not padding, elements >= 4096`."""

import operator
import re
from collections.abc import Callable, Mapping, Set
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

from conformance.errors import InputError, unknown
from conformance.spec.dtypes import SPELLINGS
from conformance.spec.features import DATA_WORDS, MEASURES, VOCABULARY, op_features
from conformance.spec.layer import Layer
from conformance.spec.op import Op, valid_layer

_Comparison = Callable[[Layer], bool]
_COMPARISONS = {
    ">=": operator.ge,
    "<=": operator.le,
    "==": operator.eq,
    ">": operator.gt,
    "<": operator.lt,
}
FEATURE_NAMES = {name.lower(): name for name in VOCABULARY} | {
    w: d.name for w, d in SPELLINGS.items()
}
# `or` is also a reducer, so alternatives are matched in turn and not split.
_ALTERNATIVE = re.compile(
    r"(not )?(\w+)(?:(?: ?% ?([1-9]\d*))? ?(>=|<=|==|>|<) ?(\d+))?(?: or (?=.)|$)"
)


class _Clause(NamedTuple):
    """Alternatives, of which one must hold."""

    present: frozenset[str]
    absent: frozenset[str]
    comparisons: tuple[_Comparison, ...]

    def holds(self, op: Op, features: Set[str]) -> bool:
        if not self.present.isdisjoint(features) or not self.absent <= features:
            return True
        return bool(self.comparisons) and any(test(valid_layer(op)) for test in self.comparisons)


def _clause(text: str) -> _Clause:
    present, absent, comparisons, position = set(), set(), [], 0
    while position < len(text):
        match = _ALTERNATIVE.match(text, position)
        if not match:
            raise ValueError(f"cannot read {text!r}; separate features with commas or `or`")
        negation, word, modulus, sign, number = match.groups()
        if sign:
            comparisons.append(_comparison(word, modulus, sign, int(number), bool(negation)))
        elif word not in FEATURE_NAMES:
            raise ValueError(unknown("feature", word, FEATURE_NAMES))
        elif negation:
            absent.add(FEATURE_NAMES[word])
        else:
            present.add(FEATURE_NAMES[word])
        position = match.end()
    return _Clause(frozenset(present), frozenset(absent), tuple(comparisons))


def _comparison(
    word: str, modulus: str | None, sign: str, bound: int, negated: bool
) -> _Comparison:
    if word not in MEASURES:
        raise ValueError(unknown("measure", word, MEASURES))
    compare, measure = _COMPARISONS[sign], MEASURES[word]
    if modulus:
        divisor = int(modulus)
        return lambda layer: compare(measure(layer) % divisor, bound) != negated
    return lambda layer: compare(measure(layer), bound) != negated


@lru_cache(maxsize=4096)
def _clauses(text: str) -> list[_Clause]:
    clauses = (" ".join(clause.lower().split()) for clause in text.split(","))
    return [_clause(clause) for clause in clauses if clause]


def _holds(text: str, op: Op, features: Set[str]) -> bool:
    for clause in _clauses(text):  # noqa: SIM110, as `all` takes twice as long here
        if not clause.holds(op, features):
            return False
    return True


@dataclass(frozen=True)
class Condition:
    """Holds when each comma-separated clause has an alternative that holds."""

    text: str

    def __post_init__(self) -> None:
        _clauses(self.text)  # a mistake is reported where the condition is written

    @cached_property
    def words(self) -> set[str]:
        return set(re.findall(r"\w+", self.text.lower()))

    @cached_property
    def is_about_data(self) -> bool:
        return not self.words.isdisjoint(DATA_WORDS)

    def holds(self, op: Op, features: Set[str]) -> bool:
        return _holds(self.text, op, features)

    def holds_for_op(self, op: Op) -> bool:
        """Without its data, an op has none of the words for data."""
        return _holds(self.text, op, op_features(op))

    def may_hold_for_op(self, op: Op) -> bool:
        """Whether some data could make each clause hold."""
        without_data = op_features(op)
        return all(
            clause.holds(op, without_data) or not clause.present.isdisjoint(DATA_WORDS)
            for clause in _clauses(self.text)
        )


def parse_where(text: str) -> Condition:
    try:
        return Condition(text)
    except ValueError as error:
        raise InputError(f"--where: {error}") from None


def first_reason(reasons: Mapping[str, str], op: Op) -> str | None:
    """Of a table from conditions to reasons, the first reason that applies to the op."""
    features = op_features(op)
    return next((why for text, why in reasons.items() if _holds(text, op, features)), None)
