"""How a layer's input is split over devices."""

from dataclasses import dataclass

MOST_DEVICES = 64


@dataclass(frozen=True)
class Sharding:
    axis: int  # of the layer's input
    devices: int

    def __post_init__(self) -> None:
        if not 2 <= self.devices <= MOST_DEVICES:
            raise ValueError(f"devices must be from 2 to {MOST_DEVICES}, not {self.devices}")
