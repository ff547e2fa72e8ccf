"""Reading a patch: its hunks, and the numbers of its lines."""

import re
from collections.abc import Iterator

from msgspec import Struct

HEADER = re.compile(r"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", re.MULTILINE)


class Hunk(Struct, frozen=True):
    """The lines before and after. An empty range is the gap before the line at which it starts."""

    old: range
    new: range


class Line(Struct):
    text: str
    # Its number in the file before and after, or 0 where it is no line of that file.
    old: int = 0
    new: int = 0


def lines_of(patch: str) -> Iterator[Line]:
    old = new = 0
    in_hunk = False
    for text in patch.removesuffix("\n").split("\n"):
        line = Line(text)
        if header := HEADER.match(text):
            old, new, in_hunk = int(header[1]), int(header[3]), True
        elif text.startswith("diff --git "):
            in_hunk = False
        if in_hunk and text.startswith(("-", " ")):
            line.old, old = old, old + 1
        if in_hunk and text.startswith(("+", " ")):
            line.new, new = new, new + 1
        yield line


def hunks_of(patch: str) -> list[Hunk]:
    return [Hunk(_span(header[1], header[2]), _span(header[3], header[4])) for header in HEADER.finditer(patch)]


def follow_line(hunks: list[Hunk], line: int) -> int | Hunk:
    """Where a line is afterwards, or the hunk that edits or removes it. `hunks` have no context."""
    shift = 0
    for hunk in hunks:
        if line < hunk.old.start:
            break
        if line in hunk.old:
            return hunk
        shift = hunk.new.stop - hunk.old.stop
    return line + shift


def touch(one: range, other: range) -> bool:
    """Whether two spans share a line. A gap touches the lines on both sides of it."""
    if one and other:
        return one.start < other.stop and other.start < one.stop
    return one.start <= other.stop and other.start <= one.stop


def _span(start: str, length: str | None) -> range:
    """git numbers an empty span by the line before it."""
    count = 1 if length is None else int(length)
    first = int(start) if count else int(start) + 1
    return range(first, first + count)
