"""The oracle for an operand that is reduced on its own."""

from collections.abc import Iterator
from functools import reduce

import numpy as np

from conformance.spec import rounding, rules
from conformance.spec.allowed import Allowed
from conformance.spec.differences import difference_codes
from conformance.spec.dtypes import Array, DType, parts
from conformance.spec.op import Op
from conformance.spec.rules import Rule, Totals
from conformance.spec.saturation import SaturatingProduct, SaturatingSum, saturation_reaches
from conformance.spec.windows import fold, pad, sources

INIT_COUNT = "init applied another number of times"
OVERFLOW = "integer overflow that does not wrap"
FLUSH = "flushed subnormals"
ZERO_SIGN = "sign of a zero sum"

_UFUNCS: dict[str, np.ufunc] = {
    "add": np.add,
    "mul": np.multiply,
    "min": np.minimum,
    "max": np.maximum,
    "and": np.bitwise_and,
    "or": np.bitwise_or,
}
_LIKELY_COUNTS = 5
_SATURATED_SAMPLE = 32
_CELLS = 2**18  # how many (element, init count) pairs are tried at once


def _rules(reducer: str, dtype: DType, tiny: float) -> dict[str, Rule]:
    """The spec's rule under the key "", then each tolerated departure under its reason."""
    if not dtype.inexact:
        found: dict[str, Rule] = {"": rules.Exact(dtype, _UFUNCS[reducer])}
        if reducer in ("add", "mul"):
            saturating = SaturatingSum if reducer == "add" else SaturatingProduct
            found[OVERFLOW] = saturating(dtype)
        return found
    if reducer == "add":
        return {
            "": rounding.Sum(dtype),
            ZERO_SIGN: rounding.Sum(dtype, signed_zero=False),
            FLUSH: rounding.Sum(dtype, flush_below=tiny, signed_zero=False),
        }
    if reducer == "mul":
        product = rounding.ComplexProduct if dtype.family == "complex" else rounding.Product
        return {"": product(dtype), FLUSH: product(dtype, flush_below=tiny)}
    if reducer == "logaddexp":
        return {"": rounding.LogSumExp(dtype)}
    combine = _UFUNCS[reducer]
    return {"": rules.Extremum(dtype, combine), FLUSH: rules.FlushedExtremum(dtype, combine, tiny)}


