"""A blocker follows its code: recording what a finding is about, and recognising that in other work."""

import re
import zlib
from collections.abc import Callable, Collection, Iterable, Mapping

from msgspec.structs import replace

from codex_review.git.blobs import Blobs, blob_of
from codex_review.git.objects import Change
from codex_review.model.finding import Finding, Trace
from codex_review.model.step import real_path, stored_path

_MOST_FILES = 200
_MOST_LINES = 200


class Edits:
    """A change, with the lines that it adds and removes."""

    def __init__(self, blobs: Blobs, changes: Iterable[Change]) -> None:
        self.by_path = {change.path: change for change in changes}
        self._blobs = blobs

    def blob(self, path: str) -> str | None:
        """None where the change leaves the file alone."""
        change = self.by_path.get(path)
        return blob_of(change.new) if change else None

    def has_text(self, blob: str) -> bool:
        """Whether a changed file is this blob, under any name. Empty files are all alike."""
        is_there = any(change.new and change.new.id == blob for change in self.by_path.values())
        return is_there and self._blobs.content(blob) != b""

    def lines(self, paths: Collection[str]) -> set[int]:
        changes = [self.by_path[path] for path in paths if path in self.by_path]
        self._blobs.fetch(side for change in changes for side in (change.old, change.new))
        found: set[int] = set()
        for change in changes:
            old, new = self._blobs.lines(blob_of(change.old)), self._blobs.lines(blob_of(change.new))
            if old is not None and new is not None:
                found |= _checksums(b"+", new - old) | _checksums(b"-", old - new)
        return found


def trace_of(finding: Finding, branch: str, point: str, in_round: Edits, in_branch: Edits) -> Trace:
    """A finding is about its own file where that has changed, and otherwise about the round's whole change."""
    path = finding.file or ""
    cited = _checksums(b"+", finding.code.encode().splitlines()[:1])
    edits = in_round
    if path in in_branch.by_path:
        is_in_earlier_work = cited & in_branch.lines([path]) and not cited & in_round.lines([path])
        if is_in_earlier_work or path not in in_round.by_path:
            edits = in_branch
    paths = [path] if path in edits.by_path else list(edits.by_path)[:_MOST_FILES]
    changes = [edits.by_path[each] for each in paths]
    files = {stored_path(change.path): (blob_of(change.old), blob_of(change.new)) for change in changes}
    lines = edits.lines(paths)
    # The cited line comes first, since it alone is enough to know the code by.
    first = sorted(cited & lines) or [0]
    return Trace(branch=branch, point=point, files=files, lines=first + sorted(lines)[:_MOST_LINES])


def renewed(old: Trace | None, new: Trace) -> Trace:
    """For a finding that still stands. A round that is narrowed to other files takes nothing from its trace."""
    if old is None:
        return new
    kept = {path: (old.files.get(path, blobs)[0], blobs[1]) for path, blobs in new.files.items()}
    lines = new.lines if old.files.keys() <= new.files.keys() else old.lines
    return replace(new, files=old.files | kept, lines=lines)


def is_present(trace: Trace, edits: Edits, branch: str, committed: Callable[[], Collection[str]]) -> bool:
    """Whether a change still holds the work that a finding is about, perhaps edited, moved or rebased."""
    files = _files(trace)
    if any(after and edits.has_text(after) for _, after in files.values()):
        return True
    touched = [path for path, (before, _) in files.items() if edits.blob(path) not in (None, before)]
    if any(edits.blob(path) == files[path][1] or files[path][1] in committed() for path in touched):
        return True
    cited, *lines = trace.lines or [0]
    shared = edits.lines(touched).intersection(lines)
    if cited in shared or (shared and trace.branch == branch):
        return True
    added = [path for path, change in edits.by_path.items() if change.old is None and path not in files]
    shared |= edits.lines(added[:_MOST_FILES]).intersection(lines)
    return 2 * len(shared) > len(lines) > 0


def is_touched(trace: Trace, edits: Edits) -> bool:
    return any(path in edits.by_path for path in _files(trace))


def is_restored(trace: Trace, blobs: Mapping[str, str | None]) -> bool:
    """Whether the files are again exactly as they were when a fixed finding last stood."""
    files = _files(trace)
    return bool(files) and all(blobs.get(path) == after for path, (_, after) in files.items())


def _files(trace: Trace) -> dict[str, tuple[str, str]]:
    return {real_path(path): blobs for path, blobs in trace.files.items()}


def _checksums(sign: bytes, lines: Iterable[bytes]) -> set[int]:
    """Without lines such as a lone brace, which any change has."""
    return {zlib.crc32(sign + b"".join(line.split())) for line in lines if re.search(rb"[\w\x80-\xff]", line)}
