"""Starting a reviewer program by its name."""

import os
from collections.abc import Callable

from codex_review.config import Config
from codex_review.errors import ReviewError
from codex_review.reviewers.claude.reviewer import Claude
from codex_review.reviewers.codex.reviewer import Codex
from codex_review.reviewers.protocol import Reviewer

_PROGRAMS: dict[str, Callable[[Config], Reviewer]] = {"codex": Codex, "claude": Claude}


def make_reviewer(name: str, config: Config) -> Reviewer:
    return _PROGRAMS[name](config)


def refuse_inside_sandbox() -> None:
    if os.environ.get("SANDBOX_RUNTIME") == "1":
        raise ReviewError(
            "This command is running inside Claude Code's sandbox, where the reviewer can reach "
            "neither its login nor the network.",
            "Run the same command again with `dangerouslyDisableSandbox: true`. If that was set already, put the "
            "text in a file and call the bare command with --description-file: no heredoc, pipe or backtick.",
        )
