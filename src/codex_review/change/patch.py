"""Patches of the files that may be shown, made one file at a time."""

import os
import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import IO

from msgspec import Struct

from codex_review.change import kinds
from codex_review.change.snapshot import Snapshot
from codex_review.git.command import nul_separated
from codex_review.git.objects import SUBMODULE_MODE, Change, Objects

_HEADER = b"diff --git "


class FilePatch(Struct):
    # A rename has two: the old path, then the new one.
    paths: list[str]
    text: str
    added: int
    removed: int
    # Why there is no text, for what only the content shows.
    withheld: str = ""


def listed_only(objects: Objects, snapshot: Snapshot) -> dict[str, str]:
    """The changed files that get no patch, each with the reason. Binaries and keys show up later, in `patches`."""
    reasons = {
        change.path: reason
        for change in snapshot.changes
        if (reason := snapshot.withheld.get(change.path) or kinds.kind_by_name(change.path))
    }
    rest = [change for change in snapshot.changes if change.path not in reasons]
    sizes = objects.sizes(object_id for change in rest for object_id in blob_ids(change))
    for change in rest:
        if any(sizes.get(each, kinds.LARGE_BYTES + 1) > kinds.LARGE_BYTES for each in blob_ids(change)):
            reasons[change.path] = kinds.LARGE
    paths = nul_separated(change.path for change in rest)
    marks = objects.index({}).fields("check-attr", "-z", "--stdin", "linguist-generated", stdin=paths)
    for path, value in zip(marks[::3], marks[2::3], strict=True):
        if value in ("set", "true"):
            reasons[path] = kinds.GENERATED
    return reasons


def blob_ids(change: Change) -> list[str]:
    return [side.id for side in (change.old, change.new) if side and side.mode != SUBMODULE_MODE]


def patches(objects: Objects, changes: Sequence[Change]) -> Iterator[FilePatch]:
    if not changes:
        return
    # Git sees only these files, so it cannot read, or pair a rename with, one that is withheld.
    before = objects.write_tree({change.path: change.old for change in changes})
    after = objects.index({change.path: change.new for change in changes})
    # `--text`, because an attribute such as `*.py -diff` must not hide source.
    options = ("--cached", "-z", "--raw", "--patch", "--text", "-M", "-l1000", "--ignore-submodules=none")
    with objects.temporary_path().open("w+b") as output:
        after.run("diff-index", *options, "--no-ext-diff", "--no-textconv", before, into=output)
        output.seek(0)
        names = list(_read_names(output))
        # A change of type, such as a file that became a symlink, is two patches under one header.
        for paths, (_, parts) in zip(names, groupby(_split(output), lambda lines: lines[0]), strict=True):
            yield _file_patch(paths, list(parts))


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
        if lines and line.startswith(_HEADER):
            yield lines
            lines = []
        lines.append(line)
    yield lines


def _file_patch(paths: list[str], parts: list[list[bytes]]) -> FilePatch:
    whole = [b"".join(lines) for lines in parts]
    data, hunks = b"".join(whole), b"\n".join(part.partition(b"\n@@")[2] for part in whole)
    if b"\0" in data:
        return FilePatch(paths, "", 0, 0, kinds.BINARY)
    start = re.sub(rb"\n[-+ ]", b"\n", hunks[: kinds.KEY_START_BYTES]).partition(b"\n")[2]
    if re.match(rb" -[01]\b", hunks) and kinds.is_key_file(paths[-1], start):
        return FilePatch(paths, "", 0, 0, kinds.SECRET)
    text = kinds.mask_keys(data.decode(errors="backslashreplace"))
    return FilePatch(paths, text, hunks.count(b"\n+"), hunks.count(b"\n-"))
