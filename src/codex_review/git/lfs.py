"""Files in Git LFS: git holds a pointer, and the content lies beside the repository."""

import re
from pathlib import Path

from codex_review.git.command import Git
from codex_review.git.location import Location

_POINTER = re.compile(
    rb"version https://git-lfs\.github\.com/spec/v1\n(?:ext-.*\n)*oid sha256:([0-9a-f]{64})\nsize \d+\n"
)


def pointed_to(data: bytes) -> str | None:
    pointer = _POINTER.fullmatch(data)
    return pointer[1].decode() if pointer else None


def store_of(location: Location) -> Path:
    named = Git(location.root).maybe("config", "--path", "lfs.storage")
    return location.common_dir / (named or "lfs")


def content(oid: str, stores: list[Path]) -> Path | None:
    """None where it has not been fetched."""
    places = (store / "objects" / oid[:2] / oid[2:4] / oid for store in stores)
    return next((place for place in places if place.is_file()), None)


def tracks(git: Git, path: str) -> bool:
    """A file that merely reads like a pointer, such as a test's input, is not tracked."""
    return git.fields("check-attr", "-z", "filter", "--", path)[-1] == "lfs"
