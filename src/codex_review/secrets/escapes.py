"""Reading through backslash escapes and terminal colours, and masking without breaking JSON."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator

from codex_review.secrets.syntax import Span

_ESCAPE = r'\\(?:u[0-9a-fA-F]{4}|["\'\\/nrt])|"|\0|\x1b\[[0-9;]*[mK]'
_MARKS = ("\\", "\0", "\x1b")
_MEANINGS = {"n": "\n", "r": "\r", "t": "\t"}
# Source inside an answer inside a log is escaped three times.
_DEPTH = 3


def through_escapes(text: str, find: Callable[[str], Iterable[Span]], depth: int = _DEPTH) -> Iterator[Span]:
    """What `find` finds in the text, and in what its escaped lines stand for."""
    yield from find(text)
    if depth == 0 or not any(mark in text for mark in _MARKS):
        return
    parts, plain_starts, starts = [], [], []
    length = 0
    for start, part in _unescaped_parts(text):
        parts.append(part)
        plain_starts.append(length)
        starts.append(start)
        length += len(part)

    def place(position: int) -> int:
        index = bisect_right(plain_starts, position) - 1
        return starts[index] + position - plain_starts[index]

    if parts:
        for start, end in through_escapes("".join(parts), find, depth - 1):
            yield place(start), place(end)


def _unescaped_parts(text: str) -> Iterator[tuple[int, str]]:
    offset = 0
    for line in text.split("\n"):
        if "\\" in line or "\0" in line or "\x1b" in line:
            position = 0
            for match in re.finditer(_ESCAPE, line):
                yield offset + position, line[position : match.start()]
                yield offset + match.start(), _meaning(match[0])
                position = match.end()
            yield offset + position, line[position:] + "\n"
        offset += len(line) + 1


def _meaning(escape: str) -> str:
    if escape == '"':
        # Each string gets lines of its own, so that its quotes do not pair with those inside it.
        return "\n"
    if escape[0] != "\\":
        return ""
    if escape[1] == "u":
        return chr(int(escape[2:], 16))
    return _MEANINGS.get(escape[1], escape[1])


def inside_json_strings(text: str, spans: list[Span]) -> list[Span]:
    """Where the text is JSON, the parts of the sorted spans that can be replaced and leave it valid."""
    if not text.lstrip().startswith(("{", "[", '"')) or not _is_json(text):
        return spans
    strings = [match.span(1) for match in re.finditer(r'"((?:[^"\\]++|\\.)*+)"', text)]
    inside_escape = {
        position: match.span()
        for match in re.finditer(r"\\(?:u....|.)", text)
        for position in range(match.start() + 1, match.end())
    }
    kept = []
    for start, end in spans:
        start = inside_escape.get(start, (start, start))[1]
        end = inside_escape.get(end, (end, end))[0]
        first = max(0, bisect_right(strings, (start, len(text))) - 1)
        for opening, closing in strings[first : bisect_right(strings, (end, 0))]:
            if max(start, opening) < min(end, closing):
                kept.append((max(start, opening), min(end, closing)))
    return kept


def _is_json(text: str) -> bool:
    import json

    try:
        json.loads(text, strict=False)
    except (ValueError, RecursionError):
        return False
    return True
