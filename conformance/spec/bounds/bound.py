"""The interface of a bound."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np

from conformance.spec.allowed import Allowed
from conformance.spec.dtypes import Array, DType

# By name: an associative operation, and what each input element contributes to it.
Terms = dict[str, tuple[np.ufunc, Array]]
# By name: the result of that operation over each window.
Totals = dict[str, Array]


@dataclass(frozen=True)
class WindowValues:
    """One window's values, for a closer look at one result."""

    elements: Array  # without init, padding and holes
    init: Any
    most_inits: int  # how often init may be applied; 0 where that makes no difference


@dataclass(frozen=True)
class Bound(ABC):
    """The results that one way of computing may give, for all windows at once.

    A bound maps each element to a few terms. The caller folds those over the windows, and the
    bound turns the totals into a set of allowed results for each window.
    """

    dtype: DType

    @abstractmethod
    def terms(self, x: Array) -> Terms: ...

    @abstractmethod
    def allowed(self, totals: Totals) -> list[Allowed]:
        """One set for a real type. A complex type has one for each part."""

    @property
    def has_gaps(self) -> bool:
        """Whether `allowed` is an interval in which only some values can really come out."""
        return False

    def can_give(self, result: Any, window: WindowValues) -> bool:
        """For a bound with gaps: whether a result that `allowed` admits is one of those values."""
        return True
