"""Three-way merges of one file, which touch neither the index nor the working tree."""

import re

from msgspec import Struct

from codex_review.git.blobs import Blobs
from codex_review.git.tree import Tree
from codex_review.model.changeset import Entry, blob_of

_LABELS = ("-L", "the new base", "-L", "the old base", "-L", "as approved")
_CONFLICT = re.compile(rb"(?ms)^<{7} the new base\r?$.*?^>{7} as approved\r?$\n?")


class Merged(Struct, frozen=True):
    # On a conflict, the text with git's markers in diff3 style. Where there can be no such text, `ours`.
    entry: Entry | None
    is_clean: bool


def merge_file(target: Tree, path: str, ours: Entry | None, base: Entry | None, theirs: Entry | None) -> Merged:
    """The attributes at the point of `target` say how."""
    blobs = target.blobs
    if ours in (base, theirs):
        return Merged(theirs, True)
    if theirs == base:
        return Merged(ours, True)
    if ours is None or theirs is None or not all(_is_a_file(side) for side in (ours, base, theirs)):
        return Merged(ours, False)
    if base is None and ours.mode != theirs.mode:
        return Merged(ours, False)
    mode = theirs.mode if base and ours.mode == base.mode else ours.mode
    if ours.id in (blob_of(base), theirs.id):
        return Merged(Entry(mode, theirs.id), True)
    if theirs.id == blob_of(base):
        return Merged(Entry(mode, ours.id), True)
    blobs.fetch([ours, base, theirs])
    texts = [text for side in (ours, base, theirs) if (text := blobs.content(blob_of(side))) is not None]
    if len(texts) < 3 or any(b"\0" in text for text in texts):
        return Merged(ours, False)
    text, is_clean = _merged_text(blobs, texts)
    if not is_clean:
        driver = blobs.objects.attribute("merge", blobs.objects.tree(target.point), [path])[path]
        text, is_clean = _merged_text(blobs, texts, "--union" if driver == "union" else "--diff3")
    return Merged(Entry(mode, blobs.add(text, like=ours.id)), is_clean)


def without_conflicts(text: bytes) -> bytes:
    """What `merge_file` could merge of a text."""
    return _CONFLICT.sub(b"", text)


def _merged_text(blobs: Blobs, texts: list[bytes], *options: str) -> tuple[bytes, bool]:
    files = [blobs.objects.temporary_path() for _ in texts]
    for file, text in zip(files, texts, strict=True):
        file.write_bytes(text)
    answer = blobs.objects.git.maybe("merge-file", "--quiet", *_LABELS, *options, *map(str, files))
    return files[0].read_bytes(), answer is not None


def _is_a_file(entry: Entry | None) -> bool:
    """Not a link or a submodule."""
    return entry is None or entry.mode.startswith("100")
