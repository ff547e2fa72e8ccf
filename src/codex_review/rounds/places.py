"""Where a finding is: checking the place that it cites, and keeping it there as the code moves."""

from collections.abc import Iterable

from msgspec.structs import replace

from codex_review.change import content
from codex_review.change.hunks import masked
from codex_review.change.presentation import Source
from codex_review.git.blobs import Blobs
from codex_review.git.hunks import Hunk, follow_line, hunks
from codex_review.git.objects import Objects
from codex_review.model.finding import Excerpt, Finding
from codex_review.secrets.masker import MASK, Masker
from codex_review.text import clip

_CITED_LINES = 5
_CONTEXT_LINES = 4
_LINE_CHARACTERS = 300
_FIX_CHARACTERS = 6000


def located(finding: Finding, source: Source | None, masker: Masker) -> Finding:
    if source is None:
        return replace(finding, place="not found")
    if source.text is None:
        return replace(finding, quote=None, blob=source.blob)
    lines = _lines(source.text, finding, masker)
    quoted = _quoted(finding.quote or "")
    finding = replace(finding, blob=source.blob)
    if not quoted and not finding.line:
        return replace(finding, place="confirmed")
    # A quote may have been copied from the diff, with its signs.
    unsigned = _quoted("\n".join(part.removeprefix("+") for part in quoted))
    # The reviewer quotes the masked diff, or the file itself.
    line = _cited(lines, quoted, finding.line) or _cited(_split(source.text), quoted, finding.line)
    if line is None and unsigned:
        line = _cited(lines, unsigned, finding.line)
    if line is None:
        return replace(finding, place="not found")
    length = min((finding.quote or "").strip().count("\n") + 1, _CITED_LINES)
    finding = replace(
        finding,
        place="confirmed" if finding.line in (None, line) else "corrected",
        line=line,
        code=_shown(lines[line - 1 : line - 1 + length]),
    )
    return replace(finding, excerpt=_excerpt(finding, lines))


def followed(finding: Finding, source: Source | None, objects: Objects, masker: Masker) -> Finding:
    """On its line in the present version of its file. `fix_diff` has what was done there since it was last seen."""
    if source is None:
        return replace(finding, displaced=True)
    if source.text is None or (finding.blob and finding.blob == source.blob):
        return finding
    if finding.status == "waived" and not finding.code:
        return finding  # The waiver is about the whole file as it was.
    lines = _lines(source.text, finding, masker)
    stored = Blobs(objects).content(finding.blob) if finding.blob and source.blob else None
    changes = None if stored is None else hunks(objects, finding.blob, source.blob, ignore_space=True)
    old: list[str] = []
    if stored is not None:
        old = _lines(content.decode(stored)[0], finding, masker)
        fix = _fix(finding.line, hunks(objects, finding.blob, source.blob, context=3) or [], old, lines)
        finding = replace(finding, fix_diff=fix)
    finding = replace(finding, blob=source.blob)
    if not finding.line or finding.place == "not found":
        return finding
    if changes is None:
        return _moved_to(finding, _recognised(finding, lines) or finding.line, lines)
    line, is_edited = follow_line(changes, finding.line)
    if is_edited:
        line = _moved_within(old, finding.line, lines, changes) or line
    elif _texts(old, finding.line) != _texts(lines, line):
        # Git's lines are not the text's, as for a file in Git LFS.
        line = _recognised(finding, lines) or finding.line
    return _moved_to(finding, line, lines)


def is_unchanged(finding: Finding, source: Source | None, masker: Masker) -> bool:
    return unchanged(finding, source, masker) is not None


def unchanged(finding: Finding, source: Source | None, masker: Masker) -> Finding | None:
    """On its present line, if the code that it cites is still there. Where it cites none, its whole file must be."""
    if source is None:
        return None
    if finding.blob and finding.blob == source.blob and (finding.excerpt or not finding.displaced):
        return finding
    if source.text is None or not finding.code:
        return None
    lines = _lines(source.text, finding, masker)
    line = _recognised(finding, lines)
    if line is None or not _has_its_code(finding, lines, line):
        return None
    return _moved_to(replace(finding, blob=source.blob), line, lines)


def telling_part(text: str) -> str:
    """What to search for, to find some stored lines in other files."""
    return max((line.strip().removesuffix("…") for line in text.replace(MASK, "\n").split("\n")), key=len)


def _moved_to(finding: Finding, line: int, lines: list[str]) -> Finding:
    line = min(line, len(lines))
    # The excerpt of a waived finding is the code that the user accepted, so it does not follow an edit.
    if finding.status == "waived" and not _has_its_code(finding, lines, line):
        return replace(finding, line=line, displaced=True, excerpt=None)
    is_original = _texts(lines, line) == _texts(finding.code.split("\n"), 1)
    finding = replace(finding, line=line, displaced=not is_original)
    return replace(finding, excerpt=_excerpt(finding, lines))


