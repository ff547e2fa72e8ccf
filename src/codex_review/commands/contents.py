"""Whether the code that a finding is about is still in a branch or a working tree."""

from collections.abc import Sequence
from functools import lru_cache

from msgspec.structs import replace

from codex_review.change.content import decode
from codex_review.change.presentation import Source
from codex_review.git import lfs
from codex_review.git.blobs import Blobs
from codex_review.git.objects import Objects
from codex_review.model.finding import Finding
from codex_review.model.step import real_path
from codex_review.rounds.places import is_unchanged, telling_part
from codex_review.secrets.masker import MASK, Masker

_MOVED_CANDIDATES = 200


def still_in(objects: Objects, tree: str, findings: Sequence[Finding], masker: Masker) -> list[Finding]:
    """Those whose code `tree` has, each at its present place. Text that cannot be read is taken to be there."""
    blobs = Blobs(objects)
    entries = objects.entries(tree, {path for each in findings for path in _paths(each) if _is_inside(path)})
    blobs.fetch(entries[each.file] for each in findings if each.file in entries and each.code)
    present, moved = [], []
    for finding in findings:
        entry = entries.get(finding.file or "")
        if not _is_placed(finding):
            before = {real_path(path): old for path, (old, _) in finding.trace.files.items()} if finding.trace else {}
            if any(old != (entries[path].id if path in entries else "") for path, old in before.items()):
                present.append(finding)
        elif entry is None:
            moved.append(finding)
        elif not finding.code.strip() or (source := _source(blobs, entry.id)).text is None:
            present.append(finding)
        elif line := _line_of(finding, source, masker):
            present.append(replace(finding, line=line))
        elif finding.displaced and finding.status == "waived" and is_unchanged(finding, source, masker):
            present.append(finding)  # Its line was edited before the waiver.
    return present + _in_renamed_files(blobs, tree, moved, masker)


def _in_renamed_files(blobs: Blobs, tree: str, findings: list[Finding], masker: Masker) -> list[Finding]:
    """In another file, the lines around it must be there too: one line alone could be anybody's."""
    objects = blobs.objects
    excerpts = [(each, each.excerpt, telling_part(each.excerpt.text)) for each in findings if each.excerpt]
    patterns = {part for _, _, part in excerpts if part}
    if not patterns:
        return []
    paths = objects.files_with(tree, patterns)[:_MOVED_CANDIDATES]
    entries = objects.entries(tree, paths)
    blobs.fetch(entries.values())
    sources = {path: _source(blobs, entry.id) for path, entry in entries.items()}
    found = []
    for finding, excerpt, part in excerpts:
        for path, source in sources.items():
            if part in (source.text or "") and _line_of(replace(finding, code=excerpt.text), source, masker):
                found.append(replace(finding, file=path, line=_line_of(finding, source, masker)))
                break
    return found


def _line_of(finding: Finding, source: Source, masker: Masker) -> int | None:
    """Where the lines that it cites are, whatever is around them now: a doubt keeps a finding on the list."""
    text = source.text or ""
    if MASK in finding.code:
        text = masker.mask(text, finding.file or "")
    cited, lines = [line for _, line in _squeezed(finding.code)], _squeezed(text)
    starts = [
        lines[position][0]
        for position in range(len(lines) - len(cited) + 1)
        if cited and all(_is_same(line, lines[position + offset][1]) for offset, line in enumerate(cited))
    ]
    return min(starts, key=lambda number: abs(number - (finding.line or 0)), default=None)


@lru_cache(maxsize=64)
def _squeezed(text: str) -> list[tuple[int, str]]:
    return [(number, "".join(line.split())) for number, line in enumerate(text.split("\n"), 1) if line.strip()]


def _is_same(cited: str, line: str) -> bool:
    return line == cited or (cited.endswith("…") and line.startswith(cited[:-1]))


def _is_placed(finding: Finding) -> bool:
    """Otherwise it is about a whole change, or about a file that the change deletes."""
    if not finding.file or not finding.blob:
        return False
    traced = finding.trace.files.items() if finding.trace else ()
    return not any(real_path(path) == finding.file and not after for path, (_, after) in traced)


def _paths(finding: Finding) -> list[str]:
    if _is_placed(finding):
        return [finding.file or ""]
    return [real_path(path) for path in finding.trace.files] if finding.trace else []


def _is_inside(path: str) -> bool:
    return "\0" not in path and not {"", ".."} & set(path.split("/"))


def _source(blobs: Blobs, blob: str) -> Source:
    content = blobs.content(blob)
    if content is None or lfs.pointed_to(content):
        return Source(None, blob)
    return Source(decode(content)[0], blob)
