"""Reading many blobs with few processes."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Mapping

from codex_review.git.objects import SUBMODULE_MODE, Entry, Objects

LARGEST_BYTES = 8 * 1024 * 1024
_SHA1_LENGTH = 40
_TOTAL_BYTES = 48 * 1024 * 1024


def blob_of(entry: Entry | None) -> str:
    """Empty for no file."""
    return entry.id if entry else ""


class Blobs:
    def __init__(self, objects: Objects) -> None:
        self.objects = objects
        self._contents: dict[str, bytes | None] = {"": b""}
        self._lines: dict[str, Counter[bytes] | None] = {}
        self._room = _TOTAL_BYTES
        self._unwritten: set[str] = set()

    def fetch(self, entries: Iterable[Entry | None]) -> None:
        """Read these in one go, ahead of `content`."""
        self.fetch_ids(entry.id for entry in entries if entry and entry.mode != SUBMODULE_MODE)

    def fetch_ids(self, ids: Iterable[str]) -> None:
        wanted = set(ids) - self._contents.keys()
        self._contents |= dict.fromkeys(wanted)
        readable = {}
        for name, size in sorted(self.objects.sizes(wanted, only_blobs=True).items(), key=lambda pair: pair[1]):
            if size <= min(LARGEST_BYTES, self._room):
                self._room -= size
                readable[name] = size
        self._contents.update(self.objects.contents(readable))

    def content(self, blob: str) -> bytes | None:
        """None where it is too large, or is not kept."""
        if blob not in self._contents:
            self.fetch_ids([blob])
        return self._contents[blob]

    def add(self, content: bytes, like: str) -> str:
        """Hold a blob in memory, which saves a process. `like` is any id of this repository."""
        algorithm = "sha1" if len(like) == _SHA1_LENGTH else "sha256"
        blob = hashlib.new(algorithm, b"blob %d\0%s" % (len(content), content)).hexdigest()
        self._contents[blob] = content
        self._lines.pop(blob, None)
        self._unwritten.add(blob)
        return blob

    def write_tree(self, files: Mapping[str, Entry | None], base: str) -> str:
        """With the added blobs that it names."""
        for blob in self._unwritten.intersection(map(blob_of, files.values())):
            self.objects.git.run("hash-object", "-w", "--stdin", stdin=self._contents[blob] or b"")
            self._unwritten.remove(blob)
        return self.objects.write_tree(files, base)

    def lines(self, blob: str) -> Counter[bytes] | None:
        if blob not in self._lines:
            content = self.content(blob)
            self._lines[blob] = None if content is None else Counter(content.splitlines())
        return self._lines[blob]

    def distance(self, one: Entry | None, other: Entry | None) -> int:
        """0 for the same version, and otherwise more for each line that only one of them has."""
        if one == other:
            return 0
        first, second = self.lines(blob_of(one)), self.lines(blob_of(other))
        if first is None or second is None:
            return 1
        return 1 + (first - second).total() + (second - first).total()
