"""What a round needs from a reviewer program."""

import re
from typing import Any, Protocol

from msgspec import Struct

from codex_review.errors import ReviewError
from codex_review.model.session import Session, Tokens
from codex_review.sandbox.workspace import Sandbox, Workspace


class SessionLost(ReviewError):
    """The session cannot go on. A new one can, given the history."""


class InstructionsRefused(SessionLost):
    """The service accepts only the program's own base instructions. A new session goes without ours."""


class Turn(Struct):
    """What came of one question. An answer and a failure can both be there."""

    session: Session
    # The final message, if one arrived, and the last message of any kind.
    answer: str | None = None
    reply: str = ""
    # Whether a command or a read succeeded.
    has_read: bool = False
    # The model that really answered, if the program says.
    model: str = ""
    tokens: Tokens = Tokens()
    failure: ReviewError | None = None


class Reviewer(Protocol):
    @property
    def abilities(self) -> str:
        """What the reviewer is told that it can and cannot do. It is complete once `prepare` has returned."""

    def prepare(self, workspace: Workspace) -> Sandbox:
        """Check the installation and probe the sandbox, once. Another thread may call this early."""

    def version(self, workspace: Workspace) -> str:
        """The program's version. It is an error if that is too old."""

    def takes_instructions(self, session: Session) -> bool:
        """Whether this session gets the workspace's instructions. If not, they belong in the prompt."""

    def open_session(self, briefing: str, workspace: Workspace) -> Session | None:
        """Create a session with no model request, or return None if that cannot be done."""

    def ask(self, prompt: str, schema: dict[str, Any] | None, session: Session, workspace: Workspace) -> Turn:
        """Put one question. A session with no id yet is created by it."""

    def rehearse(self, workspace: Workspace) -> None:
        """Raise what would end a round before its first request. No model is asked."""

    def sandbox_fault(self, workspace: Workspace) -> ReviewError | None:
        """Why the reviewer can look at nothing beyond its prompt on this machine, if so."""


def is_session_id(text: str) -> bool:
    return bool(re.fullmatch(r"(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", text))
