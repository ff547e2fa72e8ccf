"""The masked patches of a list of changes."""

import os
import sys
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import IO

from msgspec import Struct

from codex_review.change import listed
from codex_review.change.patches import masked
from codex_review.change.versions import MISSING, NOT_FETCHED, Version, Versions, edited_while_read
from codex_review.errors import ReviewError
from codex_review.git.drivers import function_options
from codex_review.git.hunks import lines_of
from codex_review.git.objects import SYMLINK_MODE, Objects
from codex_review.model.changeset import Change, Entry
from codex_review.secrets.masker import Masker
from codex_review.secrets.syntax import Syntax, syntax_of
from codex_review.text import file_name

# A file is held in memory to be decoded and masked. Nobody writes one of this size by hand.
MAX_FILE_BYTES = 64 * 1024 * 1024
# UTF-32 takes four bytes for what is one in a diff.
_MOST_SHRINKING = 4
_MOST_WIDENED = 100
_WIDENED_FILE_BYTES = 500_000


class FilePatch(Struct):
    # After a rename, the new path.
    path: str
    text: str
    added: int = 0
    removed: int = 0
    # The same with its functions whole. Empty where that was not asked for, or it is no source.
    wide: str = ""


class Diff(Struct):
    patches: list[FilePatch] = []
    # The files that have no patch, each with the reason.
    listed: dict[str, str] = {}
    undecodable: list[str] = []
    # Files whose bytes differ and whose text does not.
    same_text: set[str] = set()
    # Listed files whose earlier version is text, and has a patch that removes it.
    no_longer_text: set[str] = set()
    # Files whose version in the base cannot be read, so that their patch starts at the published point.
    against_published: set[str] = set()
    # Each as `path:line`: where a value was masked, and where that is an added line.
    masked: list[str] = []
    credentials: list[str] = []

    def extend(self, other: "Diff") -> None:
        self.patches += other.patches
        self.listed |= other.listed
        self.undecodable += other.undecodable
        self.masked += other.masked
        self.credentials += other.credentials


class TooLarge(Exception):
    def __init__(self, sizes: Mapping[str, int]) -> None:
        """`sizes`: about how many bytes of diff each file has."""
        self.sizes = sizes


class Differ:
    def __init__(self, objects: Objects, masker: Masker, base: str | None) -> None:
        """`base` is the tree whose attributes say what is generated."""
        self.versions = Versions(objects, masker)
        self._objects = objects
        self._base = base
        self._is_generated: dict[str, bool] = {}

    def classify(self, changes: Sequence[Change]) -> None:
        unknown = [change for change in changes if not self.versions.knows(change)]
        paths = {change.path for change in unknown} - self._is_generated.keys()
        if paths and self._base:
            marked = listed.marked_generated(self._objects, self._base, paths)
            self._is_generated |= {path: path in marked for path in paths}
        if unknown:
            self.versions.classify(unknown, {path for path, marked in self._is_generated.items() if marked})

    def has_old_side(self, change: Change) -> bool:
        """Whether the earlier version of a classified change can still be read."""
        old = self.versions.get(change.path, change.old)
        return old is None or old.reason not in (MISSING, NOT_FETCHED)

    def diff(self, changes: Sequence[Change], limit: int, widen: bool = False) -> Diff:
        """Raises TooLarge where the patches would take more than `limit` bytes."""
        self.classify(changes)
        old = {c.path: side for c in changes if (side := self.versions.get(c.path, c.old))}
        new = {c.path: side for c in changes if (side := self.versions.get(c.path, c.new))}
        _require_content(old, new)
        diff = Diff(listed={path: side.reason for path, side in sorted((old | new).items()) if side.reason})
        # Git sees only text, so it cannot read, or pair a rename with, a version that is withheld.
        old = {path: side for path, side in old.items() if not side.reason}
        new = {path: side for path, side in new.items() if not side.reason}
        _refuse_by_sizes(old, new, limit)
        self.versions.load([*old.values(), *new.values()])
        patches = self._patches(old, new, limit)
        self.versions.scan([*old.values(), *new.values()])
        for paths, text in patches:
            _add_patch(diff, paths[-1], text, old.get(paths[0]), new.get(paths[-1]))
        if widen:
            self._widen(
                {tuple(paths): patch for (paths, _), patch in zip(patches, diff.patches, strict=True)}, old, new
            )
        diff.same_text = {path for path, _ in _as_text(old).items() & _as_text(new).items()}
        diff.no_longer_text = old.keys() & diff.listed.keys()
        diff.undecodable = [path for path, side in new.items() if side.undecodable]
        return diff

    def _widen(
        self, patches: dict[tuple[str, ...], FilePatch], old: dict[str, Version], new: dict[str, Version]
    ) -> None:
        """Give the patches of edited source their functions. Each is under its path, or both paths of a rename."""
        edited = [
            paths for paths in patches if _can_be_widened(old.get(paths[0])) and _can_be_widened(new.get(paths[-1]))
        ]
        before = {paths[0]: old[paths[0]] for paths in edited[:_MOST_WIDENED]}
        after = {paths[-1]: new[paths[-1]] for paths in edited[:_MOST_WIDENED]}
        start = [*function_options(self.versions.scratch.temporary_path()), "diff-index", "--function-context"]
        for paths, text in self._patches(before, after, sys.maxsize, start):
            if patch := patches.get(tuple(paths)):
                patch.wide = masked(text, old[paths[0]].masks or {}, new[paths[-1]].masks or {})[0]

    def _patches(
        self, old: dict[str, Version], new: dict[str, Version], limit: int, start: Sequence[str] = ("diff-index",)
    ) -> list[tuple[list[str], str]]:
        """Each patch with its path, or with both paths of a rename."""
        before, after = _as_text(old), _as_text(new)
        if before == after:
            return []
        scratch = self.versions.scratch
        # `--text`, because an attribute such as `*.py -diff` must not hide source.
        options = ("--cached", "-z", "--raw", "--patch", "--text", "-M", "-l1000", "--ignore-submodules=none")
        command = (*start, *options, "--no-ext-diff", "--no-textconv", scratch.write_tree(before))
        patches, sizes, total = [], {}, 0
        with scratch.temporary_path().open("w+b") as output:
            scratch.index(after).run(*command, into=output)
            output.seek(0)
            names = list(_read_names(output))
            # A change of type, such as a file that became a symlink, is two patches under one header.
            for paths, (_, parts) in zip(names, groupby(_split(output), lambda lines: lines[0]), strict=True):
                data = b"".join(line for lines in parts for line in lines)
                sizes[paths[-1]] = len(data)
                total += len(data)
                if total <= limit:
                    patches.append((paths, data.decode(errors="backslashreplace")))
        if total > limit:
            raise TooLarge(sizes)
        return patches


