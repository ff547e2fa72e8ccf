"""The paths that no reviewer may read: secret files, what the user's settings deny, and the user's other folders."""

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import codex_review
from codex_review.git import location
from codex_review.sandbox import deny_rules, home, links
from codex_review.sandbox.access import Access, access_without, is_within
from codex_review.sandbox.deny_rules import Rule
from codex_review.sandbox.home import entries
from codex_review.sandbox.settings import claude as claude_settings
from codex_review.sandbox.settings.codex import UserSettings
from codex_review.sandbox.workspace import Workspace
from codex_review.secrets.places import hidden_paths, secret_files
from codex_review.store.paths import Paths

# How far `**` is followed outside the repository, where it could mean the whole disk.
_DEPTH_OUTSIDE = 2


def find_access(
    workspace: Workspace, settings: UserSettings, programs: Sequence[Path], opened: Sequence[Path] = ()
) -> Access:
    """What a review needs, such as `programs`, stays readable."""
    checkouts, own = location.checkouts(workspace.root), Path.home().resolve()
    needed = _needed(workspace, programs)
    granted = {*needed, *checkouts, *opened}
    folders = [folder for folder in home.closed_folders(own) if not is_within(folder, granted)]
    tools, packages = _used_in(folders, workspace.root)
    usable = granted | tools | packages
    others = [path for path in (*opened, *packages) if path.is_dir() and not is_within(path, [*checkouts, *tools])]
    others = [path for path in others if not own.is_relative_to(path)]

    hidden = {part for checkout in checkouts for path in hidden_paths(checkout) for part in _around(path, needed)}
    hidden.update(file.resolve() for folder in others for file in secret_files(folder))
    hidden.update(_denied([*checkouts, *(path for path in opened if path in others)], settings, needed))
    hidden.update(part for folder in (*folders, *home.windows_profiles()) for part in _around(folder, usable))
    cycle = workspace.cycle_directory.resolve()
    hidden = {path for path in hidden if not path.is_relative_to(cycle)}
    return access_without(hidden, usable, workspace.root)


def _needed(workspace: Workspace, programs: Sequence[Path]) -> set[Path]:
    paths = [*programs, Path(sys.prefix), Path(sys.base_prefix), *map(Path, codex_review.__path__)]
    paths += [workspace.root, workspace.cycle_directory, workspace.scratch, workspace.shared_folder]
    if here := location.find(workspace.root):
        paths += [here.common_dir, *links.borrowed_objects(here.common_dir / "objects"), Paths(here).root]
    return {path.resolve() for path in paths}


def _used_in(folders: Sequence[Path], root: Path) -> tuple[set[Path], set[Path]]:
    """In the user's folders, what their tools need, and the packages that the project's dependencies link to."""
    if not folders:
        return set(), set()
    here, closed = location.find(root), set(folders)
    tools = {path.resolve() for path in home.tool_paths(Path.home().resolve(), here)}
    packages = set(links.linked_packages(root)) if here else set()
    return {path for path in tools if is_within(path, closed)}, {path for path in packages if is_within(path, closed)}


def _denied(projects: Sequence[Path], settings: UserSettings, needed: set[Path]) -> Iterator[Path]:
    denials = [denial for root in projects for denial in claude_settings.denials(root, claude_settings.starts(root))]
    patterns = {denial.pattern for denial in denials} | {path for root in projects for path in settings.denied(root)}
    for path in _Globs(projects).expand(patterns):
        # What one file allows again stays denied if another denies it too.
        allowed = [set(denial.allowed) for denial in denials if denial.pattern == path] or [set()]
        yield from _around(Path(os.path.realpath(path)), needed | set.intersection(*allowed))


def _around(path: Path, needed: set[Path]) -> Iterator[Path]:
    """The path itself, or, if something needed lies in it, everything else in it."""
    if path in needed:
        return
    if any(each.is_relative_to(path) for each in needed):
        for entry in entries(path):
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
