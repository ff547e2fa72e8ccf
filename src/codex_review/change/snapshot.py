"""The exact content of the working tree, as a list of changes against a base tree."""

import hashlib
import os
import stat
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from msgspec import Struct

from codex_review.change import kinds
from codex_review.errors import ReviewError
from codex_review.git.command import nul_separated
from codex_review.git.objects import Change, Entry, Objects
from codex_review.git.status import Status, read_status
from codex_review.text import file_name

MAX_FILES = 20_000
# Git's filters hold a whole file in memory, or copy it (LFS). Larger files are hashed as they are.
UNFILTERED_BYTES = 64 * 1024 * 1024


class Snapshot(Struct):
    base: str
    head: str | None
    changes: list[Change]
    # Files known by id alone, each with the reason.
    withheld: dict[str, str] = {}
    untracked_secrets: set[str] = set()
    # Secrets that HEAD does not have, staged or not. An approval holds whether or not they are committed.
    new_secrets: set[str] = set()
    nested: list[str] = []

    @property
    def work(self) -> list[Change]:
        """The changes, without untracked secrets: no edit to those bears on an approval."""
        return [change for change in self.changes if change.old or change.path not in self.untracked_secrets]

    def digest(self) -> str:
        return hashlib.sha256(ascii((self.base, self.work)).encode()).hexdigest()

    def tree(self, objects: Objects) -> str:
        """The tree that a commit of this work would have. New secrets are expected to stay out of it."""
        entries = {c.path: c.new for c in self.changes}
        return objects.write_tree(entries | dict.fromkeys(self.untracked_secrets | self.new_secrets), self.base)


class Snapshotter:
    """Takes snapshots of one scope.

    `left_out` maps untracked files that were sent as a description to the SHA-256 that they had then.
    `large_ids` remembers the ids of large files by their stat data, and gains new ones.
    """

    def __init__(
        self, objects: Objects, pathspecs: Sequence[str], left_out: Mapping[str, str], large_ids: dict[str, str]
    ) -> None:
        self._objects = objects
        self._root = objects.location.root
        self._pathspecs = pathspecs
        self._left_out = left_out
        self._large_ids = large_ids

    def take(self, base: str, keep_text: bool = False) -> Snapshot:
        status = self._status()
        committed = self._objects.compare(base, status.head or self._objects.git.tree(None), self._pathspecs)
        refuse_too_many({*status.paths, *(change.path for change in committed)})
        # Claude Code's sandbox covers some names with a device, which git lists but cannot record.
        status.paths = {
            p: d for p, d in status.paths.items() if not (d.untracked and (self._root / p).is_char_device())
        }
        snapshot = Snapshot(base, status.head, [], nested=status.nested)
        old = {path: dirty.head for path, dirty in status.paths.items()} | {c.path: c.old for c in committed}
        new = {c.path: c.new for c in committed} | self._read(status, snapshot, keep_text)
        snapshot.changes = [Change(p, old[p], new[p]) for p in sorted(new) if old[p] != new[p]]
        added = {path for path, dirty in status.paths.items() if not (dirty.head or old[path])}
        snapshot.new_secrets = added & snapshot.untracked_secrets | set(filter(kinds.has_secret_name, added))
        return snapshot

    def stamp(self) -> str:
        """A cheap mark of the working tree's state, from stat data alone."""
        status = self._status()
        marks = [(path, _stat_mark(self._root / path)) for path in status.paths]
        return hashlib.sha256(ascii((status.head, marks)).encode()).hexdigest()

    def _status(self) -> Status:
        status = read_status(self._objects, self._pathspecs)
        for path, digest in self._left_out.items():
            dirty = status.paths.get(path)
            if dirty and dirty.untracked and not dirty.head and _sha256(self._root / path) == digest:
                del status.paths[path]
        return status

    def _read(self, status: Status, snapshot: Snapshot, keep_text: bool) -> dict[str, Entry | None]:
        """Let git record the dirty files as `git add` would, in an index that holds only those."""
        unread = {path: dirty for path, dirty in status.paths.items() if dirty.needs_reading}
        entries = {path: None if path in unread else dirty.staged for path, dirty in status.paths.items()}
        if not unread:
            return entries
        for path, dirty in list(unread.items()):
            kind, large = self._examine(path, dirty.staged, len(snapshot.base))
            if kind:
                snapshot.withheld[path] = kind
            if kind == kinds.SECRET and dirty.untracked:
                snapshot.untracked_secrets.add(path)
            if large:
                entries[path] = large
                del unread[path]
        git = self._objects.index({path: dirty.staged for path, dirty in unread.items()})
        copied = {path for path in unread if keep_text and path not in snapshot.withheld}
        for paths, flags in ((copied, ()), (unread.keys() - copied, ("--info-only",))):
            if paths:
                arguments = ("update-index", "--add", "--remove", "--replace", *flags, "-z", "--stdin")
                git.run(*arguments, stdin=nul_separated(sorted(paths)))
        for line in git.fields("ls-files", "--stage", "-z"):
            header, path = line.split("\t", 1)
            entries[path] = Entry(*header.split()[:2])
        return entries

    def _examine(self, path: str, staged: Entry | None, id_length: int) -> tuple[str | None, Entry | None]:
        """Why a file's text must not be copied, if so, and its entry if it is large."""
        file = self._root / path
        if not os.path.lexists(file) or not stat.S_ISREG((info := file.lstat()).st_mode):
            return None, None
        kind = kinds.SECRET if kinds.is_secret(file) else None
        if info.st_size <= kinds.LARGE_BYTES:
            return kind, None
        key = ascii((path, _stat_mark(file)))
        if key not in self._large_ids:
            self._large_ids[key] = (
                _blob_id(file, id_length)
                if info.st_size > UNFILTERED_BYTES
                else self._objects.git.text("hash-object", "--", path)
            )
        return kind or kinds.LARGE, Entry(self._mode(info, staged), self._large_ids[key])

    def _mode(self, info: os.stat_result, staged: Entry | None) -> str:
        on_disk = "100755" if info.st_mode & stat.S_IXUSR else "100644"
        recorded = staged.mode if staged and staged.mode.startswith("100") else "100644"
        if on_disk == recorded or self._objects.git.maybe("config", "--bool", "core.fileMode") == "false":
            return recorded
        return on_disk


