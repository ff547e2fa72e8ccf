"""What every command needs from its process: exit codes, streams, and the branch that it was started on."""

import os
from typing import TextIO

from codex_review.git.location import here
from codex_review.hosts.claude import SESSION_VARIABLE
from codex_review.store.branch import Store
from codex_review.store.paths import Paths

EXIT_CODES = {"APPROVED": 0, "CHANGES_REQUESTED": 0, "ERROR": 1, "ESCALATE": 2, "NO_SESSION": 3}
FAILS_THRESHOLD = 4


def discard(stream: TextIO) -> None:
    """Keep Python from failing once more when it flushes a broken stream at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def open_store(once: bool = False) -> Store:
    return Store(Paths(here(), once=once), os.environ.get(SESSION_VARIABLE, ""))
