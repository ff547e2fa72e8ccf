"""The ids of large files by their stat data, so that each is hashed once."""

from contextlib import suppress

import msgspec

from codex_review.store import files
from codex_review.store.paths import Paths

_MOST_KEPT = 5000


def read_large_ids(paths: Paths) -> dict[str, str]:
    return files.read_json(paths.large_ids, dict[str, str]) or {}


def save_large_ids(paths: Paths, ids: dict[str, str]) -> None:
    if ids:
        with suppress(OSError):
            files.replace(paths.large_ids, msgspec.json.encode(dict(list(ids.items())[-_MOST_KEPT:])))
