"""Reading shared notes. Anyone who can push can write one, so nothing in them is taken to be well formed."""

from collections.abc import Sequence

import msgspec
from msgspec import Struct

from codex_review.git import notes
from codex_review.git.objects import Objects
from codex_review.model.shared import FORMAT, Shared
from codex_review.model.step import real_path
from codex_review.text import one_line

LARGEST_BYTES = 8 * 1024 * 1024
_TOTAL_BYTES = 64 * 1024 * 1024
_LINES_IN_A_NOTE = 1000
_PATH_CHARACTERS = 4096


class Note(Struct, frozen=True):
    """One line of the note on a commit."""

    commit: str
    shared: Shared


class Notes(Struct):
    # The likeliest to cover the branch come last.
    usable: list[Note] = []
    # By commit, why its note or a part of it does not count.
    ignored: dict[str, str] = {}


class _Header(Struct):
    format: int


def read_notes(objects: Objects, refs: Sequence[str], own: Sequence[str]) -> Notes:
    """`own` are the branch's commits, newest first. A note on another one may be from before a rebase."""
    nearness = {commit: position for position, commit in enumerate(reversed(own), 1)}
    listed = list(dict.fromkeys(pair for ref in refs for pair in notes.listed(objects.git, ref)))
    sizes = objects.sizes((blob for _, blob in listed), only_blobs=True)
    found, room = Notes(), _TOTAL_BYTES
    readable: dict[str, list[str]] = {}
    for commit, blob in sorted(listed, key=lambda pair: (-nearness.get(pair[0], 0), sizes.get(pair[1], 0))):
        if blob not in sizes:
            found.ignored[commit] = "it is not in this clone"
        elif sizes[blob] > min(LARGEST_BYTES, room):
            found.ignored[commit] = f"it is too large ({sizes[blob]:,} bytes)"
        else:
            readable.setdefault(blob, []).append(commit)
            room -= sizes[blob]
    for blob, content in objects.contents({blob: sizes[blob] for blob in readable}):
        for commit in readable[blob]:
            _add(found, commit, content)
    found.usable.sort(key=lambda note: (nearness.get(note.commit, 0), note.shared.order))
    return found


def _add(found: Notes, commit: str, content: bytes) -> None:
    if content.count(b"\n") > _LINES_IN_A_NOTE:
        found.ignored[commit] = f"it has over {_LINES_IN_A_NOTE:,} lines"
        return
    for line in filter(bytes.strip, content.split(b"\n")):
        try:
            found.usable.append(Note(commit, _parsed(line, len(commit))))
        except (msgspec.MsgspecError, ValueError, RecursionError) as error:
            found.ignored[commit] = one_line(str(error), 200)


def _parsed(line: bytes, id_length: int) -> Shared:
    written_in = msgspec.json.decode(line, type=_Header).format
    if written_in != FORMAT:
        raise ValueError(f"it is in format {written_in}, and this version of codex-review reads format {FORMAT}")
    shared = msgspec.json.decode(line, type=Shared)
    # All of these reach git.
    for stored, versions in shared.files.items():
        path = real_path(stored)
        if len(path) > _PATH_CHARACTERS or "\0" in path or {"", ".", "..", ".git"} & set(path.lower().split("/")):
            raise ValueError("it names a path that no commit can have")
        blobs = [version.partition(" ")[2] for version in versions if version]
        if any(len(blob) != id_length or not blob.strip("0") for blob in blobs):
            raise ValueError("it names a version that no file can have")
    return shared
