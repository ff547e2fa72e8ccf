"""Reading one file's patch line by line: masking it, and giving it line numbers."""

import re
from collections.abc import Iterator, Mapping

from msgspec import Struct

NUMBER_EVERY = 20

_HUNK = re.compile(r"@@ -(\d+)\S* \+(\d+)\S* @@")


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
        if hunk := _HUNK.match(text):
            old, new, in_hunk = int(hunk[1]), int(hunk[2]), True
        elif text.startswith("diff --git "):
            in_hunk = False
        if in_hunk and text.startswith(("-", " ")):
            line.old, old = old, old + 1
        if in_hunk and text.startswith(("+", " ")):
            line.new, new = new, new + 1
        yield line


def masked(patch: str, old: Mapping[int, str], new: Mapping[int, str]) -> tuple[str, list[Line]]:
    """The patch with each file's masked lines put in, and those lines."""
    lines, changed = list(lines_of(patch)), []
    for line in lines:
        if hunk := _HUNK.match(line.text):
            line.text = hunk[0]  # Git adds the start of an earlier line, which may be half of a secret.
        elif line.new in new or line.old in old:
            line.text = line.text[0] + (new[line.new] if line.new in new else old[line.old])
            changed.append(line)
    return "".join(f"{line.text}\n" for line in lines), changed


def numbered(patch: str) -> str:
    """The patch for a prompt. Models miscount in a long hunk, so `@@ line N` stands before every 20th line of one."""
    texts = []
    since_number = 0
    for line in lines_of(patch):
        if line.text.startswith("index "):
            continue
        if line.text.startswith("@@"):
            since_number = 0
        elif line.new:
            if since_number == NUMBER_EVERY:
                texts.append(f"@@ line {line.new}")
                since_number = 0
            since_number += 1
        texts.append(line.text)
    return "\n".join(texts) + "\n"