def _has_its_code(finding: Finding, lines: list[str], line: int) -> bool:
    length = finding.code.count("\n") + 1
    return _texts(lines, line, length) == _texts(*_remembered(finding), length)


def _moved_within(old: list[str], line: int, new: list[str], changes: list[Hunk]) -> int | None:
    """Where a line that the diff removes has been added again."""
    added = _equal_lines(old, line, new, (number for hunk in changes for number in hunk.new))
    if len(added) == 1 and len(_equal_lines(old, line, old, range(1, len(old) + 1))) == 1:
        return added[0]
    return _by_neighbours(old, line, new, added)


def _recognised(finding: Finding, lines: list[str]) -> int | None:
    """Its line, found with no diff: by its text and that of its neighbours."""
    known, position = _remembered(finding)
    equal = _equal_lines(known, position, lines, range(1, len(lines) + 1))
    if finding.excerpt:
        return _by_neighbours(known, position, lines, sorted(equal, key=lambda each: abs(each - (finding.line or 0))))
    if finding.line in equal:
        return finding.line
    return equal[0] if len(equal) == 1 and not finding.displaced else None


def _remembered(finding: Finding) -> tuple[list[str], int]:
    """The lines that the record has of its place, and which of them is its own."""
    if finding.excerpt and finding.line:
        return finding.excerpt.text.split("\n"), finding.line - finding.excerpt.first_line + 1
    return finding.code.split("\n"), 1


def _equal_lines(known: list[str], line: int, lines: list[str], numbers: Iterable[int]) -> list[int]:
    wanted = _texts(known, line)
    return [number for number in numbers if any(wanted) and _texts(lines, number) == wanted]


def _by_neighbours(known: list[str], line: int, lines: list[str], candidates: list[int]) -> int | None:
    """The candidate that has most of the line's neighbours. The same text among other lines is other code."""
    offsets = [offset for offset in (-2, -1, 1, 2) if any(_texts(known, line + offset))]

    def shared(number: int) -> int:
        return sum(_texts(known, line + offset) == _texts(lines, number + offset) for offset in offsets)

    best = max(candidates, key=shared, default=None)
    return best if best and 2 * shared(best) >= len(offsets) else None


def _fix(line: int | None, changes: list[Hunk], old: list[str], new: list[str]) -> str:
    """The hunks at the finding's line, or all of the file's if none is there."""
    near = [hunk for hunk in changes if line and line in hunk.old]
    # The lines come from the masked files, since a hunk may hold too little of a secret to know it by.
    patch, _ = masked("\n".join(hunk.text for hunk in near or changes), _numbered(old), _numbered(new))
    return clip(patch.rstrip("\n"), _FIX_CHARACTERS)


def _numbered(lines: list[str]) -> dict[int, str]:
    return {number: _shown([line]) for number, line in enumerate(lines, 1)}


def _cited(lines: list[str], quoted: list[str], line: int | None) -> int | None:
    """Where a quote begins: the place that has most of it in a row, and of those the nearest to `line`."""
    if not quoted:
        return line if line and line <= len(lines) else None
    filled = [(number, _squeezed(text)) for number, text in enumerate(lines, 1) if text.strip()]
    whole = " ".join(text for _, text in filled)
    if not all(part in whole for part in quoted):
        return None

    def rank(start: int) -> tuple[int, bool, bool, int]:
        number, text = filled[start]
        following = filled[start : start + len(quoted)]
        in_a_row = sum(part in each for part, (_, each) in zip(quoted, following, strict=False))
        return in_a_row, number == line, text == quoted[0], -abs(number - (line or 0))

    starts = [start for start, (_, text) in enumerate(filled) if quoted[0] in text]
    return filled[max(starts, key=rank)][0] if starts else None


def _excerpt(finding: Finding, lines: list[str]) -> Excerpt:
    line = finding.line or 1
    first = max(line - _CONTEXT_LINES, 1)
    return Excerpt(first, _shown(lines[first - 1 : line + finding.code.count("\n") + _CONTEXT_LINES]))


def _lines(text: str, finding: Finding, masker: Masker) -> list[str]:
    return _split(masker.mask(text, finding.file or ""))


def _split(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n")


def _quoted(quote: str) -> list[str]:
    parts = (_squeezed(line).removesuffix("…") for line in quote.split("\n"))
    return [part for part in parts if part not in ("", "...")]


def _texts(lines: list[str], line: int, length: int = 1) -> list[str]:
    """Some lines as they compare: without white space, and no longer than the record keeps them."""
    if line < 1:
        return []
    return ["".join(_shown([text]).split()) for text in lines[line - 1 : line - 1 + length]]


def _shown(lines: list[str]) -> str:
    return "\n".join(clip(line.rstrip(), _LINE_CHARACTERS) for line in lines)


def _squeezed(text: str) -> str:
    return " ".join(text.split())
