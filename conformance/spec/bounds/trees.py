"""Every order in which a few values can be combined."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import combinations, product
from typing import TypeVar

T = TypeVar("T")
MOST_LEAVES = 6  # the work grows faster than 3^n


def results_of_all_trees(leaves: Sequence[T], step: Callable[[T, T], Iterable[T]]) -> set[T]:
    """`step` is commutative, and gives each result that combining two values may have."""

    @cache
    def results(members: tuple[int, ...]) -> set[T]:
        first, *others = members
        if not others:
            return {leaves[first]}
        found: set[T] = set()
        for count in range(len(others)):
            for companions in combinations(others, count):
                rest = tuple(member for member in others if member not in companions)
                for left, right in product(results((first, *companions)), results(rest)):
                    found.update(step(left, right))
        return found

    return results(tuple(range(len(leaves))))
