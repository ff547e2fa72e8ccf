"""What the author's text says about each finding: the Markdown items that begin with its id, whole."""

import re
import textwrap
from collections.abc import Collection, Iterator

from msgspec import Struct

from codex_review.text import clip, unix_lines

_SEARCHED_CHARACTERS = 200_000
_ANSWER_CHARACTERS = 8000

_ID = r"[*_`\[]{0,3}(?:Finding )?F\d{1,9}(?![^\W_]|['’@]|\.\w)[*_`\]]{0,3}"
_IDS = rf"{_ID}(?: ?(?:, and|,|and|&|/|\+|[-–]|to|\.\.) ?{_ID})*"
_SEPARATOR = r"(?: \([^()\n]{0,200}\)[*_]{0,3})? ?(?:[:：]|[.,)|→–—-](?=[*_]*(?:\s|$)))"
_MARKER = r"[ \t]*(?:(?:[-*+•|]|\d+[.)]|#+)[ \t]+)?(?:\[[ x]\] )?(?:[*_]*Addressed concerns[*_:]* *(?:- )?)?"
_OPENING = re.compile(rf"{_MARKER}(?P<ids>{_IDS})(?P<separator>{_SEPARATOR})?", re.IGNORECASE)
# A description that was typed on one line has several answers in it.
_NEXT_ON_THE_LINE = re.compile(rf"(?<=[^\s\d][.;!])[ ]+(?={_IDS}:|Addressed concerns:)")
_SECTION = re.compile(r"[*_]*(What changed|Key decisions|Files modified|Tests|Addressed concerns)[*_]*:", re.IGNORECASE)


class _Line(Struct):
    text: str
    is_code: bool = False
    starts_block: bool = False
    is_rule: bool = False
    # The level of the heading that it is.
    heading: int = 0
    # Where the list item that it starts ends.
    item_end: int = 0
    # How many list items it lies in.
    depth: int = 0
    opening: re.Match[str] | None = None


def responses(text: str, ids: Collection[str]) -> dict[str, str]:
    text = textwrap.dedent(unix_lines(text[-_SEARCHED_CHARACTERS:]).removeprefix("\ufeff"))
    if not any(name in text.upper() for name in ids):
        return {}
    lines = _parsed("\n".join(part for line in _parsed(text) for part in _split(line)))
    found: dict[str, list[str]] = {}
    for start, opening in _openings(lines):
        if names := _named(opening["ids"], ids):
            rest = [line.text for line in lines[start + 1 : _end(lines, start)]]
            body = "\n".join([_first_line(opening), _dedented(rest, lines[start])]).strip()
            for name in names:
                found.setdefault(name, []).append(body)
    return {
        name: clip("\n\n".join(bodies).strip(), _ANSWER_CHARACTERS) for name, bodies in found.items() if any(bodies)
    }


def _parsed(text: str) -> list[_Line]:
    from markdown_it import MarkdownIt

    lines = [_Line(each) for each in text.split("\n")]
    for token in MarkdownIt("commonmark", {"html": False}).disable(["inline", "lheading"]).parse(text):
        if token.map is None:
            continue
        first, stop = token.map
        lines[first].starts_block = True
        if token.type == "heading_open":
            lines[first].heading = int(token.tag[1])
        elif token.type == "hr":
            lines[first].is_rule = True
        elif token.type == "list_item_open":
            lines[first].item_end = stop
            for line in lines[first:stop]:
                line.depth += 1
        elif token.type in ("fence", "code_block"):
            for line in lines[first:stop]:
                line.is_code = True
    return lines


def _split(line: _Line) -> Iterator[str]:
    start = 0
    for gap in () if line.is_code else _NEXT_ON_THE_LINE.finditer(line.text):
        if line.text.count("`", 0, gap.start()) % 2 == 0:
            yield line.text[start : gap.start()]
            start = gap.end()
    yield line.text[start:]


def _openings(lines: list[_Line]) -> list[tuple[int, re.Match[str]]]:
    """Inside an answer or a paragraph, a line that only happens to begin with an id opens nothing."""
    answer_end = 0
    for number, line in enumerate(lines):
        opening = None if line.is_code else _OPENING.match(line.text)
        if opening is None:
            continue
        is_new_block = line.starts_block and number >= answer_end
        is_labelled = opening["separator"] and (line.starts_block or opening["separator"][-1] not in ".,)")
        if is_new_block or is_labelled:
            line.opening = opening
            answer_end = max(answer_end, line.item_end)
    return [(number, line.opening) for number, line in enumerate(lines) if line.opening]


def _end(lines: list[_Line], start: int) -> int:
    """An answer takes in what follows it, up to the next answer or section."""
    first = lines[start]
    stop = next((number for number in range(start + 1, len(lines)) if _ends(first, lines[number])), len(lines))
    if not first.item_end or stop <= first.item_end:
        return stop
    # After a list, a paragraph is a closing remark, unless the answers go on or the item announces it.
    own = "\n".join(line.text for line in lines[start : first.item_end])
    if (stop < len(lines) and lines[stop].opening) or own.rstrip().endswith(":"):
        return stop
    return first.item_end


def _ends(first: _Line, line: _Line) -> bool:
    if line.is_code:
        return False
    if line.item_end and line.depth <= first.depth:
        return True
    if first.item_end and _indent(line) > _indent(first):
        return False
    if line.opening or line.is_rule:
        return True
    if first.heading:
        return 0 < line.heading <= first.heading
    return bool(line.heading or (first.text.lstrip().startswith("|") and not line.text) or _SECTION.match(line.text))


def _indent(line: _Line) -> int:
    return len(line.text) - len(line.text.lstrip())


def _first_line(opening: re.Match[str]) -> str:
    """Without a plain "F1:". Any other opening is part of what the author says."""
    text = opening.string[opening.start("ids") :]
    if opening["separator"] and opening["separator"].endswith("|"):
        return "; ".join(cell.strip() for cell in text.strip("| ").split("|")[1:])
    return re.sub(r"(?i)^(\*\*|`|)F\d+(\1[:：]|[:：]\1|\1 [–—-] |\1\s*$)\s*", "", text)


def _dedented(rest: list[str], first: _Line) -> str:
    """Only as far as the item's own text is indented, since some of the lines may follow the item."""
    margin = _indent(first)
    if first.item_end:
        margin += len(first.text.split()[0]) + 1
    return "\n".join(re.sub(rf"^[ \t]{{0,{margin}}}", "", text) for text in rest)


def _named(opening: str, ids: Collection[str]) -> list[str]:
    numbers = {int(number) for number in re.findall(r"\d+", opening)}
    ends = re.findall(r"(?i)F(\d+)\W*? ?(?:[-–]|to|\.\.) ?\W*F(\d+)", opening)
    spans = [range(int(low), int(high)) for low, high in ends]
    return [name for name in ids if int(name[1:]) in numbers or any(int(name[1:]) in span for span in spans)]
