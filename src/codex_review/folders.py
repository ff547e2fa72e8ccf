"""Listing a folder that may be gone, or closed."""

import os


def entries(folder: os.PathLike[str] | str) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(os.fspath(folder)) as listing:
            return list(listing)
    except OSError:
        return []
