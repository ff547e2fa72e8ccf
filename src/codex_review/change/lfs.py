"""Files in Git LFS: git holds a pointer, and the content lies beside the repository."""

import re
from functools import cached_property
from pathlib import Path

from codex_review.git.objects import Objects

_POINTER = re.compile(
    rb"version https://git-lfs\.github\.com/spec/v1\n(?:ext-.*\n)*oid sha256:([0-9a-f]{64})\nsize \d+\n"
)


def pointed_to(data: bytes) -> str | None:
    pointer = _POINTER.fullmatch(data)
    return pointer[1].decode() if pointer else None


class Lfs:
    def __init__(self, objects: Objects) -> None:
        self._objects = objects

    def content(self, oid: str) -> Path | None:
        """None where it has not been fetched."""
        places = (store / "objects" / oid[:2] / oid[2:4] / oid for store in self._stores)
        return next((place for place in places if place.is_file()), None)

    def tracks(self, path: str) -> bool:
        """A file that merely reads like a pointer, such as a test's input, is not tracked."""
        return self._objects.git.fields("check-attr", "-z", "filter", "--", path)[2] == "lfs"

    @cached_property
    def _stores(self) -> list[Path]:
        named = self._objects.git.maybe("config", "--path", "lfs.storage")
        return [self._objects.lfs_directory, self._objects.location.common_dir / (named or "lfs")]
