"""A private object directory and private indexes, so that the user's own never change."""

import os
import posixpath
import shutil
import tempfile
import threading
from collections.abc import Collection, Container, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from io import BytesIO
from itertools import count
from pathlib import Path

from msgspec import Struct

from codex_review.errors import ReviewError
from codex_review.git import lfs
from codex_review.git.command import Git, nul_separated
from codex_review.git.location import Location
from codex_review.model.changeset import Change, Entry

SUBMODULE_MODE = "160000"
SYMLINK_MODE = "120000"
# A larger file is judged by its start.
LARGE_BYTES = 1024 * 1024

_BATCH_BYTES = 4 * 1024 * 1024
_REMEMBERED_BLOBS = 100
_REMEMBERED_BYTES = 100_000
# Windows takes 32,000 characters on a command line.
_PATHS_AT_ONCE = 100


def entry(mode: str, object_id: str) -> Entry | None:
    return Entry(mode, object_id) if int(mode) else None


class Object(Struct, frozen=True):
    id: str
    kind: str
    content: bytes


def read_objects(git: Git, names: Sequence[str]) -> dict[str, Object]:
    """By name, such as an id or `TREE:PATH`. Links are followed in their tree, and what leads nowhere is left out."""
    asked = os.fsencode("".join(f"{name}\n" for name in names))
    output = BytesIO(git.run("cat-file", "--batch", "--follow-symlinks", stdin=asked))
    found = {}
    for name in names:
        *header, size = os.fsdecode(output.readline()).split()
        if not size.isdigit():
            continue
        content = output.read(int(size))
        output.readline()
        if header[-1] in ("blob", "tree"):
            found[name] = Object(header[0], header[-1], content)
    return found


