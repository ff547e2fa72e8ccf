"""Where a finding's code is in some tree. Every view, prompt and rule asks here.

Renames and lines come from git's diff. Where that loses the code, there is one search by its text. Code that
was edited is "changed", at the line where the diff has what replaced it.
"""

from collections.abc import Collection, Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from codex_review.change.content import decode
from codex_review.findings import lines as text
from codex_review.git import lfs
from codex_review.git.blobs import LARGEST_BYTES
from codex_review.git.hunks import Hunk, follow_line
from codex_review.git.tree import Tree
from codex_review.model.changeset import Entry, blob_of
from codex_review.model.finding import Anchor, CodeState, Finding
from codex_review.text import printable

_NEIGHBOURS = (-2, -1, 1, 2)
_MOST_FILES_SEARCHED = 200


class Place(Struct, frozen=True):
    state: CodeState
    file: str
    # Of changed code, where git's diff has what replaced it.
    line: int | None = None


def located(findings: Sequence[Finding], tree: Tree) -> list[Finding]:
    """Each at its place in the tree. One with no code to follow stays as it is."""
    places = locate([finding.anchor for finding in findings if finding.anchor and finding.anchor.file], tree)
    moved = []
    for finding in findings:
        if finding.anchor and (place := places.get(finding.anchor)):
            # A line that was never found in its file stays the reviewer's word.
            line = place.line if finding.anchor.line else finding.line
            finding = replace(finding, file=printable(place.file), line=line, code_state=place.state)
        moved.append(finding)
    return moved


def locate(anchors: Collection[Anchor], tree: Tree) -> dict[Anchor, Place]:
    """Many at once, because git answers for all of them in a few processes."""
    paths = _paths(anchors, tree)
    pairs = [(anchor.blob, blob_of(tree.entry(path))) for anchor, path in paths.items() if anchor.line and anchor.blob]
    tree.blobs.fetch_hunks(pairs, ignore_space=True)
    places = {anchor: _in_its_file(anchor, path, tree) for anchor, path in paths.items()}
    # Code that was replaced is changed, even if some other file has a twin of it.
    lost = [anchor for anchor, place in places.items() if place.state != "same" and not place.line and anchor.code]
    return places | _in_other_files(lost, paths, tree)


def _paths(anchors: Collection[Anchor], tree: Tree) -> dict[Anchor, str]:
    """What each one's file is called now."""
    tree.look_up(anchor.file for anchor in anchors)
    paths = {anchor: anchor.file for anchor in anchors}
    missing: dict[str, list[Anchor]] = {}
    for anchor in anchors:
        if anchor.blob and tree.entry(anchor.file) is None:
            missing.setdefault(anchor.point, []).append(anchor)
    for point, same_point in missing.items():
        gone = {anchor.file: Entry("100644", anchor.blob) for anchor in same_point}
        renames = tree.since_if_known(point).renames(gone)
        paths |= {anchor: renames.get(anchor.file, anchor.file) for anchor in same_point}
    tree.look_up(paths.values())
    return paths


def _in_its_file(anchor: Anchor, path: str, tree: Tree) -> Place:
    entry = tree.entry(path)
    if entry is None:
        return Place("gone", path)
    if entry.id == anchor.blob:
        return Place("same", path, anchor.line)
    lines = _lines(path, tree) if anchor.line else None
    if anchor.line is None or lines is None:
        return Place("changed", path)
    hunks = None
    if _is_plain_text(anchor.blob, tree) and _is_plain_text(entry.id, tree):
        hunks = tree.blobs.hunks(anchor.blob, entry.id, ignore_space=True)
    if hunks is None:
        line = _best_match(anchor, lines, range(1, len(lines) + 1))
        return Place("same", path, line) if line else Place("changed", path)
    followed = follow_line(hunks, anchor.line)
    if isinstance(followed, int) and (not anchor.code or _has_code(anchor, lines, followed)):
        return Place("same", path, followed)
    if line := _moved_within(anchor, lines, hunks):
        return Place("same", path, line)
    if isinstance(followed, int):
        return Place("changed", path, followed)
    if not followed.new:
        return Place("gone", path)
    is_line_for_line = len(followed.old) == len(followed.new)
    offset = anchor.line - followed.old.start if is_line_for_line else 0
    return Place("changed", path, followed.new.start + offset)


