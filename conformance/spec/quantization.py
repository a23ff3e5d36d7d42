"""What a layer's stored integers stand for."""

import math
from dataclasses import dataclass

QUANTIZED_TYPES = ("int8", "uint8", "int16")


@dataclass(frozen=True)
class Quantization:
    """A stored integer q stands for scale * (q - zero_point), in the input and in the result."""

    scale: float = 1.0
    zero_point: int = 0

    def __post_init__(self) -> None:
        if not 0 < self.scale < math.inf:
            raise ValueError(f"scale must be above zero and finite, not {self.scale}")
