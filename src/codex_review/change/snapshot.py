"""The exact content of the working tree, as a list of changes against a base tree."""

import hashlib
import os
import stat
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from msgspec import Struct

from codex_review.errors import ReviewError
from codex_review.git.command import nul_separated
from codex_review.git.objects import LARGE_BYTES, Objects
from codex_review.git.status import Dirty, Status, read_status, spelled_as_in_index
from codex_review.model.changeset import Change, Entry
from codex_review.secrets.files import START_BYTES, is_secret_file
from codex_review.text import file_name

MAX_FILES = 20_000


class Snapshot(Struct):
    base: str
    head: str | None
    changes: list[Change]
    # Secret files that neither HEAD nor the base has. They are no part of the work until they are committed.
    new_secrets: set[str] = set()
    nested: list[str] = []
    untracked: set[str] = set()
    # The files for which `git add` has something to do, other than new ones of secrets.
    unstaged: set[str] = set()
    # The blobs that were copied into the private objects, each with a path that it has.
    copied: dict[str, str] = {}
    # Those that were too large to copy, and are no secret.
    large: dict[str, Path] = {}

    @property
    def work(self) -> list[Change]:
        """The changes, without new secret files: no edit to those bears on an approval."""
        return [change for change in self.changes if change.old or change.path not in self.new_secrets]

    def digest(self) -> str:
        return hashlib.sha256(ascii((self.base, self.work)).encode()).hexdigest()

    def tree(self, objects: Objects) -> str:
        """The tree that a commit of this work would have. New secret files are expected to stay out of it."""
        return objects.write_tree({change.path: change.new for change in self.work}, self.base)


def take_snapshot(objects: Objects, base: str, pathspecs: Sequence[str] = (), keep_text: bool = False) -> Snapshot:
    """`keep_text` copies the files into `objects`, except secret and large ones. Otherwise only ids are taken."""
    status = read_status(objects, pathspecs)
    committed = objects.compare(base, status.head or objects.tree(None), pathspecs)
    refuse_too_many({*status.paths, *(change.path for change in committed)})
    dirty = status.paths
    secrets, large = _examine(objects.location.root, status)
    copied = dirty.keys() - secrets - large if keep_text else set()
    on_disk = _record(objects, dirty, copied)

    untracked = {path for path in dirty if dirty[path].untracked}
    respelled = spelled_as_in_index(objects.git, untracked)
    old = {respelled.get(path, path): each.head for path, each in dirty.items()}
    old |= {change.path: change.old for change in committed}
    new = {change.path: change.new for change in committed}
    new |= {respelled.get(path, path): entry for path, entry in on_disk.items()}

    snapshot = Snapshot(base, status.head, [], nested=status.nested)
    snapshot.untracked = {respelled.get(path, path) for path in untracked}
    snapshot.unstaged = {
        respelled.get(path, path) for path in dirty.keys() - (secrets & untracked) if dirty[path].unstaged
    }
    snapshot.copied = {entry.id: path for path in copied if (entry := on_disk[path])}
    snapshot.large = {entry.id: objects.location.root / path for path in large - secrets if (entry := on_disk[path])}
    deleted = {old[path] for path in new if old[path] and not new[path]}
    for path in secrets:
        name = respelled.get(path, path)
        is_known = dirty[path].head or old[name]
        is_moved = path not in untracked and new[name] in deleted
        if not (is_known or is_moved):
            snapshot.new_secrets.add(name)
        elif path in untracked:  # After `git rm --cached .env`, the next commit deletes it.
            new[name] = None
    snapshot.changes = [Change(path, old[path], new[path]) for path in sorted(new) if old[path] != new[path]]
    return snapshot


def stamp(objects: Objects) -> str:
    """A cheap mark of the working tree's state, from stat data alone."""
    status = read_status(objects)
    marks = [(path, _stat_mark(objects.location.root / path)) for path in status.paths]
    return hashlib.sha256(ascii((status.head, marks)).encode()).hexdigest()


def _examine(root: Path, status: Status) -> tuple[set[str], set[str]]:
    """The secret files among the dirty ones, and the large ones."""
    secrets, large = set(), set()
    for path in status.paths:
        file = root / path
        if not os.path.lexists(file):
            continue
        info = file.lstat()
        if not stat.S_ISREG(info.st_mode):
            continue
        if info.st_size > LARGE_BYTES:
            large.add(path)
        with file.open("rb") as stream:
            if is_secret_file(path, stream.read(START_BYTES)):
                secrets.add(path)
    return secrets, large


def _record(objects: Objects, dirty: Mapping[str, Dirty], copied: set[str]) -> dict[str, Entry | None]:
    """Let git record the dirty files as `git add` would, in an index that holds only those."""
    entries = {path: each.staged for path, each in dirty.items()}
    unread = {path for path, each in dirty.items() if each.needs_reading}
    if not unread:
        return entries
    git = objects.index({path: entries[path] for path in unread})
    # Git compresses a large file even when it only wants the id.
    command = (*objects.private_lfs, "-c", "pack.compression=0", "update-index", "--add", "--remove", "--replace")
    for paths, flags in ((unread & copied, ()), (unread - copied, ("--info-only",))):
        if paths:
            git.run(*command, *flags, "-z", "--stdin", stdin=nul_separated(sorted(paths)))
    entries |= dict.fromkeys(unread)
    for line in git.fields("ls-files", "--stage", "-z"):
        header, path = line.split("\t", 1)
        entries[path] = Entry(*header.split()[:2])
    return entries


def changed_between(before: list[Change], after: list[Change]) -> list[str]:
    return sorted({change.path for change in set(before) ^ set(after)})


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
