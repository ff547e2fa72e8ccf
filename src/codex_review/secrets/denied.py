"""Which of a repository's files the user's own deny rules cover."""

from collections.abc import Iterable
from fnmatch import fnmatch
from pathlib import Path

Parts = tuple[str, ...]


class Denied:
    def __init__(self, root: Path = Path(), patterns: Iterable[Path] = ()) -> None:
        self._root = root
        # A repository inside a denied folder is still the one that the user asked to have reviewed.
        self._patterns = [each.parts for each in set(patterns) if not _covers(each.parts, root.parts)]

    def __contains__(self, path: str) -> bool:
        return any(_covers(pattern, (self._root / path).parts) for pattern in self._patterns)


def _covers(pattern: Parts, path: Parts) -> bool:
    """Whether a glob matches a path, or a folder above it."""
    if not pattern:
        return True
    if pattern[0] == "**":
        return any(_covers(pattern[1:], path[skipped:]) for skipped in range(len(path) + 1))
    if not path or not (path[0] == pattern[0] or fnmatch(path[0], pattern[0])):
        return False
    return _covers(pattern[1:], path[1:])
