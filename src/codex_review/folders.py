"""Looking at a folder or a file that may be gone, or closed."""

import os


def entries(folder: os.PathLike[str] | str) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(os.fspath(folder)) as listing:
            return list(listing)
    except OSError:
        return []


def stamp(path: os.PathLike[str] | str) -> tuple[int, int]:
    """Its size, and when it last changed. Zeros for one that is gone, or closed."""
    try:
        info = os.lstat(path)
    except OSError:
        return 0, 0
    return info.st_size, info.st_ctime_ns
