"""Where a finding is: checking the place that it cites, and keeping it there as the code moves."""

from msgspec.structs import replace

from codex_review.change.presentation import Source
from codex_review.git.hunks import follow_line, hunks
from codex_review.git.objects import Objects
from codex_review.model.finding import Excerpt, Finding
from codex_review.secrets.masker import Masker
from codex_review.text import clip

_CITED_LINES = 5
_CONTEXT_LINES = 4
_LINE_CHARACTERS = 300
_FIX_CHARACTERS = 6000


def located(finding: Finding, source: Source | None, masker: Masker) -> Finding:
    if source is None:
        return replace(finding, place="not found", quote=None)
    if source.text is None:
        return replace(finding, quote=None, blob=source.blob)
    lines = _lines(source, finding, masker)
    quoted = _quoted(finding.quote)
    finding = replace(finding, blob=source.blob)
    if not quoted and not finding.line:
        return replace(finding, place="confirmed")
    # The reviewer quotes the masked diff, or the file itself.
    line = _nearest(lines, quoted, finding.line) or _nearest(source.text.split("\n"), quoted, finding.line)
    if line is None:
        return replace(finding, place="not found")
    length = min(max(len(quoted), 1), _CITED_LINES)
    first = max(line - _CONTEXT_LINES, 1)
    return replace(
        finding,
        place="confirmed" if finding.line in (None, line) else "corrected",
        line=line,
        code=_shown(lines[line - 1 : line - 1 + length]),
        excerpt=Excerpt(first, _shown(lines[first - 1 : line - 1 + length + _CONTEXT_LINES])),
    )


def followed(finding: Finding, source: Source | None, objects: Objects, masker: Masker) -> Finding:
    """On its line in the present version of its file. `fix_diff` has what was done there since it was last seen."""
    if source is None:
        return replace(finding, displaced=True)
    if source.text is None or (finding.blob and finding.blob == source.blob):
        return finding
    moved = hunks(objects, finding.blob, source.blob) if finding.blob and source.blob else None
    if moved is None:
        line = _nearest(_lines(source, finding, masker), _quoted(finding.code), finding.line) if finding.code else None
        is_lost = bool(finding.code) and line is None
        return replace(finding, line=line or finding.line, displaced=is_lost, blob=source.blob)
    fix = masker.mask(_fix(finding, source, objects), finding.file or "")
    finding = replace(finding, blob=source.blob, fix_diff=clip(fix, _FIX_CHARACTERS))
    if not finding.line or finding.place == "not found":
        return finding
    line, is_edited = follow_line(moved, finding.line)
    lines = _lines(source, finding, masker)
    if is_edited and finding.code:
        # A line that was only indented anew, or moved within its hunk, is still there.
        hunk = next(each for each in moved if finding.line in each.old)
        within = _nearest(lines[hunk.new.start - 1 : hunk.new.stop - 1], _quoted(finding.code)[:1], 1)
        if within:
            line, is_edited = hunk.new.start + within - 1, False
    return replace(finding, line=min(line, len(lines)), displaced=finding.displaced or is_edited)


def is_unchanged(finding: Finding, source: Source | None, masker: Masker) -> bool:
    """Whether the code that it cites is still there. Where it cites none, its whole file must be."""
    if source is None:
        return False
    if finding.blob and finding.blob == source.blob and not finding.displaced:
        return True
    if source.text is None or not finding.code:
        return False
    return _squeezed(finding.code).removesuffix("…") in _squeezed("\n".join(_lines(source, finding, masker)))


def _fix(finding: Finding, source: Source, objects: Objects) -> str:
    """The hunks at the finding's line, or all of the file's if none is there."""
    changes = hunks(objects, finding.blob, source.blob, context=3) or []
    near = [hunk for hunk in changes if finding.line and finding.line in hunk.old]
    return "\n".join(hunk.text for hunk in near or changes)


def _nearest(lines: list[str], quoted: list[str], line: int | None) -> int | None:
    if not quoted:
        return line if line and line <= len(lines) else None
    whole = _squeezed("\n".join(lines))
    if not all(part in whole for part in quoted):
        return None
    matches = [number for number, text in enumerate(lines, 1) if quoted[0] in _squeezed(text)]
    return min(matches, key=lambda number: abs(number - (line or 0)), default=None)


def _lines(source: Source, finding: Finding, masker: Masker) -> list[str]:
    return masker.mask(source.text or "", finding.file or "").removesuffix("\n").split("\n")


def _quoted(quote: str | None) -> list[str]:
    return [_squeezed(line).removesuffix("…") for line in (quote or "").split("\n") if line.strip()]


def _shown(lines: list[str]) -> str:
    return "\n".join(clip(line.rstrip(), _LINE_CHARACTERS) for line in lines)


def _squeezed(text: str) -> str:
    return " ".join(text.split())
