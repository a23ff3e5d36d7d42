"""What the oracle of an operand makes of a result."""

from dataclasses import dataclass, field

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

    def excuse(self, reason: str, suspects: Array, admitted: Array) -> Array:
        """Note the reason if it admits a suspect, and return those that it does not."""
        if admitted.any():
            self.divergent.setdefault(reason, int(suspects[admitted][0]))
        return suspects[~admitted]
