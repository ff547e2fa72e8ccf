"""The paths that no reviewer may read: secret files, and whatever the user's own settings deny."""

import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatch
from pathlib import Path

import codex_review
from codex_review.git import location
from codex_review.reviewers.protocol import Workspace
from codex_review.reviewers.settings import claude as claude_settings
from codex_review.reviewers.settings.codex import UserSettings
from codex_review.secrets.places import fitted, hidden_paths

# How far `**` is followed outside the repository, where it could mean the whole disk.
_DEPTH_OUTSIDE = 2


def find_hidden(workspace: Workspace, settings: UserSettings, programs: Sequence[Path]) -> list[Path]:
    """Real, existing paths, none inside another. What a review needs, such as `programs`, stays readable."""
    checkouts = location.checkouts(workspace.root)
    patterns = {path for each in checkouts for path in (*settings.denied(each), *claude_settings.denied(each))}
    paths = [path for checkout in checkouts for path in hidden_paths(checkout)]
    paths += _Globs(checkouts).expand(patterns)
    tools = [*programs, Path(sys.prefix), Path(sys.base_prefix), *map(Path, codex_review.__path__)]
    places = [workspace.root, workspace.cycle_directory, workspace.scratch]
    if here := location.find(workspace.root):
        places += [here.common_dir]
    needed = {path.resolve() for path in tools + places}
    real = {Path(os.path.realpath(path)) for path in paths}
    hidden = {part for path in real for part in _around(path, needed)}
    cycle = workspace.cycle_directory.resolve()
    return fitted([path for path in hidden if not path.is_relative_to(cycle)], workspace.root)


def _around(path: Path, needed: set[Path]) -> Iterator[Path]:
    """The path itself, or, if something needed lies in it, everything else in it."""
    if path in needed:
        return
    if any(each.is_relative_to(path) for each in needed):
        for entry in _entries(path):
            if not entry.is_symlink():
                yield from _around(Path(entry.path), needed)
    elif os.path.isfile(path) or os.path.isdir(path):
        yield path


class _Globs:
    """Matches many patterns with one listing of each folder."""

    def __init__(self, checkouts: Sequence[Path]) -> None:
        self._checkouts = checkouts

    def expand(self, patterns: Iterable[Path]) -> Iterator[Path]:
        by_drive: dict[str, set[tuple[str, ...]]] = {}
        for pattern in patterns:
            if os.path.lexists(pattern):
                yield pattern
            elif re.search(r"[*?[]", str(pattern)):
                by_drive.setdefault(pattern.anchor, set()).add(pattern.parts[1:])
        for anchor, parts in by_drive.items():
            yield from self._match(Path(anchor), parts, 0)

    def _match(self, folder: Path, patterns: set[tuple[str, ...]], depth: int) -> Iterator[Path]:
        """`patterns` are what is left to match below the folder, and `depth` is how far `**` has led outside."""
        patterns = _also_without_stars(patterns)
        if () in patterns:
            yield folder
            return
        deep = {pattern for pattern in patterns if pattern[0] == "**"}
        for entry in _entries(folder):
            named = patterns - deep
            below = {rest[1:] for rest in named if rest[0] == entry.name or fnmatch(entry.name, rest[0])}
            if deep and entry.is_dir(follow_symlinks=False) and entry.name != ".git":
                if self._is_near_checkout(Path(entry.path)):
                    yield from self._match(Path(entry.path), below | deep, depth)
                    continue
                if depth < _DEPTH_OUTSIDE:
                    yield from self._match(Path(entry.path), below | deep, depth + 1)
                    continue
            if below:
                yield from self._match(Path(entry.path), below, depth)

    def _is_near_checkout(self, path: Path) -> bool:
        return any(path.is_relative_to(each) or each.is_relative_to(path) for each in self._checkouts)


def _also_without_stars(patterns: set[tuple[str, ...]]) -> set[tuple[str, ...]]:
    """`**` also matches no folder at all."""
    shorter = {pattern[1:] for pattern in patterns if pattern[:1] == ("**",)}
    if not shorter:
        return patterns
    return patterns | _also_without_stars(shorter)


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return list(entries)
    except OSError:
        return []
