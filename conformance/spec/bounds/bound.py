"""The interface of a bound."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np

from conformance.spec.allowed import Allowed
from conformance.spec.dtypes import Array, DType
from conformance.spec.folding import fold, pad
from conformance.spec.pieces import by_taps, is_large
from conformance.spec.window import Window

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

    A bound maps each element to a few terms. It folds those over the windows, and
    turns the totals into a set of allowed results for each window.
    """

    dtype: DType

    @abstractmethod
    def terms(self, x: Array) -> Terms: ...

    @abstractmethod
    def allowed(self, totals: Totals) -> list[Allowed]:
        """One set for a real type. A complex type has one for each part."""

    def totals(self, window: Window, array: Array, fill: Array) -> Totals:
        """Each term, folded over each window. Padding and holes hold `fill`."""
        if not is_large(window):
            return {name: total for name, (_, total) in self._folded(window, array, fill).items()}
        totals: Totals = {}
        for piece in by_taps(window):
            for name, (combine, part) in self._folded(*piece.alone(array), fill).items():
                totals[name] = combine(totals[name], part) if name in totals else part
        return totals

    def _folded(self, window: Window, array: Array, fill: Array) -> Terms:
        terms = self.terms(np.atleast_1d(pad(window, array, fill)))
        for name, (combine, term) in terms.items():  # each term is freed once it is folded
            terms[name] = combine, fold(window, combine, term)
        return terms

    @property
    def has_gaps(self) -> bool:
        """Whether `allowed` is an interval in which only some values can really come out."""
        return False

    def can_give(self, result: Any, window: WindowValues) -> bool:
        """For a bound with gaps: whether a result that `allowed` admits is one of those values."""
        return True
