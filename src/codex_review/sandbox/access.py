"""Putting the hidden paths in a form that a sandbox can take. Each one that it is given slows every command."""

import stat
from collections import Counter
from collections.abc import Container
from pathlib import Path

from msgspec import Struct

from codex_review import platforms
from codex_review.errors import ReviewError
from codex_review.folders import entries
from codex_review.secrets.places import MAX_PATHS, fits, fitted, outermost

_MANY = MAX_PATHS // 2
_MANY_IN_A_FOLDER = 20


class Access(Struct, frozen=True):
    # Real, existing paths, none inside another.
    hidden: list[Path]
    # Where there is too much to hide path by path: all that can be read, but for what is hidden in it.
    readable: list[Path] = []


def access_without(hidden: set[Path], usable: set[Path], root: Path, linux: bool = platforms.LINUX) -> Access:
    """Codex honours no readable path inside a denied folder. On Linux, it can do without the folder altogether."""
    inside = {path for path in hidden if path.is_relative_to(root)}
    outside = outermost(hidden - inside)
    readable: set[Path] = set()
    if linux and len(outside) > _MANY:
        counts = Counter(path.parent for path in outside)
        crowded = [folder for folder, number in counts.items() if number > _MANY_IN_A_FOLDER]
        readable = _all_but(hidden, crowded or list(counts), usable)
        outside = [path for path in outside if is_within(path, readable)]
    if not fits(outside):
        folder, number = Counter(path.parent for path in outside).most_common(1)[0]
        raise ReviewError(
            f"{folder} holds {number:,} files and folders: too many to hide from the reviewer one by one.",
            f"Move them into one folder there, or let the reviewer read them with CODEX_READ_PATHS={folder}.",
        )
    return Access(fitted(inside, root) + outside, sorted(readable))


def is_within(path: Path, folders: Container[Path]) -> bool:
    return any(each in folders for each in (path, *path.parents))


def _all_but(hidden: set[Path], crowded: list[Path], usable: set[Path]) -> set[Path]:
    """Everything else in and above the crowded folders."""
    above = {parent for folder in crowded for parent in (folder, *folder.parents)}
    readable = {path for path in usable if path.exists()} - above
    left_out = above | hidden | {Path("/dev"), Path("/proc")}
    # /tmp may hold the home folder. Codex refuses its own folder there.
    for folder in (folder for folder in above if not folder.stat().st_mode & stat.S_ISVTX):
        rest = {Path(entry.path) for entry in entries(folder)} - left_out
        readable.update(path for path in rest if path.is_dir() or path.is_file())
    # A link must not bring back what is left out.
    readable = {path for path in readable if path.resolve() not in above and not is_within(path.resolve(), hidden)}
    return {path for path in readable if not is_within(path.parent, readable)}
