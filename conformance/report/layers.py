"""The answer of `check`: a verdict for each layer of a model on each route."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum

from conformance.records.checked import Check, CheckedLayer, KnownFault
from conformance.records.row import Row, Stage
from conformance.spec.verdict import Status

_LAYERS_NAMED = 3


class Safety(StrEnum):
    """From the worst to the best."""

    WRONG = "wrong"
    DOES_NOT_CONVERT = "does not convert"
    NOT_CHECKED = "not checked"
    SAFE = "safe"


@dataclass(frozen=True)
class Remark:
    """One thing that was seen on a route."""

    text: str
    fault: KnownFault | None = None
    is_caution: bool = False


@dataclass(frozen=True)
class Cell:
    safety: Safety
    remarks: list[Remark]  # those that decided the verdict come first

    @property
    def label(self) -> str:
        has_caution = self.safety == Safety.SAFE and self.remarks
        return "safe, with a caution" if has_caution else str(self.safety)


@dataclass
class Explanation:
    """A remark, with every route and layer that it was made of. Both are sets that keep order."""

    safety: Safety
    remark: Remark
    targets: dict[str, None] = field(default_factory=dict)
    layers: dict[str, None] = field(default_factory=dict)

    @property
    def heading(self) -> str:
        verdict = "Caution" if self.safety == Safety.SAFE else self.safety.capitalize()
        where = ", ".join(list(self.layers)[:_LAYERS_NAMED])
        if len(self.layers) > _LAYERS_NAMED:
            where += f" and {len(self.layers) - _LAYERS_NAMED} more"
        return f"{verdict} on {', '.join(self.targets)}: {where}"

    @property
    def lines(self) -> list[str]:
        fault = self.remark.fault
        if not fault:
            return [self.remark.text]
        lines = [] if self.remark.is_caution else [self.remark.text]
        lines.append(f"{fault.reason} (known fault {fault.rule})")
        if fault.workaround:
            lines.append(f"Workaround: {fault.workaround}")
        if fault.fixed_in:
            lines.append(f"Fixed in {fault.fixed_in}.")
        elif not self.remark.is_caution:
            lines.append("No release is known to fix it.")
        return lines


def title_of(layer: CheckedLayer) -> str:
    first, *others = layer.names
    return f"{first} and {len(others)} more" if others else first


def _safety(row: Row) -> Safety:
    if row.status.works:
        return Safety.SAFE
    if row.status == Status.UNSUPPORTED:
        return Safety.DOES_NOT_CONVERT if row.declined else Safety.NOT_CHECKED
    return Safety.DOES_NOT_CONVERT if row.stage == Stage.COMPILE else Safety.WRONG


class LayerTable:
    def __init__(self, check: Check, targets: list[str]) -> None:
        self.check, self.targets = check, targets
        self._rows: dict[tuple[str, str], Row] = {}  # by case and target
        self._faults = {(fault.rule, fault.target): fault for fault in check.known_faults}

    def add(self, row: Row) -> None:
        self._rows[row.case, row.target] = row

    def rows(self, layer: CheckedLayer, target: str) -> list[Row]:
        return [self._rows[name, target] for name in layer.cases if (name, target) in self._rows]

    def cell(self, layer: CheckedLayer, target: str) -> Cell | None:
        """None where the route does not fit the layer's model."""
        if layer.obstacle:
            return Cell(Safety.NOT_CHECKED, [Remark(layer.obstacle)])
        if target not in layer.targets:
            return None
        rows = self.rows(layer, target)
        if any(row.failed for row in rows):
            rows = [row for row in rows if row.status != Status.UNSUPPORTED]
        elif len(rows) < len(layer.cases):
            return Cell(Safety.NOT_CHECKED, [Remark("the run did not get to it")])
        else:  # a route need not take special data; the first case has ordinary data
            rows = rows[:1] + [row for row in rows[1:] if row.status != Status.UNSUPPORTED]
        rows.sort(key=lambda row: list(Safety).index(_safety(row)))
        by_cause: dict[object, Remark] = {}
        for row in rows:
            if row.status != Status.PASS:
                fault = self._faults.get((row.known_issue or "", target))
                remark = Remark(row.what_happened, fault, row.status == Status.DIVERGENT)
                by_cause.setdefault(fault or (row.status, row.kind), remark)
        return Cell(_safety(rows[0]), list(by_cause.values()))

    def cells(self) -> Iterator[tuple[CheckedLayer, str, Cell]]:
        for layer in self.check.layers:
            for target in self.targets:
                if cell := self.cell(layer, target):
                    yield layer, target, cell

    def explanations(self) -> list[Explanation]:
        """One for each distinct remark. The worst come first, and cautions last."""
        found: dict[object, Explanation] = {}
        for layer, target, cell in self.cells():
            if layer.obstacle:  # `unchecked` gives that
                continue
            for remark in cell.remarks:
                safety = Safety.SAFE if remark.is_caution else cell.safety
                fault = remark.fault
                cause = (fault.rule, fault.fixed_in) if fault else (target, remark.text)
                explanation = found.setdefault((safety, cause), Explanation(safety, remark))
                explanation.targets[target] = None
                explanation.layers.update(dict.fromkeys(layer.names))
        return sorted(found.values(), key=lambda each: list(Safety).index(each.safety))

    def unchecked(self) -> list[str]:
        """A line for each layer that no route ran, or that a named route left out."""
        lines = []
        for layer in self.check.layers:
            if layer.obstacle:
                lines.append(f"{title_of(layer)} was not checked: {layer.obstacle}")
                continue
            rows = [self._rows.get((layer.cases[0], target)) for target in layer.targets]
            skipped = [row for row in rows if row and row.status == Status.UNSUPPORTED]
            if self.check.routes_were_named or len(skipped) == len(rows):
                lines += [
                    f"{title_of(layer)} did not run on {row.target}: {row.detail}"
                    for row in skipped
                ]
        return lines
