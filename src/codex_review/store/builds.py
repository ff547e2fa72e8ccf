"""Compilers' caches, which last from round to round. Each repository has a folder, beside the labs."""

import os
from contextlib import suppress
from pathlib import Path

from codex_review.folders import entries
from codex_review.store.files import remove
from codex_review.store.scratch import is_private, name_for


def builds_directory(lab: Path, common_dir: Path) -> Path:
    """`lab` is a command's scratch directory. Where nothing can last, the caches go with that."""
    labs = lab.parent
    parent = labs.with_name(f"{labs.name}-builds")
    directory = lab / "builds"
    with suppress(OSError):
        parent.mkdir(mode=0o700, exist_ok=True)
        if is_private(parent) and os.access(parent, os.W_OK):
            directory = parent / name_for(common_dir)
    directory.mkdir(mode=0o700, exist_ok=True)
    return directory


def trim(directory: Path, lab: Path, most_bytes: int) -> None:
    """Remove whole caches, of any repository and the oldest first, until the rest fits. Not while one may be in use."""
    if directory.is_relative_to(lab) or len(entries(lab.parent)) > 1:
        return
    with suppress(OSError):
        if not entries(directory):
            directory.rmdir()
            return
        caches = [Path(cache.path) for project in entries(directory.parent) for cache in entries(project.path)]
        usage = {cache: _usage(cache) for cache in caches}
        for cache in sorted(caches, key=usage.__getitem__, reverse=True):
            size = usage[cache][1]
            if size > most_bytes:
                remove(cache)
            else:
                most_bytes -= size


def _usage(path: Path) -> tuple[float, int]:
    """When it was last written to, and its size."""
    info = path.lstat()
    newest, size = info.st_mtime, info.st_size
    for folder, _, names in () if path.is_symlink() else os.walk(path):
        for name in names:
            info = os.lstat(os.path.join(folder, name))
            newest, size = max(newest, info.st_mtime), size + info.st_size
    return newest, size
