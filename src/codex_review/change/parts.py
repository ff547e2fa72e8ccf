"""Dividing a diff among messages, and refusing one that would take too many."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from codex_review.change.diff import FilePatch
from codex_review.change.patches import numbered
from codex_review.errors import ReviewError
from codex_review.file_kinds import is_test
from codex_review.model import commands
from codex_review.text import file_name

MAX_DIFF_BYTES = 3_000_000

_DATA = re.compile(
    r"(?i)(^|/)(fixtures?|testdata|__snapshots__|vendor|third_party)/"
    r"|\.(csv|tsv|json|jsonl|ndjson|geojson|xml|svg|snap|txt|log|po|ipynb|md|rst)$"
)


def reading_order(path: str) -> int:
    """Source, then tests, then data and documents."""
    if _DATA.search(path):
        return 2
    return 1 if is_test(path) else 0


def divide(patches: Sequence[FilePatch], budget: int, used: int = 0) -> list[str]:
    """Texts of at most `budget` bytes. The first shares its message with `used` bytes of other text."""
    parts: list[list[bytes]] = [[]]
    room = budget - used
    for patch in sorted(patches, key=lambda each: reading_order(each.path)):
        text = numbered(patch.text).encode()
        # A file that fits in a message is not split.
        if room < len(text) <= budget and parts[-1]:
            parts.append([])
            room = budget
        for number, piece in enumerate(_pieces(patch.path, text, room, budget)):
            if number:
                parts.append([])
                room = budget
            parts[-1].append(piece)
            room -= len(piece)
    return [b"".join(pieces).decode() for pieces in parts]


def _pieces(path: str, text: bytes, room: int, budget: int) -> Iterator[bytes]:
    """The first piece takes what `room` is left in a message, and each further one a message of its own."""
    while len(text) > room:
        end = _best_end(text, room)
        yield text[:end]
        if end:
            how = "" if text[end - 1 : end] == b"\n" else ", in the middle of a line"
            text = f"({file_name(path)} goes on{how})\n".encode() + text[end:]
        room = budget
    yield text


def _best_end(text: bytes, room: int) -> int:
    """Before a line number if one is near, else after a line, else after a character. 0 if it is not worth a start."""
    if room < 2000:
        return 0
    for mark in (b"\n@@", b"\n"):
        end = text.rfind(mark, room // 2, room)
        if end > 0:
            return end + 1
    return len(text[:room].decode(errors="ignore").encode())


def refusal(sizes: Mapping[str, int]) -> ReviewError:
    places: Counter[str] = Counter()
    for path, size in sizes.items():
        folder, slash, _ = path.partition("/")
        places[path if size > MAX_DIFF_BYTES / 3 else folder + slash] += size
    largest = ", ".join(f"{file_name(name)} ({size / 1e6:,.1f} MB)" for name, size in places.most_common(5))
    return ReviewError(
        f"The change is about {places.total() / 1e6:,.1f} MB of diff, and a review takes at most "
        f"{MAX_DIFF_BYTES / 1e6:.0f} MB. Most is in: {largest}.",
        "Add data and build output to .gitignore, or review the change a piece at a time with `--path DIRECTORY`. "
        "`--path ':!FILE'` leaves out a file that is too large even alone. "
        f"Only the user can then take it on themselves: {commands.ACCEPT}",
    )
