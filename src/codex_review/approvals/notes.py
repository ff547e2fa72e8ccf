"""Reading shared notes. Anyone who can push can write one, so nothing in them is taken to be well formed."""

from collections.abc import Sequence

import msgspec
from msgspec import Struct

from codex_review.git import notes
from codex_review.git.objects import Objects
from codex_review.model.changeset import Changeset
from codex_review.model.note import FORMAT, Line, Shared, Withdrawal
from codex_review.store import records
from codex_review.store.migration import upgraded_note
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
    # The branch's unpublished commits.
    own_commits: list[str]
    # The likeliest to cover the branch come last.
    usable: list[Note] = []
    withdrawals: list[Withdrawal] = []
    # By commit, why its note or a part of it does not count.
    ignored: dict[str, str] = {}


def read_notes(objects: Objects, refs: Sequence[str], own: list[str]) -> Notes:
    """`own` are the branch's commits, newest first. A note on another one may be from before a rebase."""
    nearness = {commit: position for position, commit in enumerate(reversed(own), 1)}
    listed = list(dict.fromkeys(pair for ref in refs for pair in notes.listed(objects.git, ref)))
    sizes = objects.sizes((blob for _, blob in listed), only_blobs=True)
    found, room = Notes(own), _TOTAL_BYTES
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
    found.withdrawals.sort(key=lambda withdrawal: withdrawal.order)
    return found


def _add(found: Notes, commit: str, content: bytes) -> None:
    if content.count(b"\n") > _LINES_IN_A_NOTE:
        found.ignored[commit] = f"it has over {_LINES_IN_A_NOTE:,} lines"
        return
    for line in filter(bytes.strip, content.split(b"\n")):
        try:
            parsed = _parsed(line, len(commit))
        except records.SPOILT as error:
            found.ignored[commit] = one_line(str(error), 200)
            continue
        if isinstance(parsed, Withdrawal):
            found.withdrawals.append(parsed)
        else:
            found.usable.append(Note(commit, parsed))


def _parsed(line: bytes, id_length: int) -> Line:
    written_in = records.format_of(line)
    if written_in > FORMAT:
        raise ValueError(f"it is in format {written_in}, and this version of codex-review reads format {FORMAT}")
    parsed: Line = msgspec.json.decode(line, type=Line) if written_in == FORMAT else upgraded_note(line)
    # All of these reach git.
    for change in Changeset(parsed.files):
        names = set(change.path.lower().split("/"))
        if len(change.path) > _PATH_CHARACTERS or "\0" in change.path or {"", ".", "..", ".git"} & names:
            raise ValueError("it names a path that no commit can have")
        if any(len(side.id) != id_length or not side.id.strip("0") for side in (change.old, change.new) if side):
            raise ValueError("it names a version that no file can have")
    return parsed
