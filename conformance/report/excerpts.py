"""Long text, cut for a report."""

import re
from itertools import takewhile

_LONGEST_LINE = 200
_FRAME = re.compile(r"\s*#\d+ ")
_GAP = "[...]"


def clipped(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - len(_GAP)]}{_GAP}"


def output_excerpt(output: str, length: int) -> str:
    """The start, where a failed check is named, and the end. Of a sanitizer, the faulting stack."""
    if len(output) <= length:
        return output
    lines = [
        clipped(line.rstrip(), min(_LONGEST_LINE, length // 2)) for line in output.splitlines()
    ]
    if stack := _to_the_end_of_the_first_stack(lines):
        start, end = _fitting(stack, length), []
    else:
        start = _fitting(lines, length * 2 // 3)
        end = _fitting(lines[len(start) :][::-1], length // 3)[::-1]
    gap = [_GAP] if len(start) + len(end) < len(lines) else []
    return "\n".join([*start, *gap, *end])


def has_a_sanitizers_stack(output: str) -> bool:
    return bool(_to_the_end_of_the_first_stack(output.splitlines()))


def _to_the_end_of_the_first_stack(lines: list[str]) -> list[str]:
    heading = list(takewhile(lambda line: not _FRAME.match(line), lines))
    frames = list(takewhile(_FRAME.match, lines[len(heading) :]))
    is_a_sanitizers = any("Sanitizer" in line or "runtime error" in line for line in heading)
    return heading + frames if frames and is_a_sanitizers else []


def _fitting(lines: list[str], length: int) -> list[str]:
    kept = []
    for line in lines:
        length -= len(line) + 1
        if length < 0:
            break
        kept.append(line)
    return kept