def _moved_within(anchor: Anchor, lines: list[str], hunks: list[Hunk]) -> int | None:
    """Only lines that the diff adds can be it. A twin that was there before is other code."""
    added = [line for hunk in hunks for line in hunk.new if _has_code(anchor, lines, line)]
    everywhere = [line for line in range(1, len(lines) + 1) if _has_code(anchor, lines, line)]
    if len(added) == len(everywhere) == 1:
        return added[0]
    return _best_match(anchor, lines, added)


def _in_other_files(anchors: list[Anchor], paths: dict[Anchor, str], tree: Tree) -> dict[Anchor, Place]:
    parts = {anchor: part for anchor in anchors if (part := text.telling_part(anchor.code))}
    if not parts:
        return {}
    candidates = list(tree.changes)
    if tree.point and any(anchor.point != tree.point for anchor in parts):
        candidates += tree.blobs.objects.files_with(tree.point, parts.values())[:_MOST_FILES_SEARCHED]
    tree.look_up(candidates)
    tree.blobs.fetch(map(tree.entry, candidates))
    contents = {path: tree.blobs.content(blob_of(tree.entry(path))) or b"" for path in candidates}
    places = {}
    for anchor, part in parts.items():
        matches = []
        for path, content in contents.items():
            if path != paths[anchor] and part.encode() in content:
                lines = _lines(path, tree) or []
                line = _best_match(anchor, lines, range(1, len(lines) + 1))
                if line and tree.since_if_known(anchor.point).adds(path, range(line, line + 1)):
                    matches.append(Place("same", path, line))
        # Where two files have it, one is a copy, and nothing says which.
        if len(matches) == 1:
            places[anchor] = matches[0]
    return places


def _best_match(anchor: Anchor, lines: list[str], candidates: Iterable[int]) -> int | None:
    """The one candidate that has the code and most of its neighbours. The same text among other lines is other code."""
    neighbours = {}
    if anchor.excerpt and anchor.line:
        for number, kept in enumerate(anchor.excerpt.text.split("\n"), anchor.excerpt.first_line):
            if number - anchor.line in _NEIGHBOURS and kept.strip():
                neighbours[number - anchor.line] = kept
    scores = {}
    for line in candidates:
        if _has_code(anchor, lines, line):
            scores[line] = sum(_has_line(lines, line + offset, kept) for offset, kept in neighbours.items())
    best = [line for line, score in scores.items() if score == max(scores.values()) and 2 * score >= len(neighbours)]
    return best[0] if len(best) == 1 else None


def _has_code(anchor: Anchor, lines: list[str], start: int) -> bool:
    numbered = enumerate(anchor.code.split("\n"), start)
    return bool(anchor.code) and all(_has_line(lines, number, kept) for number, kept in numbered)


def _has_line(lines: list[str], number: int, kept: str) -> bool:
    return 0 < number <= len(lines) and text.is_same(kept, lines[number - 1])


def _is_plain_text(blob: str, tree: Tree) -> bool:
    """Whether git's lines are those of the text."""
    content = tree.blobs.content(blob) if blob else None
    return content is not None and b"\0" not in content and not lfs.pointed_to(content)


def _lines(path: str, tree: Tree) -> list[str] | None:
    content = tree.blobs.content(blob_of(tree.entry(path)))
    if content and (oid := lfs.pointed_to(content)):
        file = lfs.content(oid, tree.blobs.objects.lfs_stores)
        content = file.read_bytes() if file and file.stat().st_size <= LARGEST_BYTES else None
    return None if content is None else text.split(decode(content)[0])
