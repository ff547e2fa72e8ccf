"""The paths that no reviewer may read: secret files, what the user's settings deny, and the user's other folders."""

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import filterfalse
from pathlib import Path

import codex_review
from codex_review.folders import entries
from codex_review.git import location
from codex_review.sandbox import deny_rules, home, links
from codex_review.sandbox.access import Access, access_without, is_within
from codex_review.sandbox.deny_rules import Rule
from codex_review.sandbox.settings import claude as claude_settings
from codex_review.sandbox.settings.codex import UserSettings
from codex_review.sandbox.workspace import Workspace
from codex_review.secrets.places import hidden_paths, secret_files
from codex_review.store.paths import Paths

# How far `**` is followed outside the repository, where it could mean the whole disk.
_DEPTH_OUTSIDE = 2
_INSTALLATION_MARKS = ("conda-meta", "pyvenv.cfg", "include/node", "jmods", "platform-tools", "pkg/tool")


def find_access(
    workspace: Workspace, settings: UserSettings, programs: Sequence[Path], opened: Sequence[Path] = ()
) -> Access:
    """What a review needs, such as `programs`, stays readable."""
    checkouts = location.checkouts(workspace.root)
    needed = _needed(workspace, programs)
    granted = {*needed, *checkouts, *opened}
    users_folders = {*home.closed_folders(Path.home().resolve()), *home.windows_profiles()}
    closed = {folder for folder in users_folders if not is_within(folder, granted)}
    used = {path for path in _used_in(closed, workspace.root) if not is_within(path, granted)}
    usable = granted | used

    hidden = {part for folder in closed for part in around(folder, usable)}
    hidden.update(part for checkout in checkouts for path in hidden_paths(checkout) for part in around(path, needed))
    hidden.update(_secrets_in([*opened, *filterfalse(_is_an_installation, used)]))
    hidden.update(_denied([*checkouts, *filter(_can_be_searched, opened)], settings, needed))
    cycle = workspace.cycle_directory.resolve()
    return access_without({path for path in hidden if not path.is_relative_to(cycle)}, usable, workspace.root)


def denied_globs(root: Path, settings: UserSettings) -> list[str]:
    patterns = [*(denial.pattern for denial in _claudes_denials(root)), *settings.denied(root)]
    return sorted("/".join(rule) for rule in deny_rules.inside(root, patterns))


def _claudes_denials(root: Path) -> Iterator[claude_settings.Denial]:
    return claude_settings.denials(root, claude_settings.configured_folders(root))


def own_files(root: Path) -> set[Path]:
    """This program, and what it and git keep for the repository."""
    paths = [Path(sys.prefix), Path(sys.base_prefix), *map(Path, codex_review.__path__)]
    if here := location.find(root):
        paths += [here.common_dir, *links.borrowed_objects(here.common_dir / "objects"), Paths(here).root]
    return {path.resolve() for path in paths}


def _needed(workspace: Workspace, programs: Sequence[Path]) -> set[Path]:
    paths = [*programs, workspace.root, workspace.cycle_directory, workspace.shared_folder, *workspace.writable]
    return {path.resolve() for path in paths} | own_files(workspace.root)


def _used_in(folders: set[Path], root: Path) -> set[Path]:
    """What the user's tools need in these folders, and what the project's dependencies link to there."""
    if not folders:
        return set()
    here = location.find(root)
    paths = [*home.tool_paths(Path.home().resolve(), here), *(links.linked_packages(root) if here else ())]
    return {path for path in map(Path.resolve, paths) if is_within(path, folders)}


def _secrets_in(paths: Iterable[Path]) -> Iterator[Path]:
    for folder in filter(_can_be_searched, paths):
        yield from (file.resolve() for file in secret_files(folder))


def _can_be_searched(path: Path) -> bool:
    """A search of the whole home folder would take minutes."""
    return path.is_dir() and not Path.home().resolve().is_relative_to(path)


def _is_an_installation(path: Path) -> bool:
    """One such as conda's is large, and its keys are those of its tests."""
    return path.name in ("pkg", "node_modules") or any(os.path.exists(path / name) for name in _INSTALLATION_MARKS)


def _denied(projects: Sequence[Path], settings: UserSettings, needed: set[Path]) -> Iterator[Path]:
    denials = [denial for root in projects for denial in _claudes_denials(root)]
    patterns = {denial.pattern for denial in denials} | {path for root in projects for path in settings.denied(root)}
    for path in _Globs(projects).expand(patterns):
        exceptions = [set(denial.allowed) for denial in denials if denial.pattern == path]
        # An exception holds only if every file that has this rule makes it.
        allowed = set.intersection(*exceptions) if exceptions else set()
        yield from around(Path(os.path.realpath(path)), needed | allowed)


def around(path: Path, needed: set[Path]) -> Iterator[Path]:
    """The path itself, or, if something needed lies in it, everything else in it."""
    if path in needed:
        return
    if any(each.is_relative_to(path) for each in needed):
        for entry in entries(path):
            if not entry.is_symlink():
                yield from around(Path(entry.path), needed)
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
        for entry in entries(folder):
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
