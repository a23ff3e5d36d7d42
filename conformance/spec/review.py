"""What the oracle of an operand makes of a result."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from conformance.spec.differences import Difference
from conformance.spec.dtypes import Array


@dataclass
class Review:
    """Elements are named by their flat index in the result."""

    # For each way of being wrong, the elements that are, in rising order. Of very many, only the
    # first are listed.
    wrong: dict[Difference, Array] = field(default_factory=dict)
    # For each reason for divergence, an element that needs it.
    divergent: dict[str, int] = field(default_factory=dict)

    @classmethod
    def joined(cls, parts: Iterable[tuple["Review", Array]]) -> "Review":
        """Each review comes with the indices that its elements have in the whole result."""
        wrong: dict[Difference, list[Array]] = defaultdict(list)
        divergent: dict[str, int] = {}
        for review, indices in parts:
            for difference, elements in review.wrong.items():
                wrong[difference].append(indices[elements])
            for reason, element in review.divergent.items():
                here = int(indices[element])
                divergent[reason] = min(here, divergent.get(reason, here))
        return cls({way: np.sort(np.concatenate(wrong[way])) for way in wrong}, divergent)

    def excuse(self, reason: str, suspects: Array, admitted: Array) -> Array:
        """Note the reason if it admits a suspect, and return those that it does not."""
        if admitted.any():
            self.divergent.setdefault(reason, int(suspects[admitted][0]))
        return suspects[~admitted]
