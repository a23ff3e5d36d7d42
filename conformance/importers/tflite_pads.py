"""TFLite's pads, as steps."""

import numpy as np

from conformance.importers.pads import NOT_CONSTANT_AMOUNTS, pad_of
from conformance.importers.tflite_graph import Operator, dtype_of, scaling_of
from conformance.spec.steps import Pad

PAD_OPCODES = ("PAD", "PADV2", "STABLEHLO_PAD", "MIRROR_PAD")


def read_pad(op: Operator) -> Pad:
    """ValueError, with the reason, if no case can state it."""
    if op.opcode == "MIRROR_PAD":
        raise ValueError("it mirrors its input")
    _, second, *third = op.result.operands
    if op.opcode == "STABLEHLO_PAD":
        options = op.options("StablehloPadOptions")
        lows, highs, interior = (
            np.atleast_1d(getattr(options, f"{name}AsNumpy")()).tolist()
            for name in ("EdgePaddingLow", "EdgePaddingHigh", "InteriorPadding")
        )
        return pad_of(lows, highs, interior, second.constant)
    if (amounts := second.in_full(second.constant)) is None:
        raise ValueError(NOT_CONSTANT_AMOUNTS)
    lows, highs = amounts.reshape(-1, 2).T.tolist()
    scaling = scaling_of(op.output)
    real_zero = np.array(scaling.zero_point if scaling else 0).astype(dtype_of(op.output).numpy)
    return pad_of(lows, highs, [0] * len(lows), third[0].constant if third else real_zero)
