"""Where two versions of a file differ, line by line."""

import re

from msgspec import Struct

from codex_review.git.objects import Objects

_HEADER = re.compile(r"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", re.MULTILINE)
_PLAIN = ("--no-ext-diff", "--no-textconv", "--text", "--diff-algorithm=histogram", "--inter-hunk-context=0")


class Hunk(Struct, frozen=True):
    old: range
    new: range
    text: str


def hunks(objects: Objects, old: str, new: str, context: int = 0, ignore_space: bool = False) -> list[Hunk] | None:
    """None where one of the two blobs is not kept."""
    options = [*_PLAIN, f"-U{context}"]
    if ignore_space:
        options.append("--ignore-all-space")
    patch = objects.git.maybe("diff", *options, old, new)
    if patch is None:
        return None
    headers = list(_HEADER.finditer(patch))
    ends = [header.start() for header in headers[1:]] + [len(patch)]
    return [
        Hunk(_span(header[1], header[2]), _span(header[3], header[4]), patch[header.start() : end].rstrip("\n"))
        for header, end in zip(headers, ends, strict=False)
    ]


def follow_line(changes: list[Hunk], line: int) -> tuple[int, bool]:
    """Where a line is afterwards, and whether it was itself edited or removed. `changes` has no context."""
    shift = 0
    for hunk in changes:
        if line < hunk.old.start:
            break
        if line in hunk.old:
            offset = min(line - hunk.old.start, max(len(hunk.new) - 1, 0))
            return hunk.new.start + offset, True
        shift = hunk.new.stop - hunk.old.stop
    return line + shift, False


def _span(start: str, length: str | None) -> range:
    """git numbers an empty span by the line before it."""
    count = 1 if length is None else int(length)
    first = int(start) + (count == 0)
    return range(first, first + count)
