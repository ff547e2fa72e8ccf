"""From Claude Code's event to the hook that handles it. A hook's module is imported only when it has work."""

import json
import os
import sys
from contextlib import suppress
from importlib import import_module

from codex_review.hosts.claude import HOOKS_VARIABLE
from codex_review.hosts.claude.hooks.event import Event, Reply, denial, question
from codex_review.hosts.claude.hooks.triggers import TRIGGERS


def run_hook(name: str) -> int:
    """Always exits 0: to Claude Code, exit 2 would block and exit 1 would let a failed gate through."""
    event = _read_event()
    if name == "session":
        _leave_mark()
    if os.environ.get("CODEX_REVIEWER") == "1" or not _has_work(name, event):
        return 0
    reply: Reply | None
    try:
        reply = import_module(f"{__package__}.{name.replace('-', '_')}").handle(event)
    except Exception as error:
        reply = _after_failure(name, error)
    if reply:
        print(json.dumps(reply))
    return 0


def _leave_mark() -> None:
    """Claude Code runs this file of its own before each of the session's commands."""
    if file := os.environ.get("CLAUDE_ENV_FILE"):
        with suppress(OSError), open(file, "a", encoding="utf-8") as stream:
            stream.write(f"export {HOOKS_VARIABLE}=1\n")


def _read_event() -> Event:
    try:
        return Event(dict(json.loads(sys.stdin.buffer.read())))
    except (ValueError, TypeError, OSError, RecursionError):
        return Event({})


def _has_work(name: str, event: Event) -> bool:
    try:
        return TRIGGERS[name](event)
    except Exception:  # A project that does not use the tool must never be blocked by it.
        return False


def _after_failure(name: str, error: Exception) -> Reply | None:
    """The two hooks that guard something fail shut."""
    from codex_review.model.commands import DOCTOR
    from codex_review.text import one_line

    cause = f"{one_line(str(error), 1000)}\nTo find the cause: {DOCTOR}"
    if name == "gate":
        return denial(f"The plan gate failed, so it stays shut. {cause}")
    if name == "decision":
        return question(f"codex-review could not tell whether this command needs your decision. {cause}")
    return None
