"""The values that a result may hold without being a mismatch, in a form that a script can test."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from conformance.spec.differences import Kind
from conformance.spec.dtypes import DType
from conformance.spec.judge import Oracle, Part

Interval = tuple[float, float]


class Column(NamedTuple):
    """One real component of one result."""

    operand: int
    dtype: DType
    component: str  # "real", "imag", or "" for a real type


@dataclass(frozen=True)
class Values:
    """A set of numbers."""

    intervals: tuple[Interval, ...]  # closed, apart and in rising order
    nan: bool = False
    zero_sign: int = 0  # the sign that a zero must have; 0 for either

    @classmethod
    def of(cls, part: Part) -> "Values":
        ends = [(low.item(), high.item()) for low, high in part.allowed.intervals(part.dtype)]
        numbers = [(low, high) for low, high in ends if low == low]
        sign = int(part.allowed.zero_sign) if part.dtype.inexact else 0
        return union([cls(tuple(numbers), len(numbers) < len(ends), sign)])

    def holds(self, number: float) -> bool:
        return any(low <= number <= high for low, high in self.intervals)

    @property
    def is_one_value(self) -> bool:
        return [low == high for low, high in self.intervals] + [True] * self.nan == [True]

    @property
    def is_anything(self) -> bool:
        return self == Values(((-np.inf, np.inf),), nan=True)

    def widened(self, most_intervals: int, wrong: float) -> "Values":
        """With the narrowest gaps closed, but for the one in which the wrong value lies."""
        gaps = [(high, low) for (_, high), (low, _) in pairwise(self.intervals)]
        if len(gaps) < most_intervals:
            return self
        gaps.sort(key=lambda gap: (not gap[0] < wrong < gap[1], gap[0] - gap[1]))
        kept = chain.from_iterable(sorted(gaps[: most_intervals - 1]))
        ends = [self.intervals[0][0], *kept, self.intervals[-1][1]]
        return replace(self, intervals=tuple(zip(ends[::2], ends[1::2], strict=True)))


def union(sets: Collection[Values]) -> Values:
    merged: list[Interval] = []
    for low, high in sorted(chain.from_iterable(values.intervals for values in sets)):
        step = 1 if isinstance(low, int) else 0
        if merged and low <= merged[-1][1] + step:
            merged[-1] = merged[-1][0], max(high, merged[-1][1])
        else:
            merged.append((low, high))
    signs = {values.zero_sign for values in sets if values.holds(0)}
    zero_sign = signs.pop() if len(signs) == 1 else 0
    return Values(tuple(merged), any(values.nan for values in sets), zero_sign)


@dataclass(frozen=True)
class Legal:
    """What one element of some results that are computed together may be."""

    columns: list[Column]
    answers: list[tuple[Values, ...]]  # each has a set for every column

    @classmethod
    def at(cls, oracle: Oracle, operand: int, element: int, tolerated: Collection[Kind]) -> "Legal":
        with np.errstate(all="ignore"):
            answers = list(oracle.answers(operand, element, divergent=True))
            answers += oracle.tolerated_answers(operand, element, tolerated) if tolerated else ()
        columns = [Column(part.operand, part.dtype, part.component) for part in answers[0]]
        return cls(columns, _joined(tuple(map(Values.of, answer)) for answer in answers))

    def by_column(self) -> tuple[Values, ...]:
        """It forgets which values go together."""
        return tuple(union(sets) for sets in zip(*self.answers, strict=True))


def _joined(answers: Iterable[tuple[Values, ...]]) -> list[tuple[Values, ...]]:
    """Those that differ only in their last set become one."""
    lasts: dict[tuple[Values, ...], list[Values]] = {}
    for answer in answers:
        if all(values.intervals or values.nan for values in answer):
            lasts.setdefault(answer[:-1], []).append(answer[-1])
    return [(*first, union(sets)) for first, sets in lasts.items()]
