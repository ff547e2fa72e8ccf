"""A `.codex-review/` that came with a clone could hold ready-made approvals, or links that lead outside."""

import os
import shlex
from collections.abc import Iterator
from pathlib import Path

from codex_review.errors import ReviewError
from codex_review.git.command import Git
from codex_review.store.paths import OBJECTS, Paths
from codex_review.text import file_name

CONFIG = ".codex-review/config.env"
_MAY_BE_TRACKED = (CONFIG, ".codex-review/.gitignore")


def distrust(paths: Paths, in_git: list[str]) -> ReviewError | None:
    """Why nothing in the directory may be read or written, if so. `in_git` is what `tracked_files` gives."""
    tracked = [path for path in in_git if path not in _MAY_BE_TRACKED]
    if tracked:
        tops = sorted({"/".join(path.split("/")[:2]) for path in tracked})[:20]
        command = shlex.join(["git", "-C", str(paths.root.parent), "rm", "-r", "-f", "--", *tops])
        return ReviewError(
            f"git tracks {file_name(tracked[0])}. Review state that came with a repository is not trusted.",
            f"Untrack and remove it (git's history keeps a copy): {file_name(command)}",
        )
    link = next(_links(paths), None)
    if link:
        return ReviewError(
            f"{link} is a symbolic link, and review state is never read or written through one.",
            f"Untrack it if git tracks it, and remove the link: {shlex.join(['rm', str(link)])}",
        )
    return None


def tracked_files(paths: Paths) -> list[str]:
    checkout = paths.location.main_checkout
    if checkout == paths.location.common_dir or not os.path.lexists(paths.root):
        return []
    return Git(checkout).fields("ls-files", "-z", "--", ":(icase).codex-review")


def _links(paths: Paths) -> Iterator[Path]:
    shared = (paths.root, paths.config, paths.archive, paths.stopped, paths.run.parent)
    yield from filter(os.path.islink, (*shared, paths.root / ".gitignore", paths.run, paths.home))
    for folder in (paths.run, paths.directory, paths.directory / OBJECTS):
        if folder.is_dir():
            try:
                with os.scandir(folder) as entries:
                    yield from (Path(each.path) for each in entries if each.is_symlink())
            except FileNotFoundError:  # Archived just now.
                continue
