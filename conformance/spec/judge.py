"""The reference result, and the verdict on a backend's."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from conformance.errors import counted
from conformance.spec.allowed import Allowed
from conformance.spec.differences import Difference, differences
from conformance.spec.dtypes import Array, DType, format_value, identical
from conformance.spec.op import Op
from conformance.spec.reduction import Reduction
from conformance.spec.selection import Selection

STATUSES = (
    "pass",
    "divergent",
    "unsupported",
    "mismatch",
    "error",
    "crash",
    "timeout",
    "accepted_invalid",
)
FAILURES = STATUSES[3:]


@dataclass(frozen=True)
class Verdict:
    status: str
    detail: str = ""
    differences: tuple[Difference, ...] = ()  # that of the first wrong element comes first
    exact: bool = False  # the result is the reference, bit for bit
    operand: int = 0
    index: tuple[int, ...] | None = None
    expected: str = ""
    actual: str = ""
    allowed: str = ""


class Part(NamedTuple):
    """What one real component of one output element may be."""

    operand: int
    dtype: DType
    component: str  # "real", "imag", or "" for a real type
    allowed: Allowed


class Oracle:
    """Knows every result that the spec allows for one valid op on one set of inputs."""

    def __init__(self, op: Op, inputs: Sequence[Array]) -> None:
        self.op = op
        self._groups: list[Reduction | Selection] = []
        with np.errstate(all="ignore"):
            for n in range(1 if op.joint else len(inputs)):
                ordered = op.dtypes[n].family == "complex" and op.reducers[n].name in ("min", "max")
                if op.joint or ordered:
                    self._groups.append(Selection(op, (0, 1) if op.joint else (n,), list(inputs)))
                else:
                    self._groups.append(Reduction(op, n, inputs[n]))
            flat = [array for group in self._groups for array in group.reference]
        self.reference = [array.reshape(op.output_shape) for array in flat]

    def judge(self, outputs: Sequence[Array]) -> Verdict:
        if misfit := self._misfit(outputs):
            return misfit
        pairs = zip(outputs, self.reference, strict=True)
        if all(np.array_equal(_bits(actual), _bits(right)) for actual, right in pairs):
            return Verdict("pass", exact=True)
        wrong, reasons = self.wrong_elements(outputs)
        if not wrong and not reasons:
            return Verdict("pass")
        ways: list[Difference] = []
        for operand, indices in wrong.items():
            right, actual = self.reference[operand].flat[indices], outputs[operand].flat[indices]
            ways += differences(right, actual, self.op.accumulators[operand], operand)
        places = [(operand, int(indices[0])) for operand, indices in wrong.items()]
        operand, index = (places or list(reasons.values()))[0]
        return Verdict(
            "mismatch" if wrong else "divergent",
            "" if wrong else "; ".join(reasons),
            tuple(dict.fromkeys(ways)),
            operand=operand,
            index=tuple(map(int, np.unravel_index(index, self.op.output_shape))),
            expected=format_value(self.reference[operand].flat[index]),
            actual=format_value(outputs[operand].flat[index]),
            allowed=self.describe(operand, index),
        )

    def _misfit(self, outputs: Sequence[Array]) -> Verdict | None:
        def misfit(kind: str, right: object, actual: object, operand: int = 0) -> Verdict:
            return Verdict(
                "mismatch",
                differences=(Difference(kind, operand=operand),),
                operand=operand,
                expected=str(right),
                actual=str(actual),
            )

        if len(outputs) != len(self.reference):
            wanted, got = (counted(len(arrays), "array") for arrays in (self.reference, outputs))
            return misfit("shape", f"of {wanted}", f"of {got}")
        for operand, (actual, right) in enumerate(zip(outputs, self.reference, strict=True)):
            if actual.shape != right.shape:
                return misfit("shape", list(right.shape), list(actual.shape), operand)
            if actual.dtype != right.dtype:
                return misfit("dtype", right.dtype, actual.dtype, operand)
        return None

    def wrong_elements(
        self, outputs: Sequence[Array]
    ) -> tuple[dict[int, Array], dict[str, tuple[int, int]]]:
        """Flat indices by operand; and reasons for divergence, each with an (operand, index)."""
        wrong: dict[int, Array] = {}
        reasons: dict[str, tuple[int, int]] = {}
        with np.errstate(all="ignore"):
            for group in self._groups:
                flat = [outputs[n].reshape(-1) for n in group.operands]
                indices, excuses = group.check(flat)
                reasons |= {reason: (group.operands[0], at) for reason, at in excuses.items()}
                # A wrong pair is put down to its key, unless the key is right.
                for n, actual, right in zip(group.operands, flat, group.reference, strict=True):
                    blamed = ~identical(actual[indices], right[indices])
                    if blamed.any():
                        wrong[n] = indices[blamed]
                    indices = indices[~blamed]
        return wrong, reasons

    def answers(self, operand: int, index: int, divergent: bool) -> Iterator[list[Part]]:
        """The results that one element may have, and if asked the divergent ones too."""
        group = next(group for group in self._groups if operand in group.operands)
        labels = [
            (n, dtype, component)
            for n in group.operands
            for dtype in [self.op.accumulators[n]]
            for component in (("real", "imag") if dtype.family == "complex" else ("",))
        ]
        for sets in group.answers(index, divergent):
            yield [Part(*label, own) for label, own in zip(labels, sets, strict=True)]

    def describe(self, operand: int, index: int) -> str:
        choices: dict[str, None] = {}
        with np.errstate(all="ignore"):
            for answer in self.answers(operand, index, divergent=False):
                if len(choices) == 4:
                    return " or ".join([*choices, "others"])
                words = [part.allowed.describe(part.dtype) for part in answer]
                choices[words[0] if len(words) == 1 else f"({', '.join(words)})"] = None
        return " or ".join(choices)


def _bits(array: Array) -> Array:
    return np.ascontiguousarray(array).reshape(-1).view(np.uint8)
