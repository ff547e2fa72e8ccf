"""Which version of each file a session has had. It is saved with each round, as `<attempt>.files.json`."""

from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from codex_review.git.objects import Entry
from codex_review.store import files

# Rounds of format 1 left files "unread" or "explored". Neither was shown.
How = Literal["shown", "listed", "explored", "unread"]


class Seen(Struct, array_like=True):
    old: Entry | None
    new: Entry | None
    how: How


def read_seen(directory: Path, attempt: str) -> dict[str, Seen]:
    return files.read_json(directory / f"{attempt}.files.json", dict[str, Seen]) or {}


def save_seen(directory: Path, attempt: str, seen: dict[str, Seen]) -> None:
    files.replace(directory / f"{attempt}.files.json", msgspec.json.encode(seen))
