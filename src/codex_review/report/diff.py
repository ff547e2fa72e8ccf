"""A saved diff as numbered lines, with findings pinned to theirs."""

import codecs
import re
from collections.abc import Iterable, Sequence

from msgspec import Struct

from codex_review.model.finding import Finding
from codex_review.text import clip


class Line(Struct):
    kind: str
    text: str
    old: int | None = None
    new: int | None = None
    findings: Sequence[Finding] = ()


class FileDiff(Struct):
    path: str
    lines: list[Line] = []
    # Findings in this file whose line is gone, or lies outside the hunks.
    elsewhere: list[Finding] = []

    def total(self, kind: str) -> int:
        return sum(line.kind == kind for line in self.lines)


def numbered(diff: Iterable[str]) -> list[Line]:
    """The hunks of one file."""
    lines: list[Line] = []
    old = new = 0
    for text in diff:
        if hunk := re.match(r"@@ -(\d+)\S* \+(\d+)", text):
            old, new = int(hunk[1]), int(hunk[2])
            lines.append(Line("hunk", text))
        elif lines and text[:1] in ("+", "-", " "):
            in_old, in_new = text[0] != "+", text[0] != "-"
            kind = "same" if in_old and in_new else "add" if in_new else "del"
            lines.append(
                Line(kind, clip(text[1:].rstrip("\r"), 2000), old if in_old else None, new if in_new else None)
            )
            old, new = old + in_old, new + in_new
    return lines


def by_file(diff: str) -> list[FileDiff]:
    files = []
    for part in re.split(r"^diff --git ", diff, flags=re.MULTILINE)[1:]:
        header, _, _ = part.partition("\n@@")
        facts = [Line("hunk", text) for text in re.findall(r"(?m)^(?:(?:old|new) mode|rename from) .*", header)]
        files.append(FileDiff(_path(header), facts + numbered(part.split("\n"))))
    return files


def _path(header: str) -> str:
    renamed = re.search(r"(?m)^rename to (.*)", header)
    both = header.partition("\n")[0]
    # Without a rename, the line is the same path twice: `a/PATH b/PATH`.
    name = renamed[1] if renamed else both[len(both) // 2 + 1 :].replace("b/", "", 1)
    if name.startswith('"'):
        return codecs.escape_decode(name[1:-1].encode())[0].decode(errors="replace")
    return name


def pin(files: list[FileDiff], findings: Iterable[Finding]) -> None:
    """Each goes to the nearest line that still has the code which it cited."""
    named = {file.path: file for file in files}
    for finding in findings:
        file = named.get(finding.file or "")
        if file is None:
            continue
        code = finding.code.partition("\n")[0].strip()
        matches = [line for line in file.lines if code and line.kind != "hunk" and line.text.strip() == code]
        if matches:
            line = min(matches, key=lambda line: abs((line.new or line.old or 0) - (finding.line or 0)))
            line.findings = [*line.findings, finding]
        else:
            file.elsewhere.append(finding)
