"""Which version of each file a session has had. It is saved with each round, as `<attempt>.files.json`."""

from pathlib import Path

from msgspec import Struct

from codex_review.model.changeset import Entry
from codex_review.store import files


class Seen(Struct, array_like=True):
    old: Entry | None
    new: Entry | None
    # "shown" where the session has had its text.
    how: str


def read_seen(directory: Path, attempt: str) -> dict[str, Seen]:
    return files.read_json(directory / seen_file(attempt), dict[str, Seen]) or {}


def seen_file(attempt: str) -> str:
    return f"{attempt}.files.json"
