"""The paths that no reviewer may read: secret files, and whatever the user's own settings deny."""

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import codex_review
from codex_review.git import location
from codex_review.sandbox import deny_rules
from codex_review.sandbox.deny_rules import Rule
from codex_review.sandbox.settings import claude as claude_settings
from codex_review.sandbox.settings.codex import UserSettings
from codex_review.sandbox.workspace import Workspace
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
        by_drive: dict[str, set[Rule]] = {}
        for pattern in patterns:
            if os.path.lexists(pattern):
                yield pattern
            elif deny_rules.is_glob(str(pattern)):
                by_drive.setdefault(pattern.anchor, set()).add(pattern.parts[1:])
        for anchor, parts in by_drive.items():
            yield from self._match(Path(anchor), parts, 0)

    def _match(self, folder: Path, rules: set[Rule], depth: int) -> Iterator[Path]:
        """`rules` are what is left to match in the folder, and `depth` is how far `**` has led outside."""
        if deny_rules.covers(rules):
            yield folder
            return
        for entry in _entries(folder):
            left = deny_rules.below(rules, entry.name)
            if not left:
                continue
            searching = {rule for rule in rules & left if rule[0] == "**"}
            is_searched = entry.is_dir(follow_symlinks=False) and entry.name != ".git"
            is_outside = is_searched and bool(searching) and not self._is_near_checkout(Path(entry.path))
            if not is_searched or (is_outside and depth >= _DEPTH_OUTSIDE):
                left -= searching
            if left:
                yield from self._match(Path(entry.path), left, depth + is_outside)

    def _is_near_checkout(self, path: Path) -> bool:
        return any(path.is_relative_to(each) or each.is_relative_to(path) for each in self._checkouts)


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return list(entries)
    except OSError:
        return []
