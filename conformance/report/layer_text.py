"""The answer of `check` as plain text."""

from collections.abc import Iterator

from conformance.errors import printable
from conformance.report.layers import LayerTable, title_of


def _grid(table: LayerTable) -> Iterator[str]:
    rows = [["layer", "", *table.targets]]
    for layer in table.check.layers:
        cells = [table.cell(layer, target) for target in table.targets]
        labels = [cell.label if cell else "-" for cell in cells]
        rows.append([printable(title_of(layer)), layer.description, *labels])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  ".join(text.ljust(width) for text, width in zip(row, widths, strict=True)).rstrip()


def layers_as_text(table: LayerTable) -> str:
    lines = list(_grid(table))
    for explanation in table.explanations():
        lines += ["", explanation.heading, *(f"  {line}" for line in explanation.lines)]
    if table.check.notes:
        lines += ["", *(f"Note: {note}" for note in table.check.notes)]
    return printable("\n".join(lines))
