"""A saved diff as numbered lines, with findings pinned to theirs."""

import codecs
import re
from collections.abc import Sequence
from itertools import groupby, pairwise

from msgspec import Struct

from codex_review.commands.reporting import Listed
from codex_review.git.hunks import lines_of
from codex_review.model.finding import Excerpt, Finding
from codex_review.text import clip

_LINE_CHARACTERS = 2000
_MOST_WORDS = 2000
_FACT = re.compile(r"(?m)^((?:new|deleted) file|(?:old|new) mode .*|rename from .*)")
_KINDS = {(True, True): "same", (False, True): "add", (True, False): "del"}


class Line(Struct):
    kind: str
    text: str
    old: int = 0
    new: int = 0
    findings: Sequence[Listed] = ()
    # The text in runs, each with whether it changed. Empty where words are not marked.
    words: Sequence[tuple[str, bool]] = ()


class FileDiff(Struct):
    path: str
    lines: list[Line]
    # Such as "new file".
    facts: list[str]
    # Every finding in this file, and those of them that are on none of its lines.
    findings: list[Listed] = []
    elsewhere: list[Listed] = []

    def total(self, kind: str) -> int:
        return sum(line.kind == kind for line in self.lines)


def numbered(patch: str) -> list[Line]:
    """The hunks of one file."""
    lines = []
    for each in lines_of(patch):
        if each.old or each.new:
            text = clip(each.text[1:].rstrip("\r"), _LINE_CHARACTERS)
            lines.append(Line(_KINDS[bool(each.old), bool(each.new)], text, each.old, each.new))
        elif each.text.startswith("@@"):
            lines.append(Line("hunk", clip(each.text, 200)))
    return lines


def patches(diff: str) -> dict[str, str]:
    """By path. A file that changed its type has two."""
    found: dict[str, str] = {}
    for patch in re.split(r"(?m)^(?=diff --git )", diff)[1:]:
        path = _path(patch.partition("\n@@")[0].removeprefix("diff --git "))
        found[path] = found.get(path, "") + patch
    return found


def by_file(diff: str) -> list[FileDiff]:
    return [FileDiff(path, numbered(patch), _FACT.findall(patch)) for path, patch in patches(diff).items()]


def pin(file: FileDiff, listed: Listed, is_located_here: bool) -> None:
    """`is_located_here`: the finding's line was worked out for the content that this diff ends in."""
    finding = listed.finding
    file.findings.append(listed)
    is_deleted = file.facts == ["deleted file"]
    if is_located_here and finding.line and finding.place != "not found":
        for line in file.lines:
            if finding.line == (line.old if is_deleted else line.new):
                line.findings = [*line.findings, listed]
                return
    file.elsewhere.append(listed)


def surroundings(finding: Finding) -> list[Line]:
    """The code that a finding cites, as the reviewer saw it, with its own line marked."""
    anchor = finding.anchor
    if anchor is None or not anchor.code:
        return []
    excerpt = anchor.excerpt or Excerpt(anchor.lines.start, anchor.code)
    lines = []
    for number, text in enumerate(excerpt.text.split("\n"), excerpt.first_line):
        lines.append(Line("cited" if number == anchor.line else "same", text, new=number))
    return lines


def with_words_marked(lines: list[Line]) -> list[Line]:
    """Each run of removed lines is compared with the run that replaces it, so rewrapping marks nothing."""
    runs = [(kind, list(run)) for kind, run in groupby(lines, lambda line: line.kind)]
    for (kind, removed), (next_kind, added) in pairwise(runs):
        if (kind, next_kind) == ("del", "add"):
            _mark_words(removed, added)
    return lines


def _mark_words(removed: list[Line], added: list[Line]) -> None:
    from difflib import SequenceMatcher

    old, new = ([word for line in run for word in _words(line)] for run in (removed, added))
    if len(old) + len(new) > _MOST_WORDS:
        return
    matcher = SequenceMatcher(None, [word.strip() for word in old], [word.strip() for word in new], autojunk=False)
    blocks = matcher.get_matching_blocks()
    for side, run in enumerate((removed, added)):
        same = {block[side] + offset for block in blocks for offset in range(block.size)}
        position = 0
        for line in run:
            words = [(word, number not in same) for number, word in enumerate(_words(line), position)]
            position += len(words)
            parts = groupby(words, lambda pair: pair[1])
            line.words = [("".join(word for word, _ in part), is_changed) for is_changed, part in parts]


def _words(line: Line) -> list[str]:
    return re.findall(r"\s*(?:\w+|\S)", line.text)


def _path(header: str) -> str:
    renamed = re.search(r"(?m)^rename to (.*)", header)
    both = header.partition("\n")[0]
    # Without a rename, the line is the same path twice: `a/PATH b/PATH`.
    name = renamed[1] if renamed else both[len(both) // 2 + 1 :].replace("b/", "", 1)
    if name.startswith('"'):
        return codecs.escape_decode(name[1:-1].encode())[0].decode(errors="replace")
    return name
