"""Deciding whether a hook has anything to do, with the standard library alone.

Hooks run in every project on the machine. An idle one must be quick, and a broken dependency must not
block a project that does not use the gate.
"""

import json
import os
import sys
from importlib import import_module
from pathlib import Path

from codex_review.config import auto_review
from codex_review.git.location import find
from codex_review.store.paths import RECORD, Paths, holds_state

Reply = dict[str, object]


class Event:
    def __init__(self, data: dict[str, object], paths: Paths) -> None:
        self.data = data
        self.paths = paths
        self.session = self.text("session_id")

    def text(self, *keys: str) -> str:
        value: object = self.data
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        return value if isinstance(value, str) else ""

    def is_automatic(self) -> bool:
        return auto_review(self.paths.config) is True

    def owns(self, record: dict[str, object]) -> bool:
        return bool(self.session) and record.get("claude_session") == self.session

    def context(self, text: str) -> Reply:
        """A reply that only Claude sees."""
        return {"hookSpecificOutput": {"hookEventName": self.text("hook_event_name"), "additionalContext": text}}


def denial(reason: str) -> Reply:
    reason += "\nIf the user wants to go on without a review, they can approve: codex-review stop"
    decision = {"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": reason}
    return {"hookSpecificOutput": decision}


def run_hook(name: str) -> int:
    """Always exits 0: to Claude Code, exit 2 would block and exit 1 would let a failed gate through."""
    is_on = False
    reply: Reply | None = None
    try:
        event = _read_event()
        is_on = event is not None and _has_work(name, event)
        if is_on:
            reply = import_module(f"codex_review.hooks.{name.replace('-', '_')}").handle(event)
    except Exception as error:
        if is_on and name == "gate":
            reply = denial(f"The plan gate failed, so it stays shut. {error}\nTo find the cause: codex-review doctor")
    if reply:
        print(json.dumps(reply))
    return 0


def _read_event() -> Event | None:
    try:
        data = dict(json.loads(sys.stdin.buffer.read()))
    except (ValueError, TypeError):
        data = {}
    if os.environ.get("CODEX_REVIEWER") == "1":
        return None
    # After a `cd` into a submodule or out of the repository, the session still belongs to its project.
    starts = (str(data.get("cwd") or "."), os.environ.get("CLAUDE_PROJECT_DIR"))
    found = [Paths(location) for start in starts if start and (location := find(Path(start)))]
    in_use = [paths for paths in found if os.path.isdir(paths.root)] or found
    return Event(data, in_use[0]) if in_use else None


def _has_work(name: str, event: Event) -> bool:
    if event.session and os.path.isfile(event.paths.stop_marker(event.session)):
        return False
    if name == "planning":
        is_planning = event.text("tool_name") == "EnterPlanMode" or event.text("permission_mode") == "plan"
        return is_planning and event.is_automatic()
    record = _peek(event.paths.directory)
    is_open = record is not None and not record.get("closed")
    is_ours = is_open or (record is not None and event.owns(record))
    if name == "gate":
        automatic = auto_review(event.paths.config)
        return is_ours if automatic is None else automatic
    if name == "stop":
        if event.data.get("stop_hook_active") or not event.is_automatic():
            return False
        if record is not None:
            return is_ours and bool(record.get("approved_plan"))
        # The plan may have been approved before the work moved to this branch.
        others = filter(None, map(_peek, event.paths.root.glob("[!.]*")))
        return any(event.owns(other) and other.get("approved_plan") and not other.get("closed") for other in others)
    return name in ("session", "plan-approved") and is_open


def _peek(directory: Path) -> dict[str, object] | None:
    """The record, unchecked. Where there is state that cannot be read, it counts as an open cycle."""
    if not holds_state(directory):
        return None
    try:
        return dict(json.loads((directory / RECORD).read_bytes()))
    except (OSError, ValueError, TypeError, RecursionError):
        return {}
