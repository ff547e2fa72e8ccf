"""Pathspecs as the user types them."""

import os
import posixpath
import re
from pathlib import Path

from codex_review.errors import ReviewError


def from_root(pathspec: str, root: Path) -> str:
    """Rewrite a pathspec that was typed in the current directory, so that it holds in any other."""
    parts = re.fullmatch(r"(:\([^)]*\)|:[!^/]+:?)?(.*)", pathspec, re.DOTALL)
    assert parts
    magic, pattern = parts[1] or "", parts[2]
    if "/" in magic or "top" in magic:
        return pathspec
    relative = posixpath.normpath(Path(os.path.relpath(Path.cwd() / pattern, root)).as_posix())
    if not pattern or relative.split("/")[0] == "..":
        raise ReviewError(f"--path {pathspec!r} is not inside this repository.", f"Give a path under {root}.")
    return magic + relative
