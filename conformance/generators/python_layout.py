"""Python source in lines of a readable length."""

import re
from collections.abc import Iterable

WIDTH = 100
_LAMBDAS_PARAMETERS = re.compile(r"lambda [\w, ]*$")


def indented(lines: Iterable[str]) -> list[str]:
    return [f"    {line}" if line else line for line in lines]


def wrapped(lines: Iterable[str]) -> list[str]:
    """Each line must be a whole statement, or the head of a block. It breaks inside brackets."""
    return [piece for line in lines for piece in _pieces(line)]


def _pieces(line: str) -> list[str]:
    if len(line) <= WIDTH:
        return [line]
    depths = _places_to_break(line)
    hanging = " " * (len(line) - len(line.lstrip()) + (8 if line.endswith(":") else 4))
    pieces, start, indent = [], 0, ""
    while len(indent) + len(line) - start > WIDTH:
        end = start + WIDTH - len(indent)
        later = [at for at in depths if at > start]
        fitting = [at for at in later if at <= end]
        well_filled = [at for at in fitting if at > start + WIDTH // 5]
        if not later:
            break
        if well_filled:
            at = min(reversed(well_filled), key=depths.__getitem__)
        else:
            at = fitting[-1] if fitting else later[0]
        pieces.append(indent + line[start:at].rstrip())
        start, indent = at, hanging
    return [*pieces, indent + line[start:]]


def _places_to_break(line: str) -> dict[int, int]:
    """Where a new line may start, with the number of brackets that are open there."""
    depths, depth, quote, is_escaped = {}, 0, "", False
    for at, character in enumerate(line):
        if quote:
            quote = "" if character == quote and not is_escaped else quote
            is_escaped = character == "\\" and not is_escaped
            continue
        if character == "#":
            break
        if depth and line.endswith(", ", 0, at) and not _LAMBDAS_PARAMETERS.search(line, 0, at):
            depths[at] = depth
        elif depth and line.startswith((" or ", " and ", " for ", " + "), at - 1):
            depths[at] = depth + line.startswith(("and ", "+ "), at)
        quote = character if character in "'\"" else ""
        depth += (character in "([{") - (character in ")]}")
    return depths
