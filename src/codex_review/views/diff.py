"""A saved diff as numbered lines, with findings pinned to theirs."""

import codecs
import re
from collections.abc import Iterable, Sequence
from itertools import groupby, pairwise

from msgspec import Struct

from codex_review.change.hunks import lines_of
from codex_review.commands.reporting import Listed
from codex_review.model.finding import Finding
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


def pin(files: list[FileDiff], findings: Iterable[Listed]) -> None:
    """Of two diffs of one file, the later has the findings."""
    named = {file.path: file for file in files}
    for listed in findings:
        if file := named.get(listed.finding.file or ""):
            file.findings.append(listed)
            if line := _line_of(listed.finding, file):
                line.findings = [*line.findings, listed]
            else:
                file.elsewhere.append(listed)


def surroundings(finding: Finding) -> list[Line]:
    """The code around a finding, with its own line marked."""
    first, text = finding.line or 0, finding.code
    if finding.excerpt:
        first, text = finding.excerpt.first_line, finding.excerpt.text
    if not text:
        return []
    lines = [Line("same", each, new=number) for number, each in enumerate(text.split("\n"), first)]
    for line in lines:
        if line.new == finding.line:
            line.kind = "cited"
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


def _line_of(finding: Finding, file: FileDiff) -> Line | None:
    """By its number. The text only confirms it, since a closed finding or one of format 1 was not followed."""
    if not finding.line or finding.place == "not found":
        return None
    is_deleted = file.facts == ["deleted file"]
    line = next((each for each in file.lines if (each.old if is_deleted else each.new) == finding.line), None)
    cited = next((each for each in surroundings(finding) if each.kind == "cited"), None)
    if line is None or cited is None:
        return None
    expected = "".join(cited.text.removesuffix("…").split())
    shown = "".join(line.text.split())
    return line if shown == expected or (cited.text.endswith("…") and shown.startswith(expected)) else None


def _path(header: str) -> str:
    renamed = re.search(r"(?m)^rename to (.*)", header)
    both = header.partition("\n")[0]
    # Without a rename, the line is the same path twice: `a/PATH b/PATH`.
    name = renamed[1] if renamed else both[len(both) // 2 + 1 :].replace("b/", "", 1)
    if name.startswith('"'):
        return codecs.escape_decode(name[1:-1].encode())[0].decode(errors="replace")
    return name
