"""What a round needs from a reviewer program."""

import re
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol

from msgspec import Struct

from codex_review.errors import ReviewError
from codex_review.model.record import ReviewerName
from codex_review.model.session import Session, Tokens

RETRY = "run the same command again"
_KEPT_COMMANDS = 2000
_KEPT_OUTPUT = 1200


class SessionLost(ReviewError):
    """The session cannot go on. A new one can, given the history."""


class Command(Struct):
    text: str
    exit_code: int
    output: str


class Turn(Struct):
    """What came of one question. An answer and a failure can both be there."""

    session: Session
    # The final message, if one arrived, and the last message of any kind.
    answer: str | None = None
    reply: str = ""
    commands: list[Command] = []
    has_read: bool = False
    tokens: Tokens = Tokens()
    failure: ReviewError | None = None

    def ran(self, text: str, exit_code: int, output: str) -> None:
        self.has_read |= exit_code == 0
        self.commands.append(Command(text[:4000], exit_code, output[-_KEPT_OUTPUT:]))
        del self.commands[:-_KEPT_COMMANDS]


class Workspace(Struct):
    """Where a reviewer works, and who hears about it."""

    root: Path
    scratch: Path
    # The cycle's directory, which holds the texts and diffs that a prompt points to.
    cycle_directory: Path
    log: Path
    adopt: Callable[[int], None]
    activity: Callable[[str], None]


class Reviewer(Protocol):
    name: ReviewerName
    # What the reviewer is told about the things that it can and cannot do.
    abilities: str

    def open_session(self, briefing: str, workspace: Workspace) -> Session | None:
        """Create a session with no model request, or return None if that cannot be done."""

    def ask(self, prompt: str, schema: dict[str, Any] | None, session: Session, workspace: Workspace) -> Turn:
        """Put one question. A session with no id yet is created by it."""

    def sandbox_fault(self, workspace: Workspace) -> ReviewError | None:
        """Why the reviewer cannot run commands on this machine, if so."""


def find_program(name: str, label: str, fix: str) -> str:
    path = shutil.which(name)
    if path is None:
        raise ReviewError(f"{label} is not installed: {name!r} was not found, or cannot be run.", fix)
    return str(Path(path).absolute())


def is_session_id(text: str) -> bool:
    return bool(re.fullmatch(r"(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", text))
