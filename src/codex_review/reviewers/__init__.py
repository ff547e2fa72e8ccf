"""The reviewer programs, behind one protocol."""

import os
from importlib import import_module

from codex_review.config import Config
from codex_review.errors import ReviewError
from codex_review.reviewers.protocol import Reviewer


def make_reviewer(name: str, config: Config) -> Reviewer:
    """`name` is one of `model.reviewers.NAMES`. Only that program's package is imported."""
    reviewer: Reviewer = import_module(f"{__name__}.{name}.reviewer").create(config)
    return reviewer


def refuse_inside_sandbox() -> None:
    if os.environ.get("SANDBOX_RUNTIME") == "1":
        raise ReviewError(
            "This command is running inside Claude Code's sandbox, where the reviewer can reach "
            "neither its login nor the network.",
            "Run the same command again with `dangerouslyDisableSandbox: true`. If that was set already, put the "
            "text in a file and call the bare command with --description-file: no heredoc, pipe or backtick.",
        )