class Reduction:
    """All arrays that go in and out are flat, in row-major order."""

    def __init__(self, op: Op, operand: int, array: Array) -> None:
        self.op, self.operands = op, (operand,)
        self.dtype = dtype = op.accumulators[operand]
        reducer, source = op.reducers[operand], op.dtypes[operand]
        name = reducer.on_bool if dtype.family == "bool" else reducer.name
        self.rules = _rules(name, dtype, float(source.limits.tiny) if source.inexact else 0)
        self.array = array.astype(dtype.numpy, copy=False)
        self.init = op.init_arrays[operand].astype(dtype.numpy).reshape(1)
        self.identity = np.array([reducer.identity(dtype)], dtype.numpy)
        repeats = name in ("add", "mul", "logaddexp") and self.init[0] != self.identity[0]
        # Where it matters how often: init may join every element, every vector lane and the total.
        self.init_counts = 2 * op.window_size + 64 if repeats else 0
        self._allowed = self._with_init(self.rules[""], self._totals(self.rules[""], self.init))
        self.reference = [self._rounded()]

    def _totals(self, rule: Rule, fill: Array) -> Totals:
        terms = rule.terms(np.atleast_1d(pad(self.op, self.array, fill)))
        return {name: fold(self.op, *terms.pop(name)) for name in list(terms)}

    def _with_init(self, rule: Rule, totals: Totals, counts: int = 1) -> list[Allowed]:
        """Apply init once; or 1 to `counts` times, along a new last axis."""
        combined = {}
        for name, (combine, term) in rule.terms(self.init).items():
            total = totals[name]
            if counts > 1:
                total = total[:, None]
                term = combine.accumulate(np.repeat(term, counts), dtype=term.dtype)
            combined[name] = combine(total, term)
        return rule.allowed(combined)

    def _admits(self, allowed: list[Allowed], actual: Array) -> Array:
        pairs = zip(allowed, parts(actual), strict=True)
        return reduce(np.logical_and, (own.admits(part, self.dtype) for own, part in pairs))

    def _rounded(self) -> Array:
        result = np.empty(self._allowed[0].value.shape, self.dtype.numpy)
        targets = parts(result) if self.dtype.family == "complex" else [result]
        for target, allowed in zip(targets, self._allowed, strict=True):
            target[...] = allowed.value
        return result

    def check(self, outputs: list[Array]) -> tuple[Array, dict[str, int]]:
        """The wrong elements, and each reason for divergence with an element that needs it."""
        (actual,) = outputs
        wrong, excused = self._excuse(actual)
        if OVERFLOW in excused and isinstance(self.rules[OVERFLOW], SaturatingSum):
            wrong = np.union1d(wrong, self._unreached(actual, np.concatenate(excused[OVERFLOW])))
        return wrong, {reason: int(chunks[0][0]) for reason, chunks in excused.items()}

    def _unreached(self, actual: Array, excused: Array) -> Array:
        """Of a sample of sums that lie in saturation's interval, those that it cannot give."""
        sample = excused[:: -(-excused.size // _SATURATED_SAMPLE)]
        pool = np.append(self.array, 0 * self.init)  # init is counted apart
        init = self.init.item(), self.init_counts
        reached = [
            saturation_reaches(actual[at].item(), pool[sources(self.op, at)], *init, self.dtype)
            for at in sample
        ]
        return sample[np.logical_not(reached)]

    def _excuse(self, actual: Array) -> tuple[Array, dict[str, list[Array]]]:
        """The elements that nothing allows, and by reason those that only a departure does."""
        pending = np.flatnonzero(~self._admits(self._allowed, actual))
        reasons: dict[str, list[Array]] = {}

        def settle(reason: str, explained: Array) -> Array:
            if explained.any():
                reasons.setdefault(reason, []).append(pending[explained])
            return np.asarray(pending[~explained])

        def select(totals: Totals, chosen: Array) -> Totals:
            return {name: total[chosen] for name, total in totals.items()}

        for reason, rule, totals in self._departures() if pending.size else ():
            allowed = self._with_init(rule, select(totals, pending))
            pending = settle(reason, self._admits(allowed, actual[pending]))
            if self.init_counts or not pending.size:
                break
        if not (pending.size and self.init_counts):
            return pending, reasons

        bare = {reason: self._totals(rule, self.identity) for reason, rule in self.rules.items()}
        rest, step = pending, max(1, _CELLS // self.init_counts)
        wrong: list[int] = []
        while rest.size:
            pending, rest = rest[:step], rest[step:]
            for reason, rule in self.rules.items():
                allowed = self._with_init(rule, select(bare[reason], pending), self.init_counts)
                explained = np.asarray(self._admits(allowed, actual[pending, None]).any(axis=1))
                pending = settle(reason or INIT_COUNT, explained)
            if pending.size and rest.size:
                # The verdict is settled. What differs in another way can still add a symptom.
                seen, later = (
                    difference_codes(self.reference[0][at], actual[at], self.dtype)
                    for at in (pending, rest)
                )
                rest = rest[~np.isin(later, seen)]
            wrong += pending.tolist()
        return np.array(wrong, np.int64), reasons

    def _departures(self) -> Iterator[tuple[str, Rule, Totals]]:
        if self.init_counts:
            yield INIT_COUNT, self.rules[""], self._totals(self.rules[""], self.identity)
        for reason, rule in list(self.rules.items())[1:]:
            yield reason, rule, self._totals(rule, self.init)

    def answers(self, index: int, divergent: bool) -> Iterator[list[Allowed]]:
        """One element's allowed results, and if asked the likely divergent ones."""
        yield [allowed.at(index) for allowed in self._allowed]
        for reason, rule, totals in self._departures() if divergent else ():
            own = {name: total[index : index + 1] for name, total in totals.items()}
            yield [allowed.at(0) for allowed in self._with_init(rule, own)]
            for count in range(1, _LIKELY_COUNTS) if reason == INIT_COUNT else ():
                yield [a.at(count) for a in self._with_init(rule, own, _LIKELY_COUNTS)]
