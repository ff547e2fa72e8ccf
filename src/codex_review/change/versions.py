"""Each version of a changed file: whether it is text, what that text is, and which of its lines hold secrets."""

import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path

from msgspec import Struct

from codex_review.change import content, listed
from codex_review.errors import ReviewError
from codex_review.git import lfs
from codex_review.git.objects import SUBMODULE_MODE, SYMLINK_MODE, Objects
from codex_review.model.changeset import Change, Entry
from codex_review.secrets.files import START_BYTES
from codex_review.secrets.masker import Masker
from codex_review.text import file_name

# Its content is nowhere on this machine.
MISSING = "missing"
NOT_FETCHED = "in LFS, and not fetched"


class Version(Struct):
    path: str
    entry: Entry
    # Why it has no text to show, or "".
    reason: str = ""
    size: int = 0
    # Where its content lies if no blob has it: in LFS's store, or in the working tree.
    file: Path | None = None
    # The blob that holds its text as UTF-8.
    text_id: str = ""
    undecodable: bool = False
    # The lines that the masker changes, by number, as masked. None until it has been scanned.
    masks: dict[int, str] | None = None


class Versions:
    """Reads in three steps, each dearer than the last, so that a change that is too large is refused early."""

    def __init__(self, objects: Objects, masker: Masker) -> None:
        self.scratch = objects.scratch()
        self._objects = objects
        self._masker = masker
        self._known: dict[tuple[str, Entry], Version] = {}

    def __iter__(self) -> Iterator[Version]:
        return iter(list(self._known.values()))

    def get(self, path: str, entry: Entry | None) -> Version | None:
        return self._known[path, entry] if entry else None

    def knows(self, change: Change) -> bool:
        return all((change.path, side) in self._known for side in (change.old, change.new) if side)

    def classify(self, changes: Sequence[Change], generated: Collection[str] = ()) -> None:
        """Judge both sides of each change by how they start."""
        sides = {(change.path, side) for change in changes for side in (change.old, change.new) if side}
        fresh = [Version(path, entry) for path, entry in sides - self._known.keys()]
        self._known |= {(each.path, each.entry): each for each in fresh}
        by_blob: dict[str, list[Version]] = {}
        for each in fresh:
            if each.entry.mode == SUBMODULE_MODE:
                each.text_id, each.masks = each.entry.id, {}
            else:
                by_blob.setdefault(each.entry.id, []).append(each)

        sizes = self._objects.sizes(by_blob)
        for blob, data in self._objects.starts(sizes, START_BYTES):
            for each in by_blob.pop(blob):
                self._judge_blob(each, data, sizes[blob], each.path in generated)
        # A snapshot does not copy secret and large files. An earlier version that held a secret was not kept.
        present = {(change.path, change.new) for change in changes}
        for each in (each for absent in by_blob.values() for each in absent):
            file = self._objects.location.root / each.path
            if (each.path, each.entry) in present and file.is_file():
                self._judge_file(each, file, each.path in generated)
            else:
                each.reason = MISSING
        self._withhold_denied([each for each in fresh if not each.reason and each.entry.mode != SUBMODULE_MODE])

    def load(self, versions: Iterable[Version]) -> None:
        """Give each a `text_id`."""
        decoded: list[tuple[Version, Path]] = []
        for each, data in self._contents([each for each in versions if not each.text_id]):
            text, is_whole = content.decode(data)
            each.undecodable = not is_whole
            if each.file is None and text.encode() == data:
                each.text_id = each.entry.id
            else:
                decoded.append((each, self.scratch.temporary_path()))
                decoded[-1][1].write_bytes(text.encode())
        if decoded:
            names = b"".join(os.fsencode(file) + b"\n" for _, file in decoded)
            ids = self.scratch.git.text("hash-object", "-w", "--no-filters", "--stdin-paths", stdin=names)
            for (each, _), text_id in zip(decoded, ids.split(), strict=True):
                each.text_id = text_id

    def scan(self, versions: Iterable[Version]) -> None:
        """Mask whole files: a hunk can hold the middle of a key, with nothing to show what it is."""
        by_text: dict[str, list[Version]] = {}
        for each in versions:
            if each.masks is None:
                by_text.setdefault(each.text_id, []).append(each)
        self._mask(by_text)
        # A value that was found in a later file may stand in an earlier one, with nothing to show what it is.
        if any(each.masks for same_text in by_text.values() for each in same_text):
            self._mask(by_text)

    def text(self, version: Version) -> str:
        return self._texts([version])[version.text_id]

    def masked_texts(self, versions: Sequence[Version]) -> dict[str, str]:
        """By path."""
        texts = self._texts(versions)
        self.scan(versions)
        masked = {}
        for version in versions:
            lines = enumerate(texts[version.text_id].split("\n"), 1)
            masked[version.path] = "\n".join((version.masks or {}).get(number, line) for number, line in lines)
        return masked

    def _texts(self, versions: Sequence[Version]) -> dict[str, str]:
        """By `text_id`."""
        self.load(versions)
        contents = self.scratch.contents(self.scratch.sizes(version.text_id for version in versions))
        return {text_id: data.decode() for text_id, data in contents}

    def _withhold_denied(self, versions: list[Version]) -> None:
        """Also where such a file has been moved."""
        denied = [each for each in versions if self._masker.is_denied(each.path)]
        contents = {each.entry.id for each in denied if each.size}
        for each in (*denied, *(each for each in versions if each.entry.id in contents)):
            each.reason = listed.DENIED

    def _mask(self, by_text: dict[str, list[Version]]) -> None:
        for text_id, data in self.scratch.contents(self.scratch.sizes(by_text)):
            for each in by_text[text_id]:
                each.masks = self._masker.masked_lines(data.decode(), each.path)

    def _judge_blob(self, version: Version, data: bytes, size: int, is_marked: bool) -> None:
        version.size = size
        oid = lfs.pointed_to(data)
        if oid and (file := lfs.content(oid, self._objects.lfs_stores)):
            self._judge_file(version, file, is_marked)
            return
        if version.entry.mode != SYMLINK_MODE:
            version.reason = listed.why_listed(version.path, data[:START_BYTES], is_marked)
        if oid and not version.reason and lfs.tracks(self._objects.git, version.path):
            version.reason = NOT_FETCHED
        # Most files are plain ASCII, and need not be read again to be loaded.
        elif len(data) == size and data.isascii() and b"\0" not in data:
            version.text_id = version.entry.id

    def _judge_file(self, version: Version, file: Path, is_marked: bool) -> None:
        with file.open("rb") as stream:
            version.reason = listed.why_listed(version.path, stream.read(START_BYTES), is_marked)
        version.file, version.size = file, file.stat().st_size

    def _contents(self, versions: Sequence[Version]) -> Iterator[tuple[Version, bytes]]:
        by_blob: dict[str, list[Version]] = {}
        for each in versions:
            if each.file == self._objects.location.root / each.path:
                self._copy(each)
            if each.file:
                yield each, each.file.read_bytes()
            else:
                by_blob.setdefault(each.entry.id, []).append(each)
        for blob, data in self._objects.contents(self._objects.sizes(by_blob)):
            for each in by_blob[blob]:
                yield each, data

    def _copy(self, version: Version) -> None:
        """Copy a large file from the working tree, where it must still be what the snapshot saw."""
        objects = self._objects
        # Above the threshold git writes a pack, and only loose objects are kept.
        command = (*objects.private_lfs, "-c", "core.bigFileThreshold=1g", "hash-object", "-w")
        # `git add` leaves CRLF alone in a file that was committed with it, which `hash-object` does not know.
        for flags in ((), ("--no-filters",)):
            if objects.git.text(*command, *flags, "--", version.path) == version.entry.id:
                oid = lfs.pointed_to(objects.start_of(version.entry.id, START_BYTES))
                version.file = lfs.content(oid, self._objects.lfs_stores) if oid else None
                return
        raise edited_while_read(version.path)


def edited_while_read(path: str) -> ReviewError:
    return ReviewError(
        f"{file_name(path)} changed while it was being read.", "Run the same command again when nothing writes to it."
    )