class Objects:
    """Reads the repository's objects and those kept from earlier rounds. Writes only to `directory`."""

    def __init__(self, location: Location, directory: Path, kept: Sequence[Path]) -> None:
        self.location = location
        self.directory = directory
        self._written = directory / "objects"
        self._numbers = count()
        self._trees: dict[str, str] = {}
        self._listings: dict[str, dict[str, str]] = {}
        # A round reads the same few small blobs several times, and each reading takes two processes.
        self._remembered: dict[str, bytes] = {}
        (self._written / "info").mkdir(parents=True)
        sources = [location.common_dir / "objects", *(path for path in kept if path.is_dir())]
        (self._written / "info/alternates").write_bytes(b"\n".join(map(os.fsencode, sources)))
        self.git = Git(location.root, GIT_OBJECT_DIRECTORY=str(self._written))
        # Git LFS copies each file that it hashes. These options for git keep the copy out of the user's repository.
        self.lfs_directory = directory / "lfs"
        self.private_lfs = ("-c", f"lfs.storage={self.lfs_directory}")

    @cached_property
    def lfs_stores(self) -> list[Path]:
        return [self.lfs_directory, lfs.store_of(self.location)]

    def scratch(self) -> "Objects":
        """Reads all that this one reads. What it writes is never kept."""
        scratch = Objects(self.location, self.temporary_path(), [self._written])
        scratch._remembered = self._remembered
        return scratch

    def temporary_path(self) -> Path:
        return self.directory / str(next(self._numbers))

    def index(self, entries: Mapping[str, Entry | None], base: str | None = None) -> Git:
        """A git whose index holds `entries`, on top of the tree `base`."""
        git = self.git.using(GIT_INDEX_FILE=str(self.temporary_path()))
        if base:
            git.run("-c", "core.sparseCheckout=false", "read-tree", base)
        # Removals go first, so that a file can take a directory's place.
        lines = [f"0 {'0' * len(base)}\t{path}" for path, e in entries.items() if base and not e]
        lines += [f"{e.mode} {e.id}\t{path}" for path, e in entries.items() if e]
        if lines:
            git.run("update-index", "-z", "--index-info", stdin=nul_separated(lines))
        return git

    def write_tree(self, entries: Mapping[str, Entry | None], base: str | None = None) -> str:
        return self.index(entries, base).text("write-tree", "--missing-ok")

    def tree(self, commit: str | None) -> str:
        if (commit or "") not in self._trees:
            self._trees[commit or ""] = self.git.tree(commit)
        return self._trees[commit or ""]

    def between(self, older: str, newer: str | None) -> list[Change]:
        """From one commit to another. An empty name stands for the time before the first commit."""
        if older == (newer or ""):
            return []
        return self.compare(older or self.tree(None), newer or self.tree(None))

    def two_trees(self, changes: Collection[Change]) -> tuple[str, str]:
        """Trees that hold only these files, before and after, for git to compare."""
        before = self.write_tree({change.path: change.old for change in changes})
        after = self.write_tree({change.path: change.new for change in changes})
        return before, after

    def compare(self, old: str, new: str, pathspecs: Sequence[str] = ()) -> list[Change]:
        if old == new:
            return []
        options = ("-r", "-z", "--no-renames", "--ignore-submodules=none")
        fields = self.git.fields("diff-tree", *options, old, new, "--", *pathspecs)
        changes = []
        for header, path in zip(fields[::2], fields[1::2], strict=True):
            old_mode, new_mode, old_id, new_id, _ = header[1:].split()
            changes.append(Change(path, entry(old_mode, old_id), entry(new_mode, new_id)))
        return changes

    def present(self, object_ids: Iterable[str]) -> set[str]:
        """Those of these blobs that a partial clone has. Asking for another's size would download it."""
        asked = "".join(f"{object_id}\n" for object_id in object_ids).encode()
        options = ("--objects", "--ignore-missing", "--missing=allow-any", "--stdin")
        return set(self.git.text("rev-list", *options, stdin=asked).split()) if asked else set()

    def sizes(self, object_ids: Iterable[str], only_blobs: bool = False) -> dict[str, int]:
        """The size of each object that can be read."""
        wanted = set(object_ids)
        known = {blob: len(self._remembered[blob]) for blob in wanted if blob in self._remembered}
        asked = "".join(f"{object_id}\n" for object_id in wanted - known.keys())
        lines = self.git.text("cat-file", "--batch-check", stdin=asked.encode()) if asked else ""
        rows = map(str.split, lines.splitlines())
        return known | {row[0]: int(row[2]) for row in rows if len(row) == 3 and (row[1] == "blob" or not only_blobs)}

    def contents(self, sizes: Mapping[str, int]) -> Iterator[tuple[str, bytes]]:
        """The content of each object that `sizes` found, read a few megabytes at a time."""
        known = {blob: self._remembered[blob] for blob in sizes if blob in self._remembered}
        yield from known.items()
        for batch in _batches({name: size for name, size in sizes.items() if name not in known}):
            for found in read_objects(self.git, batch).values():
                is_small_blob = found.kind == "blob" and len(found.content) <= _REMEMBERED_BYTES
                if is_small_blob and len(self._remembered) < _REMEMBERED_BLOBS:
                    self._remembered[found.id] = found.content
                yield found.id, found.content

    def starts(self, sizes: Mapping[str, int], length: int) -> Iterator[tuple[str, bytes]]:
        """Each blob that `sizes` found: a small one whole, and of a large one the first `length` bytes."""
        small = {blob: size for blob, size in sizes.items() if size <= LARGE_BYTES}
        yield from self.contents(small)
        for blob in sizes.keys() - small.keys():
            yield blob, self.start_of(blob, length)

    def start_of(self, blob: str, length: int) -> bytes:
        """The first bytes of a blob that may be too large to read whole."""
        reading, writing = os.pipe()

        def send() -> None:
            # Git fails once nobody listens, which is how it is stopped.
            with suppress(ReviewError), open(writing, "wb") as pipe:
                self.git.run("cat-file", "blob", blob, into=pipe)

        sender = threading.Thread(target=send)
        sender.start()
        with open(reading, "rb") as pipe:
            start = pipe.read(length)
        sender.join()
        return start

    def listing(self, tree: str) -> dict[str, str]:
        """Every file and folder in a tree, with its mode, type and id."""
        if tree not in self._listings:
            self._listings[tree] = self._list("-t", tree)
        return self._listings[tree]

    def entries(self, tree: str, paths: Iterable[str]) -> dict[str, Entry]:
        """Those of `paths` that are files in `tree`."""
        wanted = set(paths)
        if not wanted:
            return {}
        is_narrowed = len(wanted) <= _PATHS_AT_ONCE and tree not in self._listings
        listing = self._list(tree, "--", *wanted) if is_narrowed else self.listing(tree)
        rows = {path: listing[path].split() for path in listing.keys() & wanted}
        return {
            path: Entry(mode, object_id) for path, (mode, kind, object_id) in sorted(rows.items()) if kind != "tree"
        }

    def _list(self, *args: str) -> dict[str, str]:
        rows = self.git.fields("--literal-pathspecs", "ls-tree", "-r", "-z", *args)
        return {path: header for header, _, path in (row.partition("\t") for row in rows)}

    def attribute(self, name: str, tree: str, paths: Collection[str]) -> dict[str, str]:
        """Its value for each path, by the `.gitattributes` files of `tree` and not those of the working tree."""
        folders = {""}
        for path in paths:
            while (path := posixpath.dirname(path)) not in folders:
                folders.add(path)
        rules = self.entries(tree, (posixpath.join(folder, ".gitattributes") for folder in folders))
        fields = self.index(rules).fields("check-attr", "--cached", "-z", "--stdin", name, stdin=nul_separated(paths))
        return dict(zip(fields[::3], fields[2::3], strict=True))

    def files_with(self, tree: str, lines: Iterable[str]) -> list[str]:
        """The text files in `tree` that hold any of these lines, or parts of lines."""
        listing = self.temporary_path()
        listing.write_text("\n".join(lines), encoding="utf-8")
        matches = self.git.maybe("grep", "-l", "-z", "-I", "-F", "-f", str(listing), tree) or ""
        return [match.removeprefix(f"{tree}:") for match in matches.split("\0") if match]

    def written(self) -> set[str]:
        """The ids of the objects that were written here."""
        return {path.parent.name + path.name for path in self._written.glob("??/*")}

    def keep(self, destination: Path, without: Container[str] = ()) -> None:
        """Store what was written here, for later rounds and for `check`."""
        for source in self._written.glob("??/*"):
            target = destination / source.relative_to(self._written)
            if source.parent.name + source.name not in without and not target.exists():
                target.parent.mkdir(parents=True, exist_ok=True)
                os.replace(shutil.copyfile(source, target.with_suffix(".tmp")), target)


def _batches(sizes: Mapping[str, int]) -> Iterator[list[str]]:
    batch: list[str] = []
    total = 0
    for object_id, size in sizes.items():
        if batch and total + size > _BATCH_BYTES:
            yield batch
            batch, total = [], 0
        batch.append(object_id)
        total += size
    if batch:
        yield batch


@contextmanager
def private_objects(location: Location, kept: Sequence[Path] = (), inside: Path | None = None) -> Iterator[Objects]:
    with tempfile.TemporaryDirectory(prefix="codex-review-", dir=inside) as directory:
        yield Objects(location, Path(directory), kept)
