"""The first bad release, in few environments."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache


@dataclass(frozen=True)
class Bisection:
    first_bad: str | None
    last_good: str | None
    skipped: list[str]  # releases before the first bad one that could not be tried, nor ruled out


def _spread(count: int) -> Iterator[int]:
    """The last index, then midpoints of ever smaller ranges."""
    yield count - 1
    ranges = deque([(0, count - 1)])
    while ranges:
        low, high = ranges.popleft()
        if low < high:
            yield (middle := (low + high) // 2)
            ranges += [(middle + 1, high), (low, middle)]


def first_bad(versions: Sequence[str], is_bad: Callable[[str], bool | None]) -> Bisection:
    """`is_bad` gives None for a release that will not install.

    The newest release need not be bad: a fault that came and went is looked for in the others.
    """
    verdict = cache(lambda index: is_bad(versions[index]))
    bad = next((index for index in _spread(len(versions)) if verdict(index)), None)
    if bad is None:
        good = [v for index, v in enumerate(versions) if verdict(index) is False]
        return Bisection(None, good[-1] if good else None, [v for v in versions if v not in good])
    last_good, candidates = -1, list(range(bad))
    while candidates:
        middle = candidates[len(candidates) // 2]
        if verdict(middle) is None:
            candidates.remove(middle)
            continue
        if verdict(middle):
            bad = middle
        else:
            last_good = middle
        candidates = [index for index in candidates if last_good < index < bad]
    known_good = versions[last_good] if last_good >= 0 else None
    return Bisection(versions[bad], known_good, list(versions[last_good + 1 : bad]))
