"""How a program states an op."""

from dataclasses import dataclass, replace
from enum import StrEnum

from conformance.spec.padding_as import PaddingAs
from conformance.spec.window import OPTIONAL_ATTRIBUTES, Window


class InitAs(StrEnum):
    CONSTANT = "constant"
    ARGUMENT = "argument"  # passed at run time, after the inputs
    VECTOR = "vector"  # a constant of shape [1], where the format allows that


@dataclass(frozen=True)
class Form:
    """It changes no result, but it may change a compiler's path."""

    omitted: frozenset[str] = frozenset()  # attributes that are left to their defaults
    init_as: InitAs = InitAs.CONSTANT
    padding_as: PaddingAs = PaddingAs.PAIRS

    def fitted_to(self, window: Window) -> "Form":
        """Without what is no longer true, such as an omitted attribute that has a value."""
        at_default = window.attributes.at_default(window.rank)
        return replace(
            self,
            omitted=self.omitted & at_default & set(OPTIONAL_ATTRIBUTES),
            padding_as=self.padding_as if self.padding_as.fits(window) else PaddingAs.PAIRS,
        )
