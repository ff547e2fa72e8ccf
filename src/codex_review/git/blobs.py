"""Reading and comparing many blobs with few processes."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path

from codex_review.git.hunks import Hunk, hunks_of
from codex_review.git.objects import SUBMODULE_MODE, Objects
from codex_review.model.changeset import Change, Entry, blob_of

LARGEST_BYTES = 8 * 1024 * 1024
_SHA1_LENGTH = 40
_TOTAL_BYTES = 48 * 1024 * 1024
_PLAIN = ("-r", "--no-renames", "--no-ext-diff", "--no-textconv", "--text")

# Two blobs. An empty name stands for no file.
Pair = tuple[str, str]


class Blobs:
    def __init__(self, objects: Objects) -> None:
        self.objects = objects
        self._contents: dict[str, bytes | None] = {"": b""}
        self._lines: dict[str, Counter[bytes]] = {}
        self._deltas: dict[Pair, dict[bytes, int]] = {}
        self._hunks: dict[tuple[Pair, bool], list[Hunk]] = {}
        self._room = _TOTAL_BYTES
        self._unwritten: set[str] = set()
        # Files of the working tree that git has not copied, by their id.
        self.on_disk: dict[str, Path] = {}

    def fetch(self, entries: Iterable[Entry | None]) -> None:
        """Read these in one go, ahead of `content`."""
        self.fetch_ids(entry.id for entry in entries if entry and entry.mode != SUBMODULE_MODE)

    def fetch_sides(self, changes: Iterable[Change]) -> None:
        self.fetch(side for change in changes for side in (change.old, change.new))

    def fetch_ids(self, ids: Iterable[str]) -> None:
        wanted = set(ids) - self._contents.keys()
        self._contents |= dict.fromkeys(wanted)
        readable = {}
        for name, size in sorted(self.objects.sizes(wanted, only_blobs=True).items(), key=lambda pair: pair[1]):
            if size <= min(LARGEST_BYTES, self._room):
                self._room -= size
                readable[name] = size
        self._contents.update(self.objects.contents(readable))
        for blob in (wanted & self.on_disk.keys()) - readable.keys():
            size = self.on_disk[blob].stat().st_size
            if size <= min(LARGEST_BYTES, self._room):
                self._room -= size
                self.add(self.on_disk[blob].read_bytes(), like=blob)

    def content(self, blob: str) -> bytes | None:
        """None where it is too large, or is not kept."""
        if blob not in self._contents:
            self.fetch_ids([blob])
        return self._contents[blob]

    def add(self, content: bytes, like: str) -> str:
        """Hold a blob in memory, which saves a process. `like` is any id of this repository."""
        algorithm = "sha1" if len(like) == _SHA1_LENGTH else "sha256"
        blob = hashlib.new(algorithm, b"blob %d\0%s" % (len(content), content)).hexdigest()
        if self._contents.get(blob) is None:
            self._contents[blob] = content
            self._unwritten.add(blob)
        return blob

    def write(self, blobs: Iterable[str]) -> None:
        """Let git see those of these that are only in memory."""
        for blob in self._unwritten.intersection(blobs):
            self.objects.git.run("hash-object", "-w", "--stdin", stdin=self._contents[blob] or b"")
            self._unwritten.remove(blob)

    def write_tree(self, files: Mapping[str, Entry | None], base: str) -> str:
        self.write(map(blob_of, files.values()))
        return self.objects.write_tree(files, base)

    def delta(self, old: Entry | None, new: Entry | None) -> dict[bytes, int]:
        """How much more often each line is in the new version. Empty where one cannot be read."""
        pair = blob_of(old), blob_of(new)
        if pair not in self._deltas:
            before, after = self.lines(pair[0]), self.lines(pair[1])
            if before is None or after is None:
                return {}
            differing = before.items() ^ after.items()
            self._deltas[pair] = {line: after[line] - before[line] for line, _ in differing}
        return self._deltas[pair]

    def lines(self, blob: str) -> Counter[bytes] | None:
        content = self.content(blob)
        if content is not None and blob not in self._lines:
            self._lines[blob] = Counter(content.splitlines())
        return self._lines.get(blob)

    def distance(self, one: Entry | None, other: Entry | None) -> int:
        """0 for the same version, and otherwise more for each line that only one of them has."""
        if one == other:
            return 0
        return 1 + sum(map(abs, self.delta(one, other).values()))

    def hunks(self, old: str, new: str, ignore_space: bool = False) -> list[Hunk] | None:
        """Where two blobs differ, with no context. None where one cannot be read."""
        self.fetch_hunks([(old, new)], ignore_space)
        return self._hunks.get(((old, new), ignore_space))

    def fetch_hunks(self, pairs: Iterable[Pair], ignore_space: bool = False) -> None:
        """Compare these in one go, ahead of `hunks`."""
        unknown = {pair for pair in pairs if (pair, ignore_space) not in self._hunks}
        self.fetch_ids(blob for pair in unknown for blob in pair)
        readable = [pair for pair in unknown if None not in map(self.content, pair)]
        self._hunks |= {(pair, ignore_space): [] for pair in readable}
        differing = [(old, new) for old, new in readable if old != new]
        if not differing:
            return
        options = ["--patch", "-U0", "--inter-hunk-context=0", "--diff-algorithm=histogram"]
        if ignore_space:
            options.append("--ignore-all-space")
        trees = self._numbered_trees(*zip(*differing, strict=True))
        patches = self.objects.git.text("diff-tree", *_PLAIN, *options, *trees)
        _, *parts = re.split(r"(?m)^diff --git a/(\d+) ", patches)
        for number, patch in zip(parts[::2], parts[1::2], strict=True):
            self._hunks[differing[int(number)], ignore_space] = hunks_of(patch)

    def renames(self, gone: Mapping[str, Entry], added: Mapping[str, Entry]) -> dict[str, str]:
        """Which of the added files git takes each gone one to have become."""
        if not (gone and added):
            return {}
        self.write(entry.id for entry in (*gone.values(), *added.values()))
        stored = self.objects.sizes((entry.id for entry in (*gone.values(), *added.values())), only_blobs=True)
        # Of a version that was not kept, only an exact copy can be recognised.
        by_blob = {entry.id: path for path, entry in added.items()}
        unread = {path: entry.id for path, entry in gone.items() if entry.id not in stored}
        found = {path: by_blob[blob] for path, blob in unread.items() if blob in by_blob}
        changes = [Change(path, entry, None) for path, entry in gone.items() if entry.id in stored]
        changes += [Change(path, None, entry) for path, entry in added.items() if entry.id in stored]
        options = ("-r", "-z", "-M", "-l1000", "--name-status", "--diff-filter=R")
        fields = self.objects.git.fields("diff-tree", *options, *self.objects.two_trees(changes))
        return found | dict(zip(fields[1::3], fields[2::3], strict=True))

    def _numbered_trees(self, *sides: Iterable[str]) -> list[str]:
        """A tree for each side, in which each blob is named by its position."""
        listings = []
        for side in sides:
            self.write(side)
            rows = [f"100644 blob {blob}\t{number}\n" for number, blob in enumerate(side) if blob]
            listings.append("".join(rows) + "\n")
        return self.objects.git.text("mktree", "--batch", "--missing", stdin="".join(listings).encode()).split()
