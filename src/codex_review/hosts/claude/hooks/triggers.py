"""Whether a hook has anything to do, decided with the standard library alone.

Hooks run in every project on the machine. An idle one must be quick, and a broken dependency must not
block a project that does not use the tool.
"""

import json
import os
import re
from collections.abc import Callable
from pathlib import Path

from codex_review.hosts.claude.hooks.event import Event
from codex_review.store.paths import RECORD, SESSION, holds_state
from codex_review.text import digest_of

Record = dict[str, object]


def _gate(event: Event) -> bool:
    if _is_silenced(event):
        return False
    if event.auto_review is not None:
        return event.auto_review
    return _is_in_use(event, _peek(event.paths.directory)) or _may_be_a_rejected_plan(event)


def _planning(event: Event) -> bool:
    is_planning = event.text("tool_name") == "EnterPlanMode" or event.text("permission_mode") == "plan"
    return is_planning and not _is_silenced(event) and event.auto_review is True


def _open_cycle(event: Event) -> bool:
    if _is_silenced(event):
        return False
    record = _peek(event.paths.directory)
    return record is not None and not record.get("closed")


def _stop(event: Event) -> bool:
    if event.data.get("stop_hook_active") or event.text("permission_mode") == "plan" or _is_only_pausing(event):
        return False
    if _is_silenced(event) or not event.auto_review:
        return False
    record = _peek(event.paths.directory)
    if record is not None:
        return _is_in_use(event, record) and bool(record.get("approved_plan"))
    # The plan may have been approved before the work moved to this branch.
    own = [directory for directory in event.paths.root.glob("[!.]*") if _owns(event, directory)]
    return any(other.get("approved_plan") and not other.get("closed") for other in filter(None, map(_peek, own)))


def _names_the_tool(event: Event) -> bool:
    """Claude Code also starts the hook for any command that it cannot take apart, such as a loop."""
    return bool(re.search(r"(?i)codex[-_](review|state)", event.text("tool_input", "command")))


def _outcome(event: Event) -> bool:
    if event.is_task_notification:
        return event.repository is not None and os.path.isfile(event.paths.shown)
    return _names_the_tool(event)


TRIGGERS: dict[str, Callable[[Event], bool]] = {
    "gate": _gate,
    "plan-approved": _open_cycle,
    "planning": _planning,
    "session": _open_cycle,
    "stop": _stop,
    "decision": _names_the_tool,
    "outcome": _outcome,
}


def _is_silenced(event: Event) -> bool:
    """Outside a repository, and after `stop`."""
    if event.repository is None:
        return True
    return bool(event.session) and os.path.isfile(event.paths.stop_marker(event.session))


def _is_only_pausing(event: Event) -> bool:
    """The end of a background task wakes Claude, and it stops again after that."""
    tasks = event.data.get("background_tasks")
    return isinstance(tasks, list) and any(task.get("status") == "running" for task in tasks)


def _is_in_use(event: Event, record: Record | None) -> bool:
    """The cycle is open, or this session closed it."""
    if record is None:
        return False
    return not record.get("closed") or _owns(event, event.paths.directory)


def _owns(event: Event, directory: Path) -> bool:
    file = directory / SESSION
    return os.path.isfile(file) and file.read_bytes().strip() == event.session.encode()


def _may_be_a_rejected_plan(event: Event) -> bool:
    """The ledger has a finding on some plan, and names this session or this plan."""
    if not os.path.isfile(event.paths.ledger):
        return False
    ledger = event.paths.ledger.read_bytes()
    if b'"plan":' not in ledger:
        return False
    names = (event.session, digest_of(event.text("tool_input", "plan")))
    return any(json.dumps(name).encode() in ledger for name in names if name)


def _peek(directory: Path) -> Record | None:
    """The record, unchecked. Where there is state that cannot be read, it counts as an open cycle."""
    if not holds_state(directory):
        return None
    try:
        return dict(json.loads((directory / RECORD).read_bytes()))
    except (OSError, ValueError, TypeError, RecursionError):
        return {}
