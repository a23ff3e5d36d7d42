"""Conditions on a case, such as `float, min or max, not padding, elements >= 4096`."""

import operator
import re
from collections.abc import Callable, Mapping, Set
from dataclasses import dataclass
from functools import lru_cache

from conformance.errors import InputError, unknown
from conformance.spec.dtypes import SPELLINGS
from conformance.spec.features import DATA_WORDS, MEASURES, VOCABULARY, op_features
from conformance.spec.op import Op, valid_layer

_Test = Callable[[Op, Set[str]], bool]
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


def _alternatives(clause: str) -> list[_Test]:
    tests, position = [], 0
    while position < len(clause):
        match = _ALTERNATIVE.match(clause, position)
        if not match:
            raise ValueError(f"cannot read {clause!r}; separate features with commas or `or`")
        tests.append(_test(*match.groups()))
        position = match.end()
    return tests


def _test(
    negation: str | None, word: str, modulus: str | None, comparison: str | None, number: str
) -> _Test:
    negated = bool(negation)
    if comparison:
        if word not in MEASURES:
            raise ValueError(unknown("measure", word, MEASURES))
        compare, measure, bound = _COMPARISONS[comparison], MEASURES[word], int(number)
        if modulus:
            divisor = int(modulus)
            return lambda op, _: compare(measure(valid_layer(op)) % divisor, bound) != negated
        return lambda op, _: compare(measure(valid_layer(op)), bound) != negated
    if word not in FEATURE_NAMES:
        raise ValueError(unknown("feature", word, FEATURE_NAMES))
    name = FEATURE_NAMES[word]
    return lambda _, features: (name in features) != negated


@lru_cache(maxsize=1024)
def _clauses(text: str) -> list[list[_Test]]:
    clauses = (" ".join(clause.lower().split()) for clause in text.split(","))
    return [_alternatives(clause) for clause in clauses if clause]


@dataclass(frozen=True)
class Condition:
    """Holds when each comma-separated clause has an alternative that holds."""

    text: str

    def __post_init__(self) -> None:
        _clauses(self.text)  # a mistake is reported where the condition is written

    @property
    def words(self) -> set[str]:
        return set(re.findall(r"\w+", self.text.lower()))

    def holds(self, op: Op, features: Set[str]) -> bool:
        return all(any(test(op, features) for test in clause) for clause in _clauses(self.text))

    def holds_for_op(self, op: Op) -> bool:
        """Without its data, an op has none of the words for data."""
        return self.holds(op, op_features(op))

    def may_hold_for_op(self, op: Op) -> bool:
        """Whether some data could make each clause hold."""
        without_data = op_features(op)
        with_any_data = without_data | DATA_WORDS
        return all(
            any(test(op, without_data) or test(op, with_any_data) for test in clause)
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
    holding = (why for text, why in reasons.items() if Condition(text).holds(op, features))
    return next(holding, None)
