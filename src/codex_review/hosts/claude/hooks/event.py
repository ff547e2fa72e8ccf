"""An event from Claude Code, and the replies to it. Idle hooks import this, so it imports little."""

import os
from functools import cached_property
from pathlib import Path

from codex_review.config import auto_review
from codex_review.git.location import find
from codex_review.store.paths import Paths

Reply = dict[str, object]


class Event:
    def __init__(self, data: dict[str, object]) -> None:
        self.data = data
        self.session = self.text("session_id")
        self.directory = Path(self.text("cwd") or ".")

    def text(self, *keys: str) -> str:
        value: object = self.data
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        return value if isinstance(value, str) else ""

    @cached_property
    def repository(self) -> Paths | None:
        """After a `cd` into a submodule or out of the repository, the session still belongs to its project."""
        starts = [self.directory]
        if project := os.environ.get("CLAUDE_PROJECT_DIR"):
            starts.append(Path(project))
        found = [Paths(location) for location in map(find, starts) if location]
        in_use = [paths for paths in found if os.path.isdir(paths.root)]
        return next(iter(in_use + found), None)

    @property
    def paths(self) -> Paths:
        """For a hook that runs only in a repository."""
        assert self.repository
        return self.repository

    @cached_property
    def auto_review(self) -> bool | None:
        return auto_review(self.paths.config)

    @property
    def is_task_notification(self) -> bool:
        """Claude Code reports the end of a background command as a prompt."""
        return self.text("prompt").startswith("<task-notification>")

    def context(self, text: str) -> Reply:
        """A reply that only Claude sees."""
        return {"hookSpecificOutput": {"hookEventName": self.text("hook_event_name"), "additionalContext": text}}


def message(text: str) -> Reply:
    """A reply that only the user sees."""
    return {"systemMessage": text}


def question(reason: str) -> Reply:
    """Claude Code asks the user, whatever is pre-approved, and shows the reason in its dialog."""
    return _permission("ask", reason)


def denial(reason: str) -> Reply:
    from codex_review.model.commands import STOP

    return _permission("deny", f"{reason}\nIf the user wants to go on without a review, they can approve: {STOP}")


def _permission(decision: str, reason: str) -> Reply:
    output = {"hookEventName": "PreToolUse", "permissionDecision": decision, "permissionDecisionReason": reason}
    return {"hookSpecificOutput": output}