def snapshot_of_commit(objects: Objects, base: str, commit: str, pathspecs: Sequence[str] = ()) -> Snapshot:
    changes = objects.compare(base, commit, pathspecs)
    refuse_too_many([change.path for change in changes])
    return Snapshot(base, commit, changes)


def changed_between(before: Snapshot, after: Snapshot) -> list[str]:
    return sorted({change.path for change in set(before.work) ^ set(after.work)})


def refuse_too_many(paths: Collection[str]) -> None:
    if len(paths) <= MAX_FILES:
        return
    folders = Counter(path.partition("/")[0] + "/" if "/" in path else "./" for path in paths)
    largest = ", ".join(f"{file_name(name)} ({number:,})" for name, number in folders.most_common(5))
    raise ReviewError(
        f"{len(paths):,} files have changed, and a review takes at most {MAX_FILES:,}. Most are in: {largest}.",
        "Add build output to .gitignore, or narrow the review with `--path DIRECTORY`.",
    )


def _stat_mark(file: Path) -> tuple[int, ...]:
    if not os.path.lexists(file):
        return ()
    info = file.lstat()
    return info.st_size, info.st_mtime_ns, info.st_ctime_ns, info.st_ino


def _sha256(file: Path) -> str:
    if not file.is_file():
        return ""
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _blob_id(file: Path, id_length: int) -> str:
    """Several times faster than `git hash-object`, which also looks for SHA-1 collisions."""
    header = b"blob %d\0" % file.stat().st_size
    with file.open("rb") as stream:
        algorithm = "sha1" if id_length == 40 else "sha256"
        return hashlib.file_digest(stream, lambda: hashlib.new(algorithm, header)).hexdigest()
