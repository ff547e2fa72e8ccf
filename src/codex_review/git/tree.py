"""A commit or a working tree, seen as its changes from an earlier commit."""

import re
import zlib
from collections.abc import Iterable, Mapping
from functools import cached_property

from codex_review.errors import ReviewError
from codex_review.git.blobs import Blobs
from codex_review.git.hunks import touch
from codex_review.model.changeset import Change, Entry, blob_of, combined


class Tree:
    def __init__(self, blobs: Blobs, point: str, changes: Iterable[Change]) -> None:
        """`point` is a commit or a tree, or empty for the time before the first commit."""
        self.blobs = blobs
        self.point = point
        self.changes = {change.path: change for change in changes}
        self._at_point = {path: change.old for path, change in self.changes.items()}
        self._since: dict[str, Tree] = {point: self}

    def look_up(self, paths: Iterable[str]) -> None:
        """Read these in one go, ahead of `entry` and `at_point`."""
        unknown = set(paths) - self._at_point.keys()
        self._at_point |= dict.fromkeys(unknown)
        if self.point:
            self._at_point |= self.blobs.objects.entries(self.point, filter(_is_inside, unknown))

    def at_point(self, path: str) -> Entry | None:
        if path not in self._at_point:
            self.look_up([path])
        return self._at_point[path]

    def entry(self, path: str) -> Entry | None:
        change = self.changes.get(path)
        return change.new if change else self.at_point(path)

    def since(self, commit: str) -> "Tree":
        """The same content, as its changes from another commit."""
        if commit not in self._since:
            changes = combined(self.blobs.objects.between(commit, self.point), self.changes.values())
            self._since[commit] = Tree(self.blobs, commit, changes)
        return self._since[commit]

    def since_if_known(self, commit: str) -> "Tree":
        """Git drops a commit that was rewritten."""
        try:
            return self.since(commit)
        except ReviewError:
            return self

    def renames(self, gone: Mapping[str, Entry]) -> dict[str, str]:
        """Which of the files that it adds each of these has become."""
        added = {path: change.new for path, change in self.changes.items() if change.new and not change.old}
        return self.blobs.renames(gone, {path: entry for path, entry in added.items() if path not in gone})

    def change_to(self, path: str) -> Change | None:
        """For a file that was moved there, the change from its version in the old place."""
        change = self.changes.get(path)
        if change is None or change.old:
            return change
        old = self.changes[self.moved[path]].old if path in self.moved else None
        return Change(path, old, change.new)

    def adds(self, path: str, lines: range) -> bool:
        """Whether its change wrote one of these lines. If that cannot be read, it may have."""
        change = self.change_to(path)
        if change is None or change.new is None or not lines:
            return False
        hunks = self.blobs.hunks(blob_of(change.old), change.new.id)
        return hunks is None or any(hunk.new and touch(hunk.new, lines) for hunk in hunks)

    @cached_property
    def edits(self) -> set[int]:
        return edits_in(self.blobs, self.changes.values())

    @cached_property
    def moved(self) -> dict[str, str]:
        """The old name of each file that its change moves, by the new one."""
        deleted = {path: change.old for path, change in self.changes.items() if change.old and not change.new}
        return {new: old for old, new in self.renames(deleted).items()}


def edits_in(blobs: Blobs, changes: Iterable[Change]) -> set[int]:
    """A checksum of each line that the changes add or remove. They hold on any base, and in any file."""
    changes = list(changes)
    blobs.fetch_sides(changes)
    edits = set()
    for change in changes:
        for line, more in blobs.delta(change.old, change.new).items():
            # Any change has a lone brace.
            if re.search(rb"[\w\x80-\xff]", line):
                edits.add(checksum(line, is_added=more > 0))
    return edits


def checksum(line: bytes, is_added: bool) -> int:
    sign = b"+" if is_added else b"-"
    return zlib.crc32(sign + b"".join(line.split()))


def _is_inside(path: str) -> bool:
    """A reviewer can name anything."""
    return "\0" not in path and not {"", ".", ".."} & set(path.split("/"))
