"""A writable copy of one side: a git repository with none of the history, and no unpublished file of secrets."""

import os
import shutil
from collections import defaultdict
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from codex_review.errors import ReviewError
from codex_review.git import lfs
from codex_review.git.command import Git, nul_separated
from codex_review.git.location import Location, git_dir_of
from codex_review.git.objects import SUBMODULE_MODE, SYMLINK_MODE, Objects
from codex_review.lab.dependencies import copy_link
from codex_review.lab.ignored import Ignored, add_ignored
from codex_review.lab.stock import Side, Stock
from codex_review.lab.tags import commit_with_tags
from codex_review.model.changeset import Entry
from codex_review.secrets.files import START_BYTES, is_secret_file, read_start

NEW_VERSION = "the new version of "

# The user's settings could name filters that download or decrypt.
_PLAIN_GIT = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
}


def make_copy(stock: Stock, side: Side, destination: Path, ignored: Ignored | None = None) -> list[str]:
    """Returns the paths that the copy lacks, or has in another version."""
    copy = _Copy(stock, side, destination)
    copy.make()
    return sorted({*copy.lacking, *add_ignored(stock, destination, ignored or Ignored(stock))})


class _Copy:
    def __init__(self, stock: Stock, side: Side, destination: Path) -> None:
        self._stock = stock
        self._side = side
        self._destination = destination
        self._git = Git(destination, **_PLAIN_GIT)
        self._changed = stock.changed
        self._published = {entry.id for entry in stock.published_secrets.values()}
        self.lacking: list[str] = []

    def make(self) -> None:
        entries = self._fill_index()
        hidden = self._hidden(entries)
        self._untrack(hidden)
        self.lacking += hidden
        shown = {path: entry for path, entry in entries.items() if path not in hidden}
        self._check_out({path: entry for path, entry in shown.items() if entry.mode != SUBMODULE_MODE})
        for path, entry in shown.items():
            if entry.mode == SUBMODULE_MODE:
                self._add_submodule(path, entry.id)
            elif entry.mode == SYMLINK_MODE:
                self._redirect_link(path)
        commit_with_tags(self._git, Git(self._stock.root), self._stock.commits.get(self._side, ""))

    def _check_out(self, entries: dict[str, Entry]) -> None:
        git_directory = self._destination / ".git"
        reader = Objects(Location(self._destination, git_directory), git_directory / "reader", [self._stock.objects])
        sizes = reader.sizes(entry.id for entry in entries.values())
        # Changed files that are secret or very large, and what a partial clone has not fetched.
        absent = [path for path, entry in entries.items() if entry.id not in sizes]
        self._untrack(absent)
        files = {path: entry.id for path, entry in entries.items() if entry.id in sizes and entry.mode != SYMLINK_MODE}
        # Looking into every file takes nearly as long as writing them.
        with ThreadPoolExecutor(1) as pool:
            checkout = pool.submit(self._git.run, "checkout-index", "--all", "--index")
            secret, pointers = _inspect(files, sizes, reader)
            checkout.result()
        secret = [path for path in secret if files[path] not in self._published]
        self.lacking += secret
        self._untrack([*secret, *pointers])
        for path in secret:
            (self._destination / path).unlink()
        for path, digest in pointers.items():
            self._replace_pointer(path, digest)
        for path in absent:
            self._take_from_working_tree(path)

    def _fill_index(self) -> dict[str, Entry]:
        stock = self._stock
        self._destination.mkdir(exist_ok=True)
        algorithm = "sha1" if len(stock.base) == 40 else "sha256"
        self._git.run("init", "--quiet", "--template=", "--initial-branch=main", f"--object-format={algorithm}")
        (self._destination / ".git/objects/info/alternates").write_bytes(os.fsencode(stock.objects))
        self._git.run("read-tree", stock.base)
        if self._side == "change" and stock.changes:
            self._untrack([change.path for change in stock.changes if not change.new])
            versions = {change.path: self._version(change.path, change.new) for change in stock.changes if change.new}
            lines = [f"{entry.mode} {entry.id}\t{path}" for path, entry in versions.items()]
            self._git.run("update-index", "-z", "--index-info", stdin=nul_separated(lines))
        entries = {}
        for line in self._git.fields("ls-files", "--stage", "-z"):
            header, path = line.split("\t", 1)
            mode, object_id, _ = header.split()
            entries[path] = Entry(mode, object_id)
        return entries

    def _version(self, path: str, new: Entry) -> Entry:
        """An edit to a published file of secrets may have brought in a real one."""
        published = self._stock.published_secrets.get(path)
        if published is None or new.id in self._published:
            return new
        self.lacking.append(NEW_VERSION + path)
        return published

    def _hidden(self, entries: dict[str, Entry]) -> set[str]:
        root = self._stock.root
        inside = [path.relative_to(root) for path in self._stock.hidden if path.is_relative_to(root)]
        prefixes = tuple(f"{path.as_posix()}/" for path in inside)
        hidden = (path for path in entries if f"{path}/".startswith(prefixes))
        return {path for path in hidden if entries[path].id not in self._published}

    def _untrack(self, paths: Collection[str]) -> None:
        if paths:
            self._git.run("update-index", "--force-remove", "-z", "--stdin", stdin=nul_separated(paths))

    def _replace_pointer(self, path: str, digest: str) -> None:
        file = self._destination / path
        mode = file.stat().st_mode
        file.unlink()
        stored = lfs.content(digest, self._stock.lfs_stores)
        if stored is None:
            self._take_from_working_tree(path)
            return
        if is_secret_file(path, read_start(stored)):
            self.lacking.append(path)
            return
        shutil.copyfile(stored, file)
        file.chmod(mode)

    def _take_from_working_tree(self, path: str) -> None:
        source = self._stock.root / path
        target = self._destination / path
        has_other_content = self._side == "base" and path in self._changed
        is_readable = source.is_file() and not source.is_symlink() and os.access(source, os.R_OK)
        if has_other_content or not is_readable or is_secret_file(path, read_start(source)):
            self.lacking.append(path)
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, target)

    def _redirect_link(self, path: str) -> None:
        """A link must not lead back to the original, and one that leaves the repository must still arrive."""
        link = self._destination / path
        if not link.is_symlink():
            return
        target = os.readlink(link)
        if os.path.isabs(target) or not Path(os.path.normpath(link.parent / target)).is_relative_to(self._destination):
            link.unlink()
            original = (self._stock.root / path).parent / target
            copy_link(original, link, self._stock.root, self._destination)

    def _add_submodule(self, path: str, commit: str) -> None:
        root = self._stock.root / path
        if git_dir := git_dir_of(root):
            with suppress(ReviewError):
                tree = Git(root).tree(commit)
                location = Location(root, git_dir)
                stores = [lfs.store_of(location)]
                stock = Stock(root, location.common_dir / "objects", tree, [], self._stock.hidden, stores)
                lacking = make_copy(stock, self._side, self._destination / path)
                self.lacking += [f"{path}/{each}" for each in lacking]
                return
        self.lacking.append(f"{path}/")


def _inspect(files: dict[str, str], sizes: dict[str, int], reader: Objects) -> tuple[list[str], dict[str, str]]:
    """The secret files, and the LFS pointers with the digests that they name."""
    paths = defaultdict(list)
    for path, blob in files.items():
        paths[blob].append(path)
    secret, pointers = [], {}
    for blob, content in reader.starts({blob: sizes[blob] for blob in paths}, START_BYTES):
        start = content[:START_BYTES]
        for path in paths[blob]:
            if is_secret_file(path, start):
                secret.append(path)
            elif digest := lfs.pointed_to(start):
                pointers[path] = digest
    return secret, pointers
