"""Reading a few files of a git tree, with one process for the listing and one for each batch."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from codex_review.git.objects import SYMLINK_MODE, Objects, read_objects


class Found(NamedTuple):
    # Where the content really is. Identical content in several places leaves a link's target in doubt.
    paths: list[str]
    # None for a folder.
    content: bytes | None


class RuleFiles:
    def __init__(self, objects: Objects, name: str) -> None:
        self._git = objects.git
        self._name = name
        self._entries = objects.listing(name)
        self.paths = self._entries.keys()

    def is_link(self, path: str) -> bool:
        return self._entries.get(path, "").startswith(SYMLINK_MODE)

    def spelling(self, path: str) -> str | None:
        """The path as the tree has it, in any letter case. What lies behind a link is taken on trust."""
        if path in self._entries:
            return path
        if any(self.is_link(folder) for folder in folders_above(path)):
            return path
        return self._by_lower_case.get(path.lower())

    def read(self, paths: Iterable[str]) -> dict[str, Found]:
        """Links are followed inside the tree. A path that leads out of it, or nowhere, is left out."""
        asked = [path for path in dict.fromkeys(paths) if "\n" not in path]
        if not asked:
            return {}
        found = {}
        for name, stored in read_objects(self._git, [f"{self._name}:{path}" for path in asked]).items():
            path = name.removeprefix(f"{self._name}:")
            content = stored.content if stored.kind == "blob" else None
            found[path] = Found(self._real_paths(path, stored.id), content)
        return found

    def _real_paths(self, path: str, object_id: str) -> list[str]:
        if self._entries.get(path, "").endswith(object_id):
            return [path]
        return [each for each, entry in self._entries.items() if entry.endswith(object_id)] or [""]

    @cached_property
    def _by_lower_case(self) -> dict[str, str]:
        return {path.lower(): path for path in self._entries}


def folders_above(path: str) -> Iterable[str]:
    """From the nearest to the root, which is the empty string."""
    while path:
        path = path.rpartition("/")[0]
        yield path
