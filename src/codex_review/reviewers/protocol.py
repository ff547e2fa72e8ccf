"""What a round needs from a reviewer program."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Literal, Protocol

from msgspec import Struct

from codex_review.errors import ReviewError
from codex_review.model.session import Session, Tokens
from codex_review.reviewers.process import RETRY as RETRY
from codex_review.reviewers.process import Process

SandboxKind = Literal["loopback", "offline", "read-only", "unavailable", "none"]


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


class Workspace(Struct):
    """Where a reviewer works, and who hears about it."""

    root: Path
    # The one writable directory. It exists, and lies outside the repository.
    scratch: Path
    # The cycle's directory, which holds the texts and diffs that a prompt points to.
    cycle_directory: Path
    log: Path
    adopt: Callable[[int], None]
    activity: Callable[[str], None]
    # The session's base instructions.
    instructions: str = ""
    # Set for the reviewer's commands and for proofs.
    variables: dict[str, str] = {}
    mask: Callable[[str], str] = str
    sandbox: "Sandbox | None" = None
    # A directory that all of a command's workspaces share, and that none of their commands may read.
    private: Path | None = None


class Sandbox(Protocol):
    """What a probe found. It holds for every workspace of the repository that was probed."""

    kind: SandboxKind
    # Why no command can run, if the kind is "unavailable".
    obstacle: str
    # The paths that no reviewer may read.
    hidden: Sequence[Path]

    @property
    def can_prove(self) -> bool:
        """Whether a shell script can run here and write to the scratch directory."""

    @property
    def description(self) -> str:
        """A few words for the result."""

    @property
    def fault(self) -> ReviewError | None:
        """The obstacle, with its fix."""

    def command(self, argv: Sequence[str], cwd: Path, workspace: Workspace) -> list[str]:
        """The command line that runs `argv` in the sandbox."""

    def start(self, argv: Sequence[str], cwd: Path, workspace: Workspace, timeout: float) -> Process:
        """Run a command as the reviewer would, with no model."""


class Reviewer(Protocol):
    name: str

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

    def sandbox_fault(self, workspace: Workspace) -> ReviewError | None:
        """Why the reviewer can look at nothing beyond its prompt on this machine, if so."""


def is_session_id(text: str) -> bool:
    return bool(re.fullmatch(r"(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", text))
