"""Checking the place that a reviewer cites, and anchoring the finding there."""

from msgspec.structs import replace

from codex_review.change.presentation import Source
from codex_review.findings import lines as text
from codex_review.model.finding import Anchor, Excerpt, Finding
from codex_review.secrets.masker import Masker

_CITED_LINES = 5
_CONTEXT_LINES = 4


def cited(finding: Finding, source: Source | None, masker: Masker) -> Finding:
    """`source` is the finding's file, if there is one."""
    if source is None:
        return replace(finding, place="not found")
    anchor = Anchor(file=source.path, blob=source.blob, point=source.point)
    finding = replace(finding, anchor=anchor)
    if source.text is None:
        return replace(finding, quote=None)
    lines = text.split(masker.mask(source.text, finding.file or ""))
    quoted = _quoted(finding.quote or "")
    if not quoted and not finding.line:
        return replace(finding, place="confirmed")
    # A quote may have been copied from the diff, with its signs.
    unsigned = _quoted("\n".join(part.removeprefix("+") for part in quoted))
    # The reviewer quotes the masked diff, or the file itself.
    line = _start_of(lines, quoted, finding.line) or _start_of(text.split(source.text), quoted, finding.line)
    if line is None and unsigned:
        line = _start_of(lines, unsigned, finding.line)
    if line is None:
        return replace(finding, place="not found")
    length = min((finding.quote or "").strip().count("\n") + 1, _CITED_LINES)
    first = max(line - _CONTEXT_LINES, 1)
    anchor = replace(
        anchor,
        line=line,
        code=text.kept(lines[line - 1 : line - 1 + length]),
        excerpt=Excerpt(first, text.kept(lines[first - 1 : line - 1 + length + _CONTEXT_LINES])),
    )
    return replace(
        finding, place="confirmed" if finding.line in (None, line) else "corrected", line=line, anchor=anchor
    )


def anchored_anew(finding: Finding, source: Source | None, masker: Masker) -> Finding:
    """For a finding that is upheld on edited code: from now on it is about that."""
    line = finding.line if finding.anchor and finding.anchor.line else None
    anchor = cited(replace(finding, line=line, quote=None), source, masker).anchor
    return replace(finding, anchor=anchor, code_state="same")


def _start_of(lines: list[str], quoted: list[str], line: int | None) -> int | None:
    """Where a quote begins: the place that has most of it in a row, and of those the nearest to `line`."""
    if not quoted:
        return line if line and line <= len(lines) else None
    filled = [(number, _squeezed(each)) for number, each in enumerate(lines, 1) if each.strip()]
    whole = " ".join(each for _, each in filled)
    if not all(part in whole for part in quoted):
        return None

    def rank(start: int) -> tuple[int, bool, bool, int]:
        number, first = filled[start]
        following = filled[start : start + len(quoted)]
        in_a_row = sum(part in each for part, (_, each) in zip(quoted, following, strict=False))
        return in_a_row, number == line, first == quoted[0], -abs(number - (line or 0))

    starts = [start for start, (_, each) in enumerate(filled) if quoted[0] in each]
    return filled[max(starts, key=rank)][0] if starts else None


def _quoted(quote: str) -> list[str]:
    parts = (_squeezed(line).removesuffix("…") for line in quote.split("\n"))
    return [part for part in parts if part not in ("", "...")]


def _squeezed(line: str) -> str:
    return " ".join(line.split())