def _can_be_widened(version: Version | None) -> bool:
    if version is None or version.entry.mode == SYMLINK_MODE or version.size > _WIDENED_FILE_BYTES:
        return False
    return is_source(version.path)


def is_source(path: str) -> bool:
    return syntax_of(path) is Syntax.SOURCE or path.endswith((".sh", ".bash", ".zsh"))


def _as_text(versions: Mapping[str, Version]) -> dict[str, Entry]:
    return {path: Entry(each.entry.mode, each.text_id) for path, each in versions.items()}


def _require_content(old: Mapping[str, Version], new: Mapping[str, Version]) -> None:
    moved = {each.entry.id for each in old.values()}
    for path, each in new.items():
        if each.reason == MISSING:
            raise edited_while_read(path)
        if each.reason == NOT_FETCHED and each.entry.id not in moved:
            raise ReviewError(
                f"{file_name(path)} is in Git LFS, and its content is not on this machine.",
                "Fetch it with `git lfs fetch` (for a commit: `git lfs fetch origin COMMIT`), then run this again.",
            )


def _refuse_by_sizes(old: Mapping[str, Version], new: Mapping[str, Version], limit: int) -> None:
    """Spare the work of a diff that is sure to be too large."""
    huge = {each.path: each.size for each in (*old.values(), *new.values()) if each.size > MAX_FILE_BYTES}
    if huge:
        raise TooLarge(huge)
    growth = Counter({path: each.size for path, each in new.items()})
    growth.subtract({path: each.size for path, each in old.items()})
    if abs(growth.total()) > _MOST_SHRINKING * limit:
        raise TooLarge({path: abs(size) for path, size in growth.items()})


def _add_patch(diff: Diff, path: str, text: str, old: Version | None, new: Version | None) -> None:
    masks = [side.masks if side and side.masks else {} for side in (old, new)]
    if any(masks):
        text, changed = masked(text, *masks)
        diff.masked += dict.fromkeys(f"{file_name(path)}:{line.new or line.old}" for line in changed)
        diff.credentials += [f"{file_name(path)}:{line.new}" for line in changed if not line.old]
    sides = Counter((bool(line.old), bool(line.new)) for line in lines_of(text))
    diff.patches.append(FilePatch(path, text, added=sides[False, True], removed=sides[True, False]))


def _read_names(output: IO[bytes]) -> Iterator[list[str]]:
    """Read the `--raw` listing, and leave the stream at the first patch."""
    listing = bytearray()
    while b"\0\0" not in listing[-65_537:] and (block := output.read(65_536)):
        listing += block
    end = listing.index(b"\0\0")
    output.seek(end + 2)
    fields = iter(os.fsdecode(bytes(listing[:end])).split("\0"))
    for header in fields:
        yield [next(fields) for _ in range(2 if header.split()[-1][0] == "R" else 1)]


def _split(output: IO[bytes]) -> Iterator[list[bytes]]:
    lines: list[bytes] = []
    for line in output:
        if lines and line.startswith(b"diff --git "):
            yield lines
            lines = []
        lines.append(line)
    yield lines
