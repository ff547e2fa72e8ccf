"""Keeping the reviewer's sessions behind the user's own in Codex's list."""

import os
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from codex_review.reviewers.codex import rollout

# September 2001, before any session of the user's.
_LONG_AGO = 1_000_000_000


def move_to_end(session_id: str, databases: Path) -> None:
    """`codex exec resume --last` takes the session that changed last, which must not be the reviewer's.

    Codex has no setting for this, and archiving takes two more processes a round. Up to 0.142 it sorts by the
    file's time, and later by a column of its index. If that fails, only the order of the list suffers.
    """
    with suppress(OSError):
        if path := rollout.find(session_id):
            os.utime(path, (_LONG_AGO, _LONG_AGO))
    for index in databases.glob("state_*.sqlite"):
        with suppress(sqlite3.Error), closing(sqlite3.connect(index, timeout=1, isolation_level=None)) as database:
            database.execute(
                "UPDATE threads SET updated_at = ?, updated_at_ms = ? WHERE id = ?",
                (_LONG_AGO, _LONG_AGO * 1000, session_id),
            )
