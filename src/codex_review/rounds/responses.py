"""What the author's text says about each finding: the Markdown items that begin with its id, whole."""

import re
import textwrap
from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING

from codex_review.text import clip, unix_lines

if TYPE_CHECKING:
    from markdown_it.tree import SyntaxTreeNode

_SEARCHED_CHARACTERS = 200_000
_ANSWER_CHARACTERS = 4000
_MARKER = r"[ \t]*(?:(?:[-*+]|\d+[.)]|#+)[ \t]+)?(?:\[[ xX]\][ \t]+)?(?:[*_]*Addressed concerns[*_:]*[ \t]*)?"
_ID = r"[*_`\[]*F\d+(?![^\W_])[*_`\]]*"
_BETWEEN_IDS = r"[ \t]*(?:,[ \t]*and|,|and|&|/|\+|[-–])[ \t]*"
_OPENING = re.compile(
    rf"{_MARKER}(?P<ids>{_ID}(?:{_BETWEEN_IDS}{_ID})*)[ \t]*(?:[:.,–—-][*_]*(?=\s|$))?[ \t]*", re.IGNORECASE
)
_SECTION = re.compile(r"[*_]*(What changed|Key decisions|Files modified|Tests)[*_]*:", re.IGNORECASE)


def responses(text: str, ids: Collection[str]) -> dict[str, str]:
    text = unix_lines(text[-_SEARCHED_CHARACTERS:])
    if not any(name in text.upper() for name in ids):
        return {}
    from markdown_it import MarkdownIt
    from markdown_it.tree import SyntaxTreeNode

    lines = text.split("\n")
    found: dict[str, list[str]] = {}
    for start, stop in _items(SyntaxTreeNode(MarkdownIt("commonmark").parse(text)), lines):
        opening = _OPENING.match(lines[start])
        assert opening
        rest = textwrap.dedent("\n".join(lines[start + 1 : stop]))
        body = f"{lines[start][opening.end() :]}\n{rest}".strip()
        for name in _named(opening["ids"], ids):
            found.setdefault(name, []).append(body)
    return {name: clip("\n\n".join(bodies), _ANSWER_CHARACTERS) for name, bodies in found.items() if any(bodies)}


def _items(parent: "SyntaxTreeNode", lines: list[str]) -> Iterator[tuple[int, int]]:
    """The lines of each item. A paragraph or a heading takes in what follows it, up to the next item or section."""
    start: int | None = None
    for node in parent.children:
        if node.map is None:
            continue
        first, stop = node.map
        if node.type == "list_item" and _OPENING.match(lines[first]):
            yield first, _end_of_item(lines, first, stop)
        elif node.type in ("paragraph", "heading"):
            for number in range(first, stop):
                opens = _OPENING.match(lines[number])
                if start is not None and (opens or node.type == "heading" or _SECTION.match(lines[number])):
                    yield start, number
                    start = None
                if opens:
                    start = number
        elif nested := list(_items(node, lines)):
            if start is not None:
                yield start, first
                start = None
            yield from nested
    if start is not None:
        yield start, parent.children[-1].map[1] if parent.children[-1].map else len(lines)


def _end_of_item(lines: list[str], first: int, stop: int) -> int:
    """Markdown takes an unindented line after a list item for a part of it, even if it starts a section."""
    return next((number for number in range(first + 1, stop) if _SECTION.match(lines[number])), stop)


def _named(opening: str, ids: Collection[str]) -> list[str]:
    numbers = {int(number) for number in re.findall(r"\d{1,9}", opening)}
    spans = [range(int(low), int(high)) for low, high in re.findall(r"(?i)F(\d{1,9})[-–]F(\d{1,9})", opening)]
    return [name for name in ids if int(name[1:]) in numbers or any(int(name[1:]) in span for span in spans)]
