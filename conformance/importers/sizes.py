"""Binding a model's dynamic sizes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from conformance.importers.found import Finds, Found


@dataclass
class Sizes:
    """The sizes that the user gave, and what one model made of them."""

    given: Mapping[str, int]
    bound: dict[str, int] = field(default_factory=dict)  # by the key that messages show
    keys: set[str] = field(default_factory=set)  # every key that means something to this model
    batches: set[str] = field(default_factory=set)  # the keys of inputs' first axes
    failure: str = ""  # why the bound sizes could not be carried through the model

    def named(self, name: str, axis: int) -> int:
        return self._bind([name], axis)

    def unnamed(self, input_name: str, axis: int) -> int:
        return self._bind([f"{input_name}:{axis}", str(axis)], axis)

    def _bind(self, keys: list[str], axis: int) -> int:
        self.keys.update(keys)
        key = next((key for key in keys if key in self.given), keys[0])
        if axis == 0:
            self.batches.add(key)
        return self.bound.setdefault(key, self.given.get(key, 1))

    def at_layer(self, shape: Sequence[int | None], found: Found) -> list[int]:
        """A layer's shape. Sizes that do not follow from the model's inputs go by axis."""
        sizes = []
        for axis, size in enumerate(shape):
            if size is None:
                self.keys.add(str(axis))
                size = self.given.get(str(axis), 1)
                if str(axis) not in self.given:
                    found.guessed_axes.append(axis)
                found.notes.append(
                    f"the size of its axis {axis} does not follow from the model's inputs, "
                    f"and is taken as {size}"
                )
            sizes.append(max(0, size))  # inference goes below zero once an input is too small
        return sizes

    def __str__(self) -> str:
        return ", ".join(f"{key}={size}" for key, size in self.bound.items())

    @property
    def advice(self) -> str:
        """The options most likely to give an empty layer its windows."""
        others = [key for key in self.bound if key not in self.batches]
        keys = [key for key in others if key not in self.given] or others or list(self.bound)
        return " ".join(f"--dim {key}=SIZE" for key in keys)


class Reading(NamedTuple):
    """What a reader hands back, from another process too."""

    finds: Finds
    sizes: Sizes
