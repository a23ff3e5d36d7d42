"""The answer of `check` as plain text."""

from collections.abc import Iterator

from conformance.errors import printable
from conformance.report.layers import LayerTable, Remark, Safety, title_of

_LAYERS_NAMED = 3


def _grid(table: LayerTable) -> Iterator[str]:
    rows = [["layer", "", *table.targets]]
    for layer in table.check.layers:
        cells = [table.cell(layer, target) for target in table.targets]
        labels = [cell.label if cell else "-" for cell in cells]
        rows.append([printable(title_of(layer)), layer.description, *labels])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  ".join(text.ljust(width) for text, width in zip(row, widths, strict=True)).rstrip()


def _explanation(remark: Remark) -> Iterator[str]:
    yield remark.text
    if fault := remark.fault:
        yield f"Known fault {fault.rule}: {fault.reason}"
        if fault.workaround:
            yield f"Workaround: {fault.workaround}"
        yield f"Fixed in {fault.fixed_in}." if fault.fixed_in else "No release is known to fix it."


def layers_as_text(table: LayerTable) -> str:
    lines = list(_grid(table))
    for target, safety, remark, layers in table.remarks():
        names = [name for layer in layers for name in layer.names]
        where = ", ".join(names[:_LAYERS_NAMED])
        if len(names) > _LAYERS_NAMED:
            where += f" and {len(names) - _LAYERS_NAMED} more"
        heading = "Caution" if safety == Safety.SAFE else safety.capitalize()
        lines += ["", f"{heading} on {target}: {where}"]
        lines += [f"  {line}" for line in _explanation(remark)]
    if table.check.notes:
        lines += ["", *(f"Note: {note}" for note in table.check.notes)]
    return printable("\n".join(lines))
