"""A private directory outside the repository, which lasts as long as the branch's lock is held."""

import hashlib
import os
import re
import stat
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from codex_review.errors import ReviewError
from codex_review.store.files import remove
from codex_review.store.paths import Paths

# Names the lock whose holder the directory belongs to.
_OWNER = "owner"
_DISCARDED = ".discarded"
_OURS = re.compile(r"[0-9a-f]{12}(-\d+\.discarded)?")
_SETUP_SECONDS = 60


def scratch_directory(paths: Paths) -> Path:
    """The same directory for each command on a branch, so that a resumed session finds the paths that it knows."""
    for parent in _parents(paths):
        directory = parent / name_for(paths.run)
        with suppress(OSError):
            parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            if is_private(parent):
                directory.mkdir(mode=0o700, exist_ok=True)
                (directory / _OWNER).write_bytes(os.fsencode(paths.run / "lock"))
                return directory
    raise ReviewError(
        "There is no writable directory outside the repository for the reviewer's lab.",
        "Set TMPDIR to one that has no space or colon in its path, then run the same command again.",
    )


def clear(paths: Paths) -> None:
    """Remove this branch's directory, and any that a killed command left. What resists is left for the next call."""
    for parent in _parents(paths):
        if not is_private(parent):
            continue
        for directory in parent.iterdir():
            with suppress(OSError):
                if directory.name == name_for(paths.run):
                    remove(_discard(directory))
                elif _OURS.fullmatch(directory.name):
                    _remove_if_abandoned(directory)


def _remove_if_abandoned(directory: Path) -> None:
    from filelock import FileLock

    owner = directory / _OWNER
    if directory.suffix == _DISCARDED:
        remove(directory)
        return
    if not owner.exists() or not owner.stat().st_size:
        if time.time() - directory.stat().st_mtime > _SETUP_SECONDS:
            remove(directory)
        return
    lock = Path(os.fsdecode(owner.read_bytes()))
    if not lock.parent.is_dir():
        remove(_discard(directory))
        return
    # A lock that is held raises TimeoutError. The removal comes afterwards, so that no writer has to wait for it.
    with FileLock(lock, blocking=False):
        discarded = _discard(directory)
    remove(discarded)


def _discard(directory: Path) -> Path:
    return directory.rename(directory.with_name(f"{directory.name}-{time.time_ns()}{_DISCARDED}"))


def name_for(path: Path) -> str:
    return hashlib.sha256(os.fsencode(path)).hexdigest()[:12]


def _parents(paths: Paths) -> Iterator[Path]:
    """Where such directories may be, the best place first."""
    from platformdirs import user_cache_path

    places = [user_cache_path("codex-review", appauthor=False) / "labs"]
    temporary = ["/tmp"]
    with suppress(OSError):
        temporary.insert(0, tempfile.gettempdir())
    places += [Path(each).resolve() / f"codex-review-labs-{_user()}" for each in temporary]
    checkouts = (paths.location.root, paths.location.main_checkout)
    for place in dict.fromkeys(each.parent.resolve() / each.name for each in places):
        # A space would break a script's `#!` line, and a colon the PATH.
        is_awkward = sys.platform != "win32" and re.search(r"[\s:]", str(place))
        if not is_awkward and not any(map(place.is_relative_to, checkouts)):
            yield place


def is_private(directory: Path) -> bool:
    """In a shared temporary directory, another user may have taken the name first."""
    try:
        info = directory.lstat()
    except OSError:
        return False
    return stat.S_ISDIR(info.st_mode) and info.st_uid == _user()


def _user() -> int:
    if sys.platform == "win32":
        return 0
    return os.geteuid()
