"""A blocker follows its code: recording what a finding is about, and recognising that in other work."""

import re
import zlib
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cached_property
from itertools import islice

from msgspec.structs import replace

from codex_review.git.blobs import Blobs, blob_of
from codex_review.git.objects import Change, Entry
from codex_review.model.finding import Finding, Trace
from codex_review.model.step import real_path, stored_path

_MOST_FILES = 200
_MOST_LINES = 200
# Fewer lines than this could be in any file of anybody's change.
_DISTINCTIVE_LINES = 3


class Edits:
    """A change, with the lines that it adds and removes."""

    def __init__(self, blobs: Blobs, changes: Iterable[Change]) -> None:
        self.by_path = {change.path: change for change in changes}
        self._blobs = blobs
        self._lines: dict[str, set[int]] = {}

    def blob(self, path: str) -> str | None:
        """None where the change leaves the file alone."""
        change = self.by_path.get(path)
        return blob_of(change.new) if change else None

    def has_text(self, blob: str) -> bool:
        """Whether a changed file is this blob, under any name. Empty files are all alike."""
        is_there = any(change.new and change.new.id == blob for change in self.by_path.values())
        return is_there and self._blobs.content(blob) != b""

    def lines(self, paths: Collection[str]) -> set[int]:
        changes = [self.by_path[path] for path in paths if path in self.by_path and path not in self._lines]
        self._blobs.fetch(side for change in changes for side in (change.old, change.new))
        for change in changes:
            old, new = self._blobs.lines(blob_of(change.old)), self._blobs.lines(blob_of(change.new))
            self._lines[change.path] = set()
            if old is not None and new is not None:
                self._lines[change.path] = _checksums(b"+", new - old) | _checksums(b"-", old - new)
        return set().union(*(self._lines.get(path, ()) for path in paths))

    @cached_property
    def all_lines(self) -> set[int]:
        return self.lines(list(self.by_path)[:_MOST_FILES])

    def adds(self, code: str) -> bool:
        """Whether the first line of some code is one that the change adds, in any file."""
        return not _cited(code).isdisjoint(self.all_lines)

    def blob_pairs(self, paths: Iterable[str]) -> dict[str, tuple[str, str]]:
        changes = [self.by_path[path] for path in islice(paths, _MOST_FILES)]
        return {stored_path(change.path): (blob_of(change.old), blob_of(change.new)) for change in changes}

    def of_pairs(self, pairs: Mapping[str, tuple[str, str]]) -> "Edits":
        entries = {path: [Entry("100644", blob) if blob else None for blob in pair] for path, pair in pairs.items()}
        return Edits(self._blobs, [Change(real_path(path), old, new) for path, (old, new) in entries.items()])


def trace_of(finding: Finding, branch: str, point: str, in_round: Edits, in_branch: Edits) -> Trace:
    """A finding is about its own file where that has changed, and otherwise about the round's whole change."""
    path = finding.file or ""
    cited = _cited(finding.code)
    edits = in_round
    if path in in_branch.by_path:
        is_in_earlier_work = cited & in_branch.lines([path]) and not cited & in_round.lines([path])
        if is_in_earlier_work or path not in in_round.by_path:
            edits = in_branch
    paths = [path] if path in edits.by_path else list(edits.by_path)[:_MOST_FILES]
    return Trace(
        branch=branch,
        point=point,
        files=edits.blob_pairs(paths),
        lines=sorted(edits.lines(paths))[:_MOST_LINES],
        whole=in_branch.blob_pairs(in_branch.by_path),
    )


def renewed(old: Trace | None, new: Trace) -> Trace:
    """For a finding that still stands. A round that is narrowed to other files takes nothing from its trace."""
    if old is None:
        return new
    kept = {path: (old.files.get(path, blobs)[0], blobs[1]) for path, blobs in new.files.items()}
    # From a later point, some of the faulty work may be published, and so missing from the new trace.
    is_whole = old.point == new.point and old.files.keys() <= new.files.keys()
    return replace(new, point=old.point, files=old.files | kept, lines=new.lines if is_whole else old.lines)


def with_fix(trace: Trace, fixed: Edits) -> Trace:
    """For a finding that is ruled fixed in the change `fixed`."""
    before = fixed.of_pairs(trace.whole).all_lines if trace.whole else fixed.all_lines
    return replace(
        trace,
        fix_added=sorted(fixed.all_lines - before)[:_MOST_LINES],
        fix_removed=sorted(before - fixed.all_lines)[:_MOST_LINES],
        fixed_in_place=not is_restored(trace, {path: fixed.blob(path) for path in _files(trace)}),
    )


def is_present(trace: Trace, edits: Edits, branch: str, committed: Callable[[], Collection[str]]) -> bool:
    """Whether a change still holds the work that a finding is about, perhaps edited, moved or rebased."""
    touched = _touched(trace, edits)
    if any(_files(trace)[path][1] in committed() for path in touched):
        return True
    is_new_file = any(not _files(trace)[path][0] for path in touched)
    if trace.branch == branch and (is_new_file or not edits.lines(touched).isdisjoint(trace.lines)):
        return True
    return is_mostly_there(trace, edits, branch)


def is_mostly_there(trace: Trace, edits: Edits, branch: str) -> bool:
    """One of its files is there as it was, or more than half of its lines are."""
    files = _files(trace)
    if any(edits.blob(path) == after or (after and edits.has_text(after)) for path, (_, after) in files.items()):
        return True
    if trace.branch == branch or len(trace.lines) >= _DISTINCTIVE_LINES:
        others = [path for path in edits.by_path if path not in files]
    else:
        others = [path for path, change in edits.by_path.items() if change.old is None and path not in files]
    shared = edits.lines(_touched(trace, edits) + others[:_MOST_FILES]).intersection(trace.lines)
    return 2 * len(shared) > len(trace.lines)


def is_undone(trace: Trace, edits: Edits, branch: str) -> bool:
    """Whether a change has the work that a fixed finding was about, and nothing of its fix."""
    if not (trace.fix_added or trace.fix_removed):
        return False
    lacks_fix = edits.all_lines.isdisjoint(trace.fix_added) and edits.all_lines.issuperset(trace.fix_removed)
    return lacks_fix and is_mostly_there(trace, edits, branch)


def is_touched(trace: Trace, edits: Edits) -> bool:
    return any(path in edits.by_path for path in _files(trace))


def is_restored(trace: Trace, blobs: Mapping[str, str | None]) -> bool:
    """Whether the files are again exactly as they were when a fixed finding last stood."""
    files = _files(trace)
    return bool(files) and all(blobs.get(path) == after for path, (_, after) in files.items())


def _touched(trace: Trace, edits: Edits) -> list[str]:
    """Its files that the change has in another version than before the faulty work."""
    return [path for path, (before, _) in _files(trace).items() if edits.blob(path) not in (None, before)]


def _cited(code: str) -> set[int]:
    return _checksums(b"+", code.encode().splitlines()[:1])


def _files(trace: Trace) -> dict[str, tuple[str, str]]:
    return {real_path(path): blobs for path, blobs in trace.files.items()}


def _checksums(sign: bytes, lines: Iterable[bytes]) -> set[int]:
    """Without lines such as a lone brace, which any change has."""
    return {zlib.crc32(sign + b"".join(line.split())) for line in lines if re.search(rb"[\w\x80-\xff]", line)}
